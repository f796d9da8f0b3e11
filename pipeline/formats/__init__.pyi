from .writing import JsonWriter as JsonWriter
from .writing import MagicWriter as MagicWriter
from .writing import PairWriter as PairWriter
from .writing import TextWriter as TextWriter
