"""Tracks the blocks whose every byte a command has checked, so that it reads none twice for that."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

from ..display.amounts import pluralize
from ..display.progress import Progress, show_progress


class Checked(NamedTuple):
    """How much of a stored run was checked for damage."""

    files: int
    footers_only: int  # of those files; damage to their rows would not have shown

    @property
    def every_byte(self) -> bool:
        return self.footers_only == 0

    def to_json(self) -> dict[str, Any]:
        return {"every_byte": self.every_byte, **self._asdict()}

    def __str__(self) -> str:
        if self.every_byte:
            return f"Checked every byte of {pluralize(self.files, 'file')}."
        return (
            f"Checked only the footers of {self.footers_only:,} of {pluralize(self.files, 'file')}, so their rows may "
            "be damaged: `verify` checks every byte."
        )


class CheckedBlocks:
    """A set of block numbers, which can show its growth as progress."""

    def __init__(self) -> None:
        self.expected = 0  # the size that counts as done
        self._blocks: set[int] = set()
        self._bytes, self._lock = 0, Lock()
        self._progress: Progress | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckedBlocks, ()  # a store travels with each task, and workers need none of this

    def __contains__(self, block: int) -> bool:
        return block in self._blocks

    def __len__(self) -> int:
        return len(self._blocks)

    def add(self, block: int, size: int) -> None:
        with self._lock:
            self._blocks.add(block)
            self._bytes += size
            if self._progress:
                self._progress.update(len(self) / max(self.expected, len(self)), self._bytes // 10**6)

    def discard(self, block: int) -> None:
        self._blocks.discard(block)

    @contextmanager
    def show_progress(self, title: str, shown: bool) -> Iterator[None]:
        with show_progress(title, "MB", shown=shown) as self._progress:
            yield
