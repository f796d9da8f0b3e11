"""The report of a count."""

from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter

from magicseeds.core.published import CLASSES, MAGIC, SEEDS

from ...display.charts import BLUE, INK, data_url, new_figure
from ...display.page import compared
from ...store.store import Store
from ...store.survey import Survey
from .base import CountJob
from .results import CountResult, MagicCountResult


def _spread_figures(slowest_first: np.ndarray, row_noun: str) -> dict[str, str]:
    """Plots a histogram of the times, and the cumulative time from the slowest down. The keys describe them."""
    figures = {
        "A histogram of their times": new_figure(3),
        "The share of the time that the slowest take": new_figure(3),
    }
    histogram, curve = (figure.subplots() for figure in figures.values())
    times = np.maximum(slowest_first, 1e-6)
    histogram.hist(times, np.geomspace(times[-1] * 0.99, times[0] * 1.01, 40).tolist(), color=BLUE)
    histogram.set(xscale="log", xlabel=f"seconds for one {row_noun}", ylabel=f"{row_noun}s")
    histogram.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if times[0] < 100 * times[-1] else (1,)))
    histogram.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    shares = np.linspace(0, 1, 201)
    spent = np.concatenate([[0], np.cumsum(times)])
    curve.plot(100 * shares, 100 * spent[(shares * len(times)).astype(int)] / spent[-1], color=BLUE, label="this run")
    curve.plot([0, 100], [0, 100], ":", color=INK, label=f"equal {row_noun}s")
    curve.set(xlabel=f"% of {row_noun}s, slowest first", ylabel="% of the time")
    curve.legend(frameon=False)
    return {words: data_url(figure) for words, figure in figures.items()}


def _work(job: CountJob, store: Store, survey: Survey) -> dict[str, Any]:
    """Returns the values for the distribution of the work."""
    columns = [rows["seconds"].to_numpy() for rows in store.read_rows(survey.blocks(), ["seconds"])]
    seconds = np.sort(np.concatenate([[], *columns]))[::-1]
    return {
        "seconds": seconds,
        "slowest_tenth": seconds[: -(-len(seconds) // 10)].sum() / max(seconds.sum(), 1e-9),
        "spread": _spread_figures(seconds, job.row_noun) if len(seconds) else None,
    }


def page_values(job: CountJob, store: Store, survey: Survey, result: CountResult) -> dict[str, Any]:
    return _work(job, store, survey) | {
        "template": "count/classes.html" if hasattr(result, "main_classes") else "count/report.html",
        "total": compared(
            "", result.partial_sum, SEEDS.get(result.kind) if job.is_normalized() else None, result.order
        ),
        "published_classes": compared("", 0, CLASSES.get(result.kind), result.order),
    }


def magic_page_values(job: CountJob, store: Store, survey: Survey, result: MagicCountResult) -> dict[str, Any]:
    total = compared("Normalized magic squares", result.partial_sum, MAGIC[result.kind], result.order)
    totals = [] if result.normalized is None else [total]
    return _work(job, store, survey) | {"template": "count/magic.html", "totals": totals}
