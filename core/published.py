"""Published figures to compare results with, by order. No code that counts may read them."""

from typing import NamedTuple

SOURCE = "the OEIS, under CC BY-SA 4.0"


class Sequence(NamedTuple):
    """An OEIS sequence: its identifier, and its values by order."""

    oeis: str
    values: dict[int, int]


def _from_order_1(oeis: str, values: list[int]) -> Sequence:
    return Sequence(oeis, dict(enumerate(values, 1)))


# The normalized seeds of each kind, and the main classes that hold one. None stands for all seeds.
SEEDS = {
    None: _from_order_1("A274171", [1, 0, 0, 2, 8, 128, 171200, 7447587840, 5056994653507584]),
    "self_orthogonal": Sequence(
        "A287761", {1: 1, 2: 0, 3: 0, 4: 2, 5: 4, 6: 0, 7: 64, 8: 1152, 9: 224832, 10: 234255360}
    ),
    "doubly_self_orthogonal": Sequence(
        "A333367", {1: 1, 2: 0, 3: 0, 4: 2, 5: 4, 6: 0, 7: 64, 8: 1152, 9: 28608, 10: 0}
    ),
    "horizontally_symmetric": Sequence("A287649", {2: 0, 4: 2, 6: 64, 8: 3612672, 10: 82731715264512}),
    "doubly_symmetric": Sequence("A287650", {4: 2, 8: 12288, 12: 81217160478720, 16: 6101215007109090122576072540160}),
    "centrally_symmetric": Sequence("A293777", {1: 1, 2: 0, 3: 0, 4: 2, 5: 8, 6: 0, 7: 2816, 8: 135168, 9: 327254016}),
    "pandiagonal": Sequence("A338620", {1: 1, 3: 0, 5: 2, 7: 4, 9: 0, 11: 8, 13: 12386, 15: 0}),
}
CLASSES = {
    None: _from_order_1("A287764", [1, 0, 0, 1, 2, 2, 972, 4873096, 3292326155394]),
    "self_orthogonal": Sequence("A329685", {1: 1, 2: 0, 3: 0, 4: 1, 5: 1, 6: 0, 7: 2, 8: 8, 9: 470, 10: 30502}),
    "doubly_self_orthogonal": Sequence("A333366", {1: 1, 2: 0, 3: 0, 4: 1, 5: 1, 6: 0, 7: 2, 8: 8, 9: 88, 10: 0}),
    "horizontally_symmetric": Sequence("A340546", {2: 0, 4: 1, 6: 2, 8: 9717}),
    "doubly_symmetric": Sequence("A340550", {1: 1, 2: 0, 3: 0, 4: 1, 5: 0, 6: 0, 7: 0, 8: 47, 9: 0, 10: 0, 11: 0}),
    "centrally_symmetric": Sequence("A340545", {1: 1, 2: 0, 3: 0, 4: 1, 5: 2, 6: 0, 7: 32, 8: 301, 9: 430090}),
}

# For each property: its number of distinct values, its minimum and its maximum, over all the seeds of an order.
DISTINCT_VALUES = {
    "transversals": Sequence("A344105", {4: 1, 5: 2, 6: 1, 7: 32, 8: 73, 9: 406}),
    "diagonal_transversals": Sequence("A345370", {4: 1, 5: 2, 6: 2, 7: 14, 8: 47, 9: 182}),
    "intercalates": Sequence("A345760", {4: 1, 5: 2, 6: 1, 7: 21, 8: 61, 9: 64}),
    "mates": Sequence("A345761", {4: 1, 5: 2, 6: 1, 7: 3, 8: 31, 9: 99}),
}
LEAST = {
    "transversals": _from_order_1("A287645", [1, 0, 0, 8, 3, 32, 7, 8, 68]),
    "diagonal_transversals": _from_order_1("A287647", [1, 0, 0, 4, 1, 2, 0, 0, 0]),
    "intercalates": _from_order_1("A307163", [0, 0, 0, 12, 0, 9, 0, 0, 0]),
}
MOST = {
    "transversals": _from_order_1("A287644", [1, 0, 0, 8, 15, 32, 133, 384, 2241]),
    "diagonal_transversals": _from_order_1("A287648", [1, 0, 0, 4, 5, 6, 27, 120, 333]),
    "intercalates": _from_order_1("A307164", [0, 0, 0, 12, 4, 9, 30, 112, 72]),
    "mates": _from_order_1("A287695", [1, 0, 0, 1, 1, 0, 3, 824, 614]),
    "class_size": _from_order_1("A299784", [1, 0, 0, 2, 4, 96, 192, 1536, 1536]),
}

SEEDS_WITH_A_MATE = _from_order_1("A305570", [1, 0, 0, 2, 4, 0, 256, 632064, 95024976])
CLASSES_WITH_A_MATE = _from_order_1("A330391", [1, 0, 0, 1, 1, 0, 5, 1105, 75307])
ORTHOGONAL_PAIRS = _from_order_1("A287651", [1, 0, 0, 2, 4, 0, 320, 1322496, 339930624])
