"""Tracks the blocks whose every byte a command has checked, so that it reads none twice for that."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from ..display.progress import Progress, show_progress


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
