"""The reports that show a result's text and some sample squares. Each function returns its template's values."""

from itertools import groupby
from math import isqrt
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from magicseeds.core import published
from magicseeds.core.magic.pairs import magic_from
from magicseeds.core.squares.notation import from_string
from magicseeds.core.squares.sums import magic_constant

from ..choices import MagicProperty
from ..display.amounts import pluralize
from ..display.page import compared
from ..engine.inputs import unpack
from ..job.base import Job
from ..job.result import Result
from ..store.store import Store
from ..store.survey import Survey
from .enumerate.results import MagicSquaresResult
from .enumerate.rows import SquaresJob
from .magic.job import MagicListing
from .pairs import PairListing

_NOTATION = "stored row by row, with one base-36 digit for each cell"
_MAGIC_NOTATION = "A square is a list of its numbers by rows."
_MAX_GALLERY_ORDER = 30  # of magic squares; a higher order shows only one


def _gallery(title: str, note: str = "", **values: Any) -> dict[str, Any]:
    return {"template": "gallery.html", "title": title, "note": note, "totals": [], "samples": []} | values


def plain_page(job: Job, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    """The default for a job without a report of its own."""
    return _gallery(job.describe())


def hunt_page(job: Job, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    samples = [
        (f"Find {number:,}, with {pluralize(row['mates'], 'mate')}", from_string(row["square"]).tolist())
        for number, row in store.sample_rows(survey)
    ]
    note = f"A seed is the least of its main class. It is {_NOTATION}."
    return _gallery("A hunt for seeds with a mate", note, samples=samples)


def mates_page(job: Job, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    by_position = groupby(store.sample_rows(survey), lambda sample: sample[1]["position"])
    mates = {position: [from_string(row["square"]).tolist() for _, row in rows] for position, rows in by_position}
    sources = (source for block in survey.blocks() for source in unpack(store.read_source(block)))
    squares = {
        work["position"]: from_string(work["square"]).tolist()
        for source in sources
        for work in source.filter(pc.field("position").isin(pa.array(mates, pa.int64()))).to_pylist()
    }
    groups = [(position, squares[position], own) for position, own in mates.items()]
    note = "Each row of the dataset is a mate of the square at that position in the source, from 1. "
    note += f"It is {_NOTATION}. Symbols start at 0."
    return _gallery("Orthogonal mates", note, template="mates/report.html", groups=groups)


def pairs_page(job: PairListing, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    totals, samples = [], []
    if result.complete and not (job.limit or job.seed_kind):
        totals.append(compared("Ordered pairs", survey.tally["pairs"], published.ORTHOGONAL_PAIRS, job.order))
    for number, row in store.sample_rows(survey):
        first, second = from_string(row["first"]), from_string(row["second"])
        shown = {"first": first, "second": second, f"{job.order}·first + second + 1": magic_from(first, second)}
        samples += [(f"Pair {number:,}: {name}", square.tolist()) for name, square in shown.items()]
    note = f"A seed is {_NOTATION}. Both seeds are normalized: their main diagonals read 0 to n − 1."
    return _gallery(f"Orthogonal pairs of seeds of order {job.order}", note, totals=totals, samples=samples)


def _magic_gallery(kind: str, order: int | None, store: Store, survey: Survey, **values: Any) -> dict[str, Any]:
    samples = []
    for number, row in store.sample_rows(survey):
        caption = ", ".join(
            [f"Square {number:,}", *(name for name in get_args(MagicProperty) if row.get(name) is True)]
        )
        samples.append((caption, np.reshape(row["square"], (isqrt(len(row["square"])), -1)).tolist()))
    title = f"{kind} magic squares of {f'order {order}' if order else 'several orders'}".strip().capitalize()
    is_large = any(len(cells) > _MAX_GALLERY_ORDER for _, cells in samples)
    return _gallery(title, samples=samples[:1] if is_large else samples, **values)


def magic_page(job: MagicListing, store: Store, survey: Survey, result: Result) -> dict[str, Any]:
    note = f"{_MAGIC_NOTATION} Each line adds up to {magic_constant(job.order):,}."
    return _magic_gallery(job.wanted().in_words(), job.order, store, survey, note=note)


def all_magic_page(job: SquaresJob, store: Store, survey: Survey, result: MagicSquaresResult) -> dict[str, Any]:
    totals, note = [], _MAGIC_NOTATION
    if result.normalized:
        note += " Each is in Frénicle's standard form, and stands for its rotations and reflections."
    if job.sample_size():
        note += (
            " They are drawn from all the magic squares of the order, by a Markov chain that is uniform in the limit."
        )
    if job.where:
        note += f" The rows are those where {job.where}."
    elif result.normalized and result.complete and not job.row_limit():
        totals = [compared("Normalized magic squares", result.rows, published.MAGIC[result.kind], job.order)]
        kinds = (name for name in result.true_for if name in published.MAGIC and result.kind is None)
        totals += [
            compared(name.capitalize(), result.true_for[name], published.MAGIC[name], job.order) for name in kinds
        ]
    return _magic_gallery(result.kind or "", job.order, store, survey, note=note, totals=totals)
