"""The report of `spectrum`. A **gap** is a stretch between two values in which the search found none."""

from typing import Any, NamedTuple

import numpy as np

from magicseeds.core.squares.notation import from_string

from ...display.charts import BLUE, INK, PALE, SAND, data_url, new_figure
from ...store.store import Store
from ...store.survey import Survey
from .job import SpectrumSearch
from .result import SpectrumResult

MAX_GAPS = 10
_MIN_RATIO_FOR_LOG_SCALE = 30  # of the most to the median


class Gap(NamedTuple):
    after: int
    before: int
    missing: int


def widest_gaps(values: np.ndarray) -> list[Gap]:
    steps = np.diff(values)
    widest = np.argsort(-steps, kind="stable")[:MAX_GAPS]
    return [Gap(int(values[at]), int(values[at + 1]), int(steps[at]) - 1) for at in widest if steps[at] > 1]


def _chart(result: SpectrumResult, values: np.ndarray) -> str:
    """Draws a line at each value, and above those the number of values up to each."""
    figure = new_figure(3.6, 7)
    curve, strip = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    curve.step(values, np.arange(1, len(values) + 1), where="post", color=BLUE, label="This run")
    strip.plot(np.repeat(values, 3), np.tile([0, 1, np.nan], len(values)), color=BLUE, linewidth=0.7)
    strip.set(yticks=[], ylim=(0, 1), facecolor=PALE, xlabel=result._noun().capitalize())
    published = result.published
    for name, value, style in (("least", published.least, "--"), ("most", published.most, ":")):
        if value is not None:
            label = f"Published {name}: {value:,}{' (a bound)' * (name in published.bounds)}"
            curve.axvline(value, color=INK, linestyle=style, label=label)
            strip.plot(value, 0, "^", color=SAND, markeredgecolor=INK, clip_on=False, zorder=3)
    if values[-1] > _MIN_RATIO_FOR_LOG_SCALE * max(np.median(values), 1):
        strip.set_xscale("symlog", linthresh=1)
    else:
        strip.xaxis.set_major_formatter("{x:,.0f}")
        strip.locator_params(axis="x", nbins=6, integer=True)
    curve.set(ylabel="Values so far", ylim=0)
    curve.locator_params(axis="y", integer=True)
    curve.legend(loc="lower right", fontsize="small")
    return data_url(figure)


def page_values(job: SpectrumSearch, store: Store, survey: Survey, result: SpectrumResult) -> dict[str, Any]:
    values = result.to_arrow()["value"].to_numpy()
    return {
        "template": "spectrum/report.html",
        "chart": _chart(result, values) if len(values) else None,
        "gaps": widest_gaps(values),
        "extremes": [(*extreme, from_string(extreme[2]).tolist()) for extreme in result._extremes()],
    }
