"""The names that an argument can take, as types. Shell completion reads them too, so this imports nothing heavy.

What each name does is in a table elsewhere, and a test holds the two to the same names.
"""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "self_orthogonal", "doubly_self_orthogonal", "horizontally_symmetric", "doubly_symmetric", "centrally_symmetric",
    "pandiagonal",
]  # fmt: skip
Property: TypeAlias = Literal[
    "transversals", "diagonal_transversals", "intercalates", "mates", "class_size", Kind, "brown",
    "extended_self_orthogonal", "canonical",
]  # fmt: skip
MagicKind: TypeAlias = Literal["associative", "pandiagonal", "ultramagic"]
MagicProperty: TypeAlias = Literal["pandiagonal", "associative", "most_perfect", "bimagic", "from_seeds"]
SpectrumProperty: TypeAlias = Literal["intercalates", "transversals", "diagonal_transversals", "mates"]
CountMethod: TypeAlias = Literal["auto", "quarters", "halves", "folding", "backtrack", "series"]
MagicMethod: TypeAlias = Literal[
    "auto", "seeds", "direct", "loubere", "siamese", "knight", "lux", "strachey", "complement"
]
InputFormat: TypeAlias = Literal[
    "auto", "rows", "lines", "side-by-side", "labelled", "sums", "triples", "pairs", "workunit", "wanless", "latex",
    "words", "table", "json", "parquet", "npy", "npz", "xlsx", "html",
]  # fmt: skip
NormalForm: TypeAlias = Literal["diagonal", "row"]
WalkFamily: TypeAlias = Literal["extension", "general"]
