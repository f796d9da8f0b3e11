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


def _sealed(content: bytes) -> bytes:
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
    return content if stored == _sealed(content) else None


def _write(file: Path, content: bytes) -> None:
    """Makes the folders and writes a file in one step, so that no reader sees a part of it."""
    for folder in (file.parents[1], file.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _require_own(folder)
    with suppress(FileNotFoundError):
        _require_own(file)
    unfinished = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
    try:
        unfinished.touch(mode=0o600, exist_ok=False)
        unfinished.write_bytes(_sealed(content))
        unfinished.replace(file)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _is_kernel_file(file: Path) -> bool:
    """Tells whether we wrote this file. One that was cut short within its header counts too."""
    status = file.lstat()
    if not (_FILE_NAME.fullmatch(file.name) and stat.S_ISREG(status.st_mode) and _is_own(status)):
        return False
    with file.open("rb") as stream:
        return _HEADER.startswith(stream.read(len(_HEADER)))


def _remove_if_unused(folder: Path) -> None:
    """Removes a folder if it has a name of ours, holds only our files, and was last used over DAYS_KEPT days ago."""
    status = folder.lstat()
    is_ours = _FOLDER_NAME.fullmatch(folder.name) and stat.S_ISDIR(status.st_mode) and _is_own(status)
    if is_ours and time.time() - status.st_mtime > DAYS_KEPT * 24 * 3600:
        files = list(folder.iterdir())
        if all(map(_is_kernel_file, files)):
            for file in files:
                file.unlink()
            folder.rmdir()


class CacheFolders:
    """The two folders that may hold one build's kernels: one in the user's cache, and one among temporary files."""

    def __init__(self, sources: str, target: str, preferred: str) -> None:
        """`sources` and `target` are hashes that name the build. `preferred`, if set, replaces the user's cache."""
        self._name, self._preferred = f"kernels-{sources}-{target}", preferred
        self._used: set[Path] = set()
        self._unwritable: set[Path] = set()

    def _folders(self) -> Iterator[Path]:
        with suppress(RuntimeError):  # the user has no home
            cache = self._preferred or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
            yield Path(cache, "magicseeds", self._name)
        with suppress(OSError):  # the machine has no writable folder for temporary files
            user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
            yield Path(tempfile.gettempdir(), f"magicseeds-{user}", self._name)

    def _note_use(self, folder: Path) -> None:
        """Dates a folder as used now, and prunes the unused ones beside it. It does so once in a process."""
        if folder in self._used:
            return
        self._used.add(folder)
        with suppress(OSError):
            os.utime(folder)
            for other in list(folder.parent.iterdir()):
                with suppress(OSError):  # another process may be pruning it too
                    _remove_if_unused(other)

    def read(self, key: str) -> Iterator[bytes]:
        """Yields each sound copy of what was stored under a key. A folder need not be writable for this."""
        for folder in self._folders():
            if (content := _read(folder / f"{key}.kernel")) is not None:
                self._note_use(folder)
                yield content

    def write(self, key: str, content: bytes) -> None:
        """Stores content in the first folder that takes it, if any. A folder that fails is logged and left alone."""
        failures, outcome = [], "they will be compiled again next time"
        for folder in self._folders():
            if folder in self._unwritable:
                continue
            try:
                _write(folder / f"{key}.kernel", content)
            except OSError as error:
                self._unwritable.add(folder)
                failures.append(f"{folder} ({error.strerror or error})")
            else:
                self._note_use(folder)
                outcome = f"using {folder} instead"
                break
        if failures:
            logging.getLogger("magicseeds").warning(
                "Cannot keep the kernels in %s; %s.", " or ".join(failures), outcome
            )
