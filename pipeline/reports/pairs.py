"""The report of a dataset of pairs."""

from typing import Any

from magicseeds.core import published
from magicseeds.core.magic.pairs import magic_from
from magicseeds.core.squares.notation import from_string

from ..jobs.magic.pairs import PairListing, PairsResult
from ..store.store import Store
from ..store.survey import Survey
from .comparison import compared
from .samples import sample_rows


def findings(store: Store, survey: Survey, result: PairsResult) -> dict[str, Any]:
    job, totals, samples = store.job, [], []
    assert isinstance(job, PairListing)
    if result.complete and not (job.limit or job.seed_kind):
        totals.append(compared("Ordered pairs", survey.tally["pairs"], published.ORTHOGONAL_PAIRS, job.order))
    for number, row in sample_rows(store, survey):
        first, second = from_string(row["first"]), from_string(row["second"])
        shown = {"first": first, "second": second, f"{job.order}·first + second + 1": magic_from(first, second)}
        samples += [(f"Row {number:,}: {name}", square.tolist()) for name, square in shown.items()]
    return {"totals": totals, "samples": samples}
