"""The folders and files of the kernel cache: where they are, which can be trusted, and when they are pruned."""

import getpass
import hashlib
import logging
import os
import re
import stat
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

DAYS_KEPT = 30

_HEADER = b"magicseeds kernel\n"  # a file holds this, the checksum of the rest, and the rest
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_FOLDER_NAME = re.compile(r"kernels-[0-9a-f]{16}-[0-9a-f]{16}")
_FILE_NAME = re.compile(r"[\w.]+-[0-9a-f]{16}\.kernel(\.[0-9a-f]{32})?")  # the suffix marks an unfinished write


def _is_own(status: os.stat_result) -> bool:
    return not hasattr(os, "getuid") or status.st_uid == os.getuid()


def _require_own(*paths: Path) -> None:
    """Raises OSError if a path is missing or is another user's. A cache holds code, so we trust only our own."""
    for path in paths:
        if not (_is_own(path.lstat()) and _is_own(path.stat())):
            raise PermissionError("it belongs to another user")


def _with_checksum(content: bytes) -> bytes:
    return _HEADER + hashlib.sha256(content).digest() + content


def _read(file: Path) -> bytes | None:
    """Returns what was stored in a file, or None if the file is missing, damaged or another user's."""
    try:
        _require_own(file.parents[1], file.parent, file)
        with file.open("rb") as stream:
            if not _is_own(os.fstat(stream.fileno())):  # it may have been swapped since the check above
                return None
            stored = stream.read()
    except OSError:
        return None
    content = stored[len(_HEADER) + _CHECKSUM_BYTES :]
    return content if stored == _with_checksum(content) else None


def _write(file: Path, content: bytes) -> None:
    """Creates the folders and writes a file atomically, so that no reader sees a part of it."""
    for folder in (file.parents[1], file.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _require_own(folder)
    with suppress(FileNotFoundError):
        _require_own(file)
    temporary = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
    try:
        temporary.touch(mode=0o600, exist_ok=False)
        temporary.write_bytes(_with_checksum(content))
        temporary.replace(file)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _is_kernel_file(file: Path) -> bool:
    """Returns whether we wrote this file. A file that is truncated within its header counts too."""
    status = file.lstat()
    if not (_FILE_NAME.fullmatch(file.name) and stat.S_ISREG(status.st_mode) and _is_own(status)):
        return False
    with file.open("rb") as stream:
        return _HEADER.startswith(stream.read(len(_HEADER)))


def _remove_if_unused(folder: Path) -> None:
    """Removes a folder if we named it, it holds only our files, and it was last used over DAYS_KEPT days ago."""
    status = folder.lstat()
    is_ours = _FOLDER_NAME.fullmatch(folder.name) and stat.S_ISDIR(status.st_mode) and _is_own(status)
    if is_ours and time.time() - status.st_mtime > DAYS_KEPT * 24 * 3600:
        files = list(folder.iterdir())
        if all(map(_is_kernel_file, files)):
            for file in files:
                file.unlink()
            folder.rmdir()


class CacheFolders:
    """The kernel cache of one compiler and processor: in the user's cache folder, or else among temporary files.

    Each version of a package has its own folder, which is named by `sources`, the hash of that version.
    """

    def __init__(self, target: str, preferred: str) -> None:
        """`target` is a hash of the compiler and the processor. `preferred`, if set, replaces the user's cache."""
        self._target, self._preferred = target, preferred
        self._used: set[Path] = set()
        self._pruned_roots: set[Path] = set()
        self._unwritable_roots: set[Path] = set()

    def _folders(self, sources: str) -> Iterator[Path]:
        name = f"kernels-{sources}-{self._target}"
        with suppress(RuntimeError):  # the user has no home
            cache = self._preferred or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
            yield Path(cache, "magicseeds", name)
        with suppress(OSError):  # the machine has no writable folder for temporary files
            user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
            yield Path(tempfile.gettempdir(), f"magicseeds-{user}", name)

    def _mark_used(self, folder: Path) -> None:
        """Updates a folder's modification time, and prunes the unused folders beside it, each once in a process."""
        if folder in self._used:
            return
        self._used.add(folder)
        with suppress(OSError):
            os.utime(folder)
            if folder.parent not in self._pruned_roots:
                self._pruned_roots.add(folder.parent)
                for other in list(folder.parent.iterdir()):
                    with suppress(OSError):  # another process may be pruning it too
                        _remove_if_unused(other)

    def read(self, sources: str, key: str) -> Iterator[bytes]:
        """Yields each intact copy of what was stored under a key. A folder need not be writable for this."""
        for folder in self._folders(sources):
            if (content := _read(folder / f"{key}.kernel")) is not None:
                self._mark_used(folder)
                yield content

    def write(self, sources: str, key: str, content: bytes) -> None:
        """Stores content in the first writable folder, if any. A location that fails is logged once, then skipped."""
        failures, outcome = [], "they will be compiled again next time"
        for folder in self._folders(sources):
            if folder.parent in self._unwritable_roots:
                continue
            try:
                _write(folder / f"{key}.kernel", content)
            except OSError as error:
                self._unwritable_roots.add(folder.parent)
                failures.append(f"{folder.parent} ({error.strerror or error})")
            else:
                self._mark_used(folder)
                outcome = f"using {folder.parent} instead"
                break
        if failures:
            logging.getLogger("magicseeds").warning(
                "Cannot keep the kernels in %s; %s.", " or ".join(failures), outcome
            )
