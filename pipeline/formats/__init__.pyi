from .writing import (
    JsonWriter as JsonWriter,
    MagicWriter as MagicWriter,
    PairWriter as PairWriter,
    TextWriter as TextWriter,
)
