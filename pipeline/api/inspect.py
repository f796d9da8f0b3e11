"""`inspect`."""

from collections.abc import Iterator

from magicseeds.core.squares.inspection import Inspection, inspect_square

from .sources import Source, batches_of


def each_inspection(source: Source, input_base: int | None) -> Iterator[tuple[str, Inspection]]:
    for batch in batches_of(source, input_base):
        for where, *square in zip(batch.wheres, batch.values, batch.empty, batch.bases(input_base), strict=True):
            yield where, inspect_square(*square)


def inspect(source: Source, *, input_base: int | None = None) -> list[Inspection]:
    """Says what each square is, and the first place where it fails to be more."""
    return [inspection for _, inspection in each_inspection(source, input_base)]
