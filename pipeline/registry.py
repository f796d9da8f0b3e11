"""The table of all jobs, keyed by the tag that names each in a manifest. A tag starts with its command's name."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

# The estimated maximum for a block of a listing: a file of about 15 MB. Two tags imply it, so never retune it.
BLOCK_ROWS = 2_500_000


class Entry(NamedTuple):
    job_class: str  # as module:name, relative to commands/; it is imported only when a run needs it
    table: str  # the subfolder of a run that holds its Parquet files
    report: str = ".galleries:plain_page"  # likewise: the function that returns the values for its HTML template
    implied: Mapping[str, Any] = {}  # field values that the tag implies, so the manifest omits them
    derived: tuple[str, ...] = ()  # the subfolders of tables that are computed from the whole of `table`


def load(name: str) -> Any:
    """Imports and returns an entry's class or function."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(module, f"{__package__}.commands"), attribute)


_count = partial(Entry, table="shards", report=".count.report:page_values")
_seeds = partial(Entry, table="seeds", report=".enumerate.report:page_values")
_magic = partial(Entry, table="magic", report=".galleries:all_magic_page")
_listing = partial(_seeds, ".enumerate.listing:Listing")

JOBS = {
    "count-backtrack": _count(".count.backtrack:BacktrackCount"),
    "count-halves": _count(".count.halves:HalvesCount"),
    "count-completions": _count(".count.completions:CompletionsCount"),
    "count-quarters": _count(".count.quarters:QuartersCount"),
    "count-kind": _count(".count.kinds:KindCount"),
    "count-folding": _count(".count.folding:FoldingCount"),
    "count-classes": _count(".count.burnside:BurnsideCount"),
    "count-listed-classes": _count(".count.classes:ListedClassCount"),
    "count-magic": _count(".count.magic:MagicCount", report=".count.report:magic_page_values"),
    "enumerate": _listing(implied={"classes": False}),
    "enumerate-classes": _listing(implied={"classes": True}),
    "enumerate-kind": _listing(implied={"classes": False, "block_rows": BLOCK_ROWS}),
    "enumerate-kind-classes": _listing(implied={"classes": True, "block_rows": BLOCK_ROWS}),
    "enumerate-sample": _seeds(".enumerate.weighted_sample:WeightedSample"),
    "enumerate-uniform": _seeds(".enumerate.sample:UniformSample"),
    "enumerate-magic": _magic(".enumerate.magic:MagicSearchListing"),
    "enumerate-magic-sample": _magic(".enumerate.magic:MagicSample"),
    "analyse": _seeds(".analyse.job:Analysis"),
    "analyse-magic": _magic(".analyse.job:MagicAnalysis"),
    "mates": Entry(".mates.job:MateListing", "mates", ".galleries:mates_page"),
    "hunt": Entry(".hunt.job:Hunt", "seeds", ".galleries:hunt_page"),
    "pairs": Entry(".pairs:PairListing", "pairs", ".galleries:pairs_page"),
    "magic": Entry(".magic.job:MagicListing", "magic", ".galleries:magic_page"),
    "graph": Entry(".graph.job:GraphSearch", "search", ".graph.report:page_values", derived=("classes", "edges")),
    "spectrum": Entry(".spectrum.job:SpectrumSearch", "search", ".spectrum.report:page_values", derived=("spectrum",)),
    "sweep": Entry(".sweep.command:Sweep", "walks", ".sweep.report:page_values"),
}
TABLES = tuple(dict.fromkeys(entry.table for entry in JOBS.values()))
