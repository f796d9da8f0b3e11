"""Fills a run's page from its table."""

from collections import defaultdict
from importlib import import_module
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from magicseeds.core.published import SOURCE

from ..display.amounts import share_in_words, size_in_words, time_in_words, with_error
from ..jobs.registry import JOBS
from ..jobs.result import Result
from ..store.store import Store
from ..store.survey import Survey
from .figures import symbol_style


def _sittings(store: Store, survey: Survey) -> dict[str, Any]:
    """Sums up the commands that worked on the run. Each lasted from its start until the last file that it wrote."""
    ends: dict[float, float] = defaultdict(float)
    makers = set()
    for block in survey.blocks():
        record = store.read_record(block, check_every_byte=False)
        makers.update(record.makers)
        latest = max(maker.started for maker in record.makers)
        ends[latest] = max(ends[latest], record.written)
    return {
        "commands": len(ends),
        "seconds": sum(max(end - start, 0) for start, end in ends.items()),
        "cores": max((maker.cores for maker in makers), default=0),
        "hosts": len({maker.host for maker in makers}),
        "versions": sorted({maker.versions for maker in makers}),
    }


def render(store: Store, survey: Survey, result: Result) -> str:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"grouped": "{:,}".format, "size": size_in_words, "time": time_in_words}
    templates.filters |= {"share": share_in_words, "with_error": with_error, "symbol_style": symbol_style}
    name = JOBS[store.job.kind].report
    return templates.get_template(f"{name}.html").render(
        name=store.folder.location.rstrip("/").rpartition("://")[2],
        job=store.job,
        source=SOURCE,
        manifest=store.manifest.to_json(),
        result=result,
        survey=survey,
        sittings=_sittings(store, survey),
        **import_module(f".{name}", __package__).findings(store, survey, result),
    )
