"""Published figures to compare results with, by order. No code that counts may read them.

They are the terms of `oeis.json`, which is from the OEIS and has its own licence, CC BY-SA 4.0. For higher orders,
`bounds` has the best that is known.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

SOURCE = "the OEIS, under CC BY-SA 4.0"


class Sequence(NamedTuple):
    """An OEIS sequence.

    Attributes:
        oeis: Its identifier.
        values: Its published terms, by order.
        offset: Its first index.
        formula: The order that the index n stands for, such as "2n+1".
    """

    oeis: str
    values: dict[int, int]
    offset: int
    formula: str

    def order_of(self, index: int) -> int:
        factor, _, shift = self.formula.partition("n")
        return int(factor or 1) * index + int(shift or 0)

    def indices_to(self, order: int) -> range:
        """Returns the indices of the terms up to an order, whether they are published or not."""
        step = self.order_of(1) - self.order_of(0)
        return range(self.offset, (order - self.order_of(0)) // step + 1)


def _sequence(oeis: str, entry: dict[str, Any]) -> Sequence:
    sequence = Sequence(oeis, {}, entry["offset"], entry["order"])
    terms = enumerate(entry["terms"], sequence.offset)
    return sequence._replace(values={sequence.order_of(index): term for index, term in terms})


def _past_order_1(sequence: Sequence) -> Sequence:
    return sequence._replace(values={order: term for order, term in sequence.values.items() if order > 1})


_ENTRIES = json.loads(Path(__file__).with_name("oeis.json").read_bytes())["sequences"]
SEQUENCES = {oeis: _sequence(oeis, entry) for oeis, entry in _ENTRIES.items()}

# The normalized seeds of each kind, and the main classes that hold one. None stands for all seeds.
SEEDS = {
    None: SEQUENCES["A274171"],
    "self_orthogonal": SEQUENCES["A287761"],
    "doubly_self_orthogonal": SEQUENCES["A333367"],
    "horizontally_symmetric": SEQUENCES["A287649"],
    "doubly_symmetric": SEQUENCES["A287650"],
    "centrally_symmetric": SEQUENCES["A293777"],
    "pandiagonal": SEQUENCES["A338620"],
}
CLASSES = {
    None: SEQUENCES["A287764"],
    "self_orthogonal": SEQUENCES["A329685"],
    "doubly_self_orthogonal": SEQUENCES["A333366"],
    "horizontally_symmetric": SEQUENCES["A340546"],
    "doubly_symmetric": SEQUENCES["A340550"],
    "centrally_symmetric": SEQUENCES["A340545"],
}

# The magic squares of each kind, up to rotation and reflection, and Walter Trump's estimates at higher orders.
MAGIC = {
    None: SEQUENCES["A006052"],
    "associative": SEQUENCES["A081262"],
    "pandiagonal": SEQUENCES["A027567"],
    "ultramagic": SEQUENCES["A081263"],
}
MAGIC_ESTIMATES = {
    None: {7: 3.79809e34, 8: 5.2225e54, 9: 7.8448e79, 10: 2.4149e110},
    "associative": {8: 2.5228e27, 9: 7.28e40},
    "pandiagonal": {7: 1.21e17},
    "ultramagic": {8: 4.677e15, 9: 1.363e24},
}

# For each property: its number of distinct values, its minimum and its maximum, over all the seeds of an order.
DISTINCT_VALUES = {
    "transversals": SEQUENCES["A344105"],
    "diagonal_transversals": SEQUENCES["A345370"],
    "intercalates": _past_order_1(SEQUENCES["A345760"]),  # at order 1 the entry does not count 0 as a value
    "mates": SEQUENCES["A345761"],
}
MINIMUM = {
    "transversals": SEQUENCES["A287645"],
    "diagonal_transversals": SEQUENCES["A287647"],
    "intercalates": SEQUENCES["A307163"],
}
MAXIMUM = {
    "transversals": SEQUENCES["A287644"],
    "diagonal_transversals": SEQUENCES["A287648"],
    "intercalates": SEQUENCES["A307164"],
    "mates": SEQUENCES["A287695"],
    "class_size": SEQUENCES["A299784"],
}

SEEDS_WITH_A_MATE = SEQUENCES["A305570"]
CLASSES_WITH_A_MATE = SEQUENCES["A330391"]
ORTHOGONAL_PAIRS = SEQUENCES["A287651"]
