from .errors import InputError
from .loubere.rules import Prediction, predict
from .loubere.walk import Walk, walk_square
from .squares.notation import from_string, to_string
from .squares.sums import Sums, check_sums

__all__ = [
    "InputError",
    "Prediction",
    "Sums",
    "Walk",
    "check_sums",
    "from_string",
    "predict",
    "to_string",
    "walk_square",
]
