"""The report of a stored search for mates."""

from typing import Any

from magicseeds.core.squares.notation import from_string

from ..jobs.magic.mates import MatesResult
from ..store.store import Store
from ..store.survey import Survey
from .samples import sample_rows


def findings(store: Store, survey: Survey, result: MatesResult) -> dict[str, Any]:
    samples = [
        (f"Row {number:,}: a mate of square {row['position']:,}", from_string(row["square"]).tolist())
        for number, row in sample_rows(store, survey)
    ]
    return {"totals": [], "samples": samples}
