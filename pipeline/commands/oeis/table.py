"""The table of sequences. To add one, write a row here and its published terms in core/published/oeis.json."""

from typing import NamedTuple

from . import terms
from .subsets import (
    ALL,
    BROWNS,
    CENTRALLY_SYMMETRIC,
    CYCLIC,
    DIAGONALIZED_CYCLIC,
    DOUBLY_SELF_ORTHOGONAL,
    DOUBLY_SYMMETRIC,
    EXTENDED_SELF_ORTHOGONAL,
    HORIZONTAL_BROWNS,
    HORIZONTALLY_SEMICYCLIC,
    HORIZONTALLY_SYMMETRIC,
    ONE_PLANE_SYMMETRIC,
    PANDIAGONAL,
    SELF_ORTHOGONAL,
    SEMICYCLIC,
    WITH_A_MATE,
)
from .terms import Rule, classes, distinct, fewest, labelled, most, normalized


class Row(NamedTuple):
    """One sequence. The order that each index stands for is in `published.SEQUENCES`.

    Attributes:
        rule: What its terms are, and how to compute one.
        default_order: The last order whose term takes under about ten seconds of CPU time.
        highest_order: The last order whose term we can compute at all.
    """

    rule: Rule
    default_order: int
    highest_order: int


TABLE = {
    # All seeds
    "A274171": Row(normalized(ALL), 8, 10),
    "A274806": Row(labelled(normalized(ALL)), 8, 10),
    "A287764": Row(classes(ALL), 8, 10),
    "A299783": Row(terms.SMALLEST_CLASS, 7, 8),
    "A299785": Row(labelled(terms.SMALLEST_CLASS), 7, 8),
    "A299784": Row(terms.LARGEST_CLASS, 12, 12),
    "A299787": Row(labelled(terms.LARGEST_CLASS), 12, 12),
    "A287645": Row(fewest("transversals", ALL), 7, 8),
    "A287644": Row(most("transversals", ALL), 7, 8),
    "A344105": Row(distinct("transversals", ALL), 7, 8),
    "A287647": Row(fewest("diagonal_transversals", ALL), 7, 8),
    "A287648": Row(most("diagonal_transversals", ALL), 7, 8),
    "A345370": Row(distinct("diagonal_transversals", ALL), 7, 8),
    "A307163": Row(fewest("intercalates", ALL), 7, 8),
    "A307164": Row(most("intercalates", ALL), 7, 8),
    "A345760": Row(distinct("intercalates", ALL), 7, 8),
    # Fillings and moves
    "A337302": Row(terms.FILLINGS, 11, 13),
    "A337303": Row(labelled(terms.FILLINGS), 11, 13),
    "A309283": Row(terms.FILLING_CLASSES, 11, 13),
    "A338084": Row(terms.FILLING_CLASSES, 10, 12),
    "A370389": Row(terms.MOVE_CYCLE_TYPES, 13, 13),
    # Mates and pairs
    "A287651": Row(terms.PAIRS, 7, 8),
    "A339926": Row(labelled(terms.PAIRS, squares=2), 7, 8),
    "A338250": Row(terms.PAIRS_BY_CLASS, 7, 8),
    "A287695": Row(most("mates", ALL), 7, 8),
    "A345761": Row(distinct("mates", ALL), 7, 8),
    "A305568": Row(terms.WITHOUT_A_MATE, 7, 8),
    "A305569": Row(labelled(terms.WITHOUT_A_MATE), 7, 8),
    "A337309": Row(terms.CLASSES_WITHOUT_A_MATE, 7, 8),
    "A305570": Row(normalized(WITH_A_MATE), 7, 8),
    "A305571": Row(labelled(normalized(WITH_A_MATE)), 7, 8),
    "A330391": Row(classes(WITH_A_MATE), 7, 8),
    "A357514": Row(fewest("transversals", WITH_A_MATE), 7, 8),
    "A350585": Row(distinct("transversals", WITH_A_MATE), 7, 8),
    "A354068": Row(fewest("diagonal_transversals", WITH_A_MATE), 7, 8),
    "A360220": Row(most("diagonal_transversals", WITH_A_MATE), 7, 8),
    "A349199": Row(distinct("diagonal_transversals", WITH_A_MATE), 7, 8),
    "A360221": Row(fewest("intercalates", WITH_A_MATE), 7, 8),
    "A360223": Row(most("intercalates", WITH_A_MATE), 7, 8),
    "A354050": Row(distinct("intercalates", WITH_A_MATE), 7, 8),
    "A328873": Row(terms.LARGEST_SET, 7, 8),
    # Extended self-orthogonal seeds
    "A309598": Row(normalized(EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A309599": Row(labelled(normalized(EXTENDED_SELF_ORTHOGONAL)), 7, 8),
    "A309210": Row(classes(EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A383684": Row(fewest("transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A387124": Row(most("transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A387187": Row(distinct("transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A387236": Row(fewest("diagonal_transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A387360": Row(most("diagonal_transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A389118": Row(distinct("diagonal_transversals", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A382952": Row(most("intercalates", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    "A382957": Row(distinct("intercalates", EXTENDED_SELF_ORTHOGONAL), 7, 8),
    # Self-orthogonal seeds
    "A287761": Row(normalized(SELF_ORTHOGONAL), 9, 10),
    "A287762": Row(labelled(normalized(SELF_ORTHOGONAL)), 9, 10),
    "A329685": Row(classes(SELF_ORTHOGONAL), 9, 10),
    "A333367": Row(normalized(DOUBLY_SELF_ORTHOGONAL), 9, 11),
    "A333671": Row(labelled(normalized(DOUBLY_SELF_ORTHOGONAL)), 9, 11),
    "A333366": Row(classes(DOUBLY_SELF_ORTHOGONAL), 9, 11),
    # Symmetric seeds
    "A287649": Row(normalized(HORIZONTALLY_SYMMETRIC), 10, 12),
    "A292516": Row(labelled(normalized(HORIZONTALLY_SYMMETRIC)), 10, 12),
    "A296060": Row(normalized(ONE_PLANE_SYMMETRIC), 10, 12),
    "A296061": Row(labelled(normalized(ONE_PLANE_SYMMETRIC)), 10, 12),
    "A340546": Row(classes(ONE_PLANE_SYMMETRIC), 10, 12),
    "A287650": Row(normalized(DOUBLY_SYMMETRIC), 16, 16),
    "A292517": Row(labelled(normalized(DOUBLY_SYMMETRIC)), 16, 16),
    "A340550": Row(classes(DOUBLY_SYMMETRIC), 15, 16),
    "A293777": Row(normalized(CENTRALLY_SYMMETRIC), 10, 12),
    "A293778": Row(labelled(normalized(CENTRALLY_SYMMETRIC)), 10, 12),
    "A340545": Row(classes(CENTRALLY_SYMMETRIC), 10, 12),
    # Brown's seeds
    "A339305": Row(normalized(BROWNS), 8, 8),
    "A340186": Row(labelled(normalized(BROWNS)), 8, 8),
    "A339641": Row(classes(BROWNS), 8, 8),
    "A379145": Row(normalized(HORIZONTAL_BROWNS), 8, 8),
    "A381626": Row(labelled(normalized(HORIZONTAL_BROWNS)), 8, 8),
    "A382024": Row(most("transversals", BROWNS), 8, 8),
    "A381971": Row(most("diagonal_transversals", BROWNS), 8, 8),
    "A382505": Row(distinct("diagonal_transversals", BROWNS), 8, 8),
    "A379665": Row(fewest("intercalates", BROWNS), 8, 8),
    "A382270": Row(most("intercalates", BROWNS), 8, 8),
    "A382272": Row(most("mates", BROWNS), 8, 8),
    # Pandiagonal and cyclic seeds
    "A338620": Row(normalized(PANDIAGONAL), 11, 13),
    "A342306": Row(labelled(normalized(PANDIAGONAL)), 11, 13),
    "A123565": Row(normalized(CYCLIC), 12, 13),
    "A338562": Row(labelled(normalized(CYCLIC)), 11, 13),
    "A343866": Row(classes(CYCLIC), 11, 13),
    "A341585": Row(classes(CYCLIC), 11, 13),  # its equivalence is coarser, but that first matters at order 25
    "A348212": Row(most("transversals", CYCLIC)._replace(name="transversals of a cyclic seed"), 11, 13),
    "A342998": Row(fewest("diagonal_transversals", CYCLIC), 11, 13),
    "A342997": Row(most("diagonal_transversals", CYCLIC), 11, 13),
    "A071607": Row(normalized(HORIZONTALLY_SEMICYCLIC), 11, 13),
    "A342990": Row(labelled(normalized(HORIZONTALLY_SEMICYCLIC)), 11, 13),  # by its formula, of one direction only
    "A366331": Row(classes(HORIZONTALLY_SEMICYCLIC), 11, 13),
    "A366332": Row(fewest("diagonal_transversals", HORIZONTALLY_SEMICYCLIC), 11, 13),
    "A366333": Row(distinct("diagonal_transversals", HORIZONTALLY_SEMICYCLIC), 11, 13),
    "A343867": Row(normalized(SEMICYCLIC), 11, 13),
    "A372923": Row(normalized(DIAGONALIZED_CYCLIC), 11, 13),
    "A372922": Row(labelled(normalized(DIAGONALIZED_CYCLIC)), 11, 13),
    "A375475": Row(classes(DIAGONALIZED_CYCLIC), 11, 13),
    # Magic squares
    "A006052": Row(terms.magic_squares(None), 5, 5),
    "A081262": Row(terms.magic_squares("associative"), 6, 6),
    "A027567": Row(terms.magic_squares("pandiagonal"), 6, 6),
    "A081263": Row(terms.magic_squares("ultramagic"), 6, 6),
}

# The **stored terms**, by sequence and order: those that follow from our runs in results/ and are not published.
# tests/results/test_runs.py holds them to those runs. No code that counts may read them.
STORED = {
    "A274171": {10: 150_745_359_425_317_304_401_920},
    "A274806": {10: 547_024_760_282_591_434_213_687_296_000},
    "A287649": {12: 3_554_720_161_586_962_791_137_280},
    "A287764": {10: 9_814_151_026_840_289_084},
    "A292516": {12: 1_702_716_644_952_413_716_095_222_939_648_000},
    "A293777": {10: 0, 11: 57_771_704_570_609_664, 12: 3_023_184_593_954_977_873_920},
    "A293778": {10: 0, 11: 2_306_061_577_004_111_835_955_200, 12: 1_448_110_257_599_784_729_572_278_272_000},
    "A296060": {10: 165_463_430_529_024, 12: 7_109_440_323_092_708_421_795_840},
    "A296061": {10: 600_433_696_703_722_291_200, 12: 3_405_433_289_865_924_282_373_682_233_344_000},
    "A340545": {10: 0, 11: 7_522_357_366_336, 12: 32_803_656_362_315_168},
    "A340546": {10: 21_544_718_096, 12: 77_142_364_669_444_510_932},
    "A340550": {12: 1_762_646_076, 16: 591_093_033_771_651_201_691_400},
}

# The published terms that we believe are wrong, by sequence and order, each with the evidence. They still disagree.
_ZERO_IS_A_VALUE = "The seed of order 1 has 0 intercalates, which is one value. A382957 counts it so."
DISPUTED = {
    ("A296061", 4): "The published term is twice 4! times that of A296060, which we confirm.",
    ("A340186", 6): "The published term is twice 6! times that of A339305, which we confirm.",
    ("A381626", 6): "The published term is twice 6! times that of A379145, which we confirm.",
    ("A372923", 13): "The published term repeats that of A372922 at order 11. Ours agrees with A372922 at order 13.",
    ("A382957", 8): "The entry's own list of the values at order 8 is named as having 6 items.",
    ("A345760", 1): _ZERO_IS_A_VALUE,
    ("A354050", 1): _ZERO_IS_A_VALUE,
}

# The sequences about seeds that we cannot compute, by their subject.
UNSUPPORTED = {
    "loops": "A307166 A307167 A307170 A307171",
    "Latin subrectangles": "A307839 A307840 A307841 A307842",
    "autotopisms": "A357473 A358394 A358515 A358891",
    "Dabbaghian-Wu squares": "A368027 A369379 A369380",
}
