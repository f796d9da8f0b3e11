"""The report of a dataset of magic squares."""

from typing import Any

import numpy as np

from magicseeds.core.magic.labellings import Wanted

from ..jobs.magic.squares import MagicResult
from ..store.store import Store
from ..store.survey import Survey
from .samples import sample_rows


def findings(store: Store, survey: Survey, result: MagicResult) -> dict[str, Any]:
    samples = []
    for number, row in sample_rows(store, survey):
        caption = ", ".join([f"Row {number:,}", *(name for name in Wanted._fields if row[name])])
        samples.append((caption, np.reshape(row["square"], (result.order, result.order)).tolist()))
    return {"totals": [], "samples": samples if result.order <= 30 else samples[:1]}
