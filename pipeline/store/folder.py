"""File access for the store: the `Folder` interface, its local implementation, retries and atomic writes.

File names are relative to the run's folder, with forward slashes.
"""

import errno
import logging
import os
import random
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import Protocol, TypeVar

from ..errors import InputError, RunError, cause_of
from . import layout

Value = TypeVar("Value")
QUIET_SECONDS = 1.0  # a shorter wait is not worth a message
_MIN_DELAY, _MAX_DELAY = 0.02, 2.0  # seconds
BUSY_SECONDS = 30  # how long to retry while another program holds a file
_ON_WINDOWS = os.name == "nt"


def retry(attempt: Callable[[], Value], is_transient: Callable[[OSError], object], seconds: float, goal: str) -> Value:
    """Calls `attempt` until it succeeds, with exponential backoff, and returns its value.

    It re-raises an error that is not transient, or that lasts for `seconds`. `goal` follows "Cannot" in the log.
    """
    first_failure, delay, has_warned = None, _MIN_DELAY, False
    while True:
        try:
            return attempt()
        except OSError as error:
            first_failure = first_failure or time.monotonic()
            waited = time.monotonic() - first_failure
            if not is_transient(error) or waited >= seconds:
                raise
            if waited >= QUIET_SECONDS and not has_warned:
                logging.getLogger("magicseeds").warning(
                    "Cannot %s (%s); retrying for up to %g s.", goal, cause_of(error), seconds
                )
                has_warned = True
        time.sleep(random.uniform(delay / 2, delay))  # the jitter keeps throttled workers from returning together
        delay = min(2 * delay, _MAX_DELAY)


class Folder(Protocol):
    """A place that holds a run's files: a local directory, or a prefix in an S3 bucket."""

    location: str
    readers: int  # how many files to read concurrently

    def sizes(self, subfolder: str) -> dict[str, int]:
        """Returns the size of each entry by name, skipping system files such as .DS_Store.

        A missing subfolder is empty; an unreadable one is an error.
        """

    def is_file(self, name: str) -> bool: ...

    def read(self, name: str, last: int | None = None) -> bytes | None:
        """Returns a file's content, or its `last` bytes. Returns None only if there is no such file."""

    def write(self, name: str, content: bytes) -> None: ...

    def move(self, source: str, target: str) -> None:
        """Replaces the target atomically."""

    def remove(self, name: str) -> None: ...

    def free_bytes(self) -> int: ...


@contextmanager
def _ignore_missing(path: Path) -> Iterator[None]:
    """Ignores a missing path. A broken symlink, such as one to an unmounted disk, is still an error."""
    try:
        yield
    except FileNotFoundError:
        if path.is_symlink():
            raise


def _is_transient(error: OSError) -> bool:
    """NFS calls a file stale when another host has replaced it. SMB and Windows refuse to replace one that is open."""
    return error.errno in (errno.ESTALE, errno.EBUSY) or (_ON_WINDOWS and isinstance(error, PermissionError))


class LocalFolder:
    readers = 1

    def __init__(self, location: str) -> None:
        self.location = location
        self._root = Path(location).expanduser().absolute()  # workers start in other directories
        if not self._retrying("open", lambda: self._nearest_existing().is_dir()):
            raise InputError(f"{self._nearest_existing()} is a file, so {location} cannot be a run's folder")

    def _nearest_existing(self) -> Path:
        return next(path for path in (self._root, *self._root.parents) if path.exists())

    def _retrying(self, action: str, attempt: Callable[[], Value]) -> Value:
        try:
            return retry(attempt, _is_transient, BUSY_SECONDS, f"{action} {self.location}")
        except OSError as error:
            raise RunError(f"cannot {action} {self.location}: {cause_of(error)}") from error

    def sizes(self, subfolder: str) -> dict[str, int]:
        def attempt() -> dict[str, int]:
            sizes, path = {}, self._root / subfolder
            with _ignore_missing(path):
                for name in filterfalse(layout.is_system_file, os.listdir(path)):  # a glob would hide the errors
                    with _ignore_missing(path / name):  # another part may have just moved it
                        sizes[name] = (path / name).stat().st_size
            return sizes

        return self._retrying(f"list {subfolder}/ in", attempt)

    def is_file(self, name: str) -> bool:
        return stat.S_ISREG(self._retrying(f"read {name} in", (self._root / name).stat).st_mode)

    def read(self, name: str, last: int | None = None) -> bytes | None:
        def attempt() -> bytes | None:
            path = self._root / name
            with _ignore_missing(path), open(path, "rb") as file:
                if last is not None:
                    file.seek(max(0, os.fstat(file.fileno()).st_size - last))
                return file.read()
            return None

        return self._retrying(f"read {name} in", attempt)

    def write(self, name: str, content: bytes) -> None:
        def attempt() -> None:
            path = self._root / name
            self._check_not_a_file(path.parent)
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                path.write_bytes(content)
            except OSError:
                path.unlink(missing_ok=True)  # frees the space, in case the disk is full
                raise

        self._retrying("write to", attempt)

    def move(self, source: str, target: str) -> None:
        def attempt() -> None:
            self._check_not_a_file((self._root / target).parent)
            (self._root / target).parent.mkdir(exist_ok=True)
            with open(self._root / source, "r+b") as file:
                os.fsync(file.fileno())  # here and not in `write`, so that no worker waits for the disk
            os.replace(self._root / source, self._root / target)

        self._retrying("write to", attempt)

    def _check_not_a_file(self, path: Path) -> None:
        if path.is_file():
            raise InputError(f"{self.location} has a file named {path.name}, and a run needs that name for a folder")

    def remove(self, name: str) -> None:
        self._retrying("write to", lambda: (self._root / name).unlink(missing_ok=True))

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._nearest_existing()).free


def folder_at(location: str) -> Folder:
    if location.startswith("s3://"):
        from .s3 import S3Folder

        return S3Folder(location)
    if "://" in location:
        raise InputError(f"a run's folder is a path or an s3:// URL, not a {location.partition('://')[0]}:// one")
    return LocalFolder(location)


def exists(folder: Folder, name: str) -> bool:
    return folder.read(name, last=1) is not None


def put(folder: Folder, name: str, content: bytes) -> None:
    """Writes a file atomically: it stages the content, and then moves it into place."""
    staged = layout.staged_file(name)
    folder.write(staged, content)
    move_into_place(folder, staged, name)


def move_into_place(folder: Folder, staged: str, name: str) -> None:
    try:
        folder.move(staged, name)
    except RunError:  # another writer of the same file may have finished it, and removed our staged copy
        if exists(folder, staged) or not exists(folder, name):
            raise


def quarantine(folder: Folder, name: str) -> None:
    """Moves a bad file of ours to damaged/, where nothing reads it. Nothing is deleted."""
    try:
        folder.move(name, layout.quarantine_file(name))
    except RunError:  # another part may have found the same damage
        if exists(folder, name):
            raise
