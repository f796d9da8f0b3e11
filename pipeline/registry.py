"""The table of all jobs, keyed by the tag that names each in a manifest. A tag starts with its command's name."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

# The estimated maximum for a block of a listing: a file of about 15 MB. Two tags imply it, so never retune it.
BLOCK_ROWS = 2_500_000


class Entry(NamedTuple):
    job_class: str  # as module:class, relative to commands/; it is imported only when a run needs it
    table: str  # the subfolder of a run that holds its Parquet files
    implied: Mapping[str, Any] = {}  # field values that the tag implies, so the manifest omits them
    derived: tuple[str, ...] = ()  # the subfolders of tables that are computed from the whole of `table`

    def load(self) -> Any:
        """Imports and returns the job's class."""
        module, _, name = self.job_class.partition(":")
        return getattr(import_module(module, f"{__package__}.commands"), name)


JOBS = {
    "count-backtrack": Entry(".count.backtrack:BacktrackCount", "shards"),
    "count-halves": Entry(".count.halves:HalvesCount", "shards"),
    "count-quarters": Entry(".count.quarters:QuartersCount", "shards"),
    "count-kind": Entry(".count.kinds:KindCount", "shards"),
    "count-folding": Entry(".count.folding:FoldingCount", "shards"),
    "count-classes": Entry(".count.burnside:BurnsideCount", "shards"),
    "count-listed-classes": Entry(".count.classes:ListedClassCount", "shards"),
    "enumerate": Entry(".enumerate.listing:Listing", "seeds", {"classes": False}),
    "enumerate-classes": Entry(".enumerate.listing:Listing", "seeds", {"classes": True}),
    "enumerate-kind": Entry(".enumerate.listing:Listing", "seeds", {"classes": False, "block_rows": BLOCK_ROWS}),
    "enumerate-kind-classes": Entry(".enumerate.listing:Listing", "seeds", {"classes": True, "block_rows": BLOCK_ROWS}),
    "enumerate-sample": Entry(".enumerate.sample:Sample", "seeds"),
    "analyse": Entry(".analyse:Analysis", "seeds"),
    "mates": Entry(".mates.job:MateListing", "mates"),
    "hunt": Entry(".hunt.job:Hunt", "seeds"),
    "pairs": Entry(".pairs:PairListing", "pairs"),
    "magic": Entry(".magic.job:MagicListing", "magic"),
    "graph": Entry(".graph.job:GraphSearch", "search", derived=("classes", "edges")),
    "sweep": Entry(".sweep.command:Sweep", "walks"),
}
TABLES = tuple(dict.fromkeys(entry.table for entry in JOBS.values()))
