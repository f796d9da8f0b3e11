"""Writes an output file atomically. It overwrites only a file that we wrote and that has not been edited."""

import errno
import logging
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from ..errors import InputError, RunError, cause_of
from .checksums import Checksum


def _standard_stream(path: Path) -> int | None:
    """Returns the descriptor of standard output or error if the path leads there, as /dev/stdout does."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _require_writable(path: Path) -> None:
    if not os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids):
        raise PermissionError(f"{path} is read-only")


def _check(path: Path, checksum: Checksum) -> None:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        _require_writable(next(folder for folder in path.resolve().parents if folder.exists()))
        return
    if path.is_dir():
        raise IsADirectoryError(os.strerror(errno.EISDIR))
    if _standard_stream(path):
        return
    _require_writable(path)  # a rename would ignore the file's permissions
    if path.is_file() and size:
        if not checksum.matches(path.read_bytes()):
            raise FileExistsError(
                "it exists, and has no checksum of ours to show that it is unedited; remove it, or choose another name"
            )
        _require_writable(path.resolve().parent)


def check_output(file: str, checksum: Checksum) -> None:
    """Raises InputError if `write_output` would refuse the file. Call it before any long work."""
    try:
        _check(Path(os.path.expanduser(file)), checksum)
    except OSError as error:
        raise InputError(f"cannot write {file}: {cause_of(error)}") from None


def _replace(path: Path, content: bytes) -> None:
    """Writes a temporary file beside the path, and renames it. It keeps the permissions of a file that is there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".magicseeds-{uuid4().hex}.tmp")
    try:
        with open(temporary, "xb") as stream:
            if path.exists():
                _copy_permissions(path, temporary)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())  # some file systems report a full disk only now
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    """Copies as much as the user's rights and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(source, target)


def _write_in_place(path: Path, content: bytes) -> None:
    """Writes into an existing empty file, since its creator may hold it open, as `NamedTemporaryFile` does."""
    try:
        path.write_bytes(content)
    except BaseException:
        os.truncate(path, 0)
        raise


def _write(path: Path, content: bytes) -> None:
    if descriptor := _standard_stream(path):
        sys.stdout.flush()
        with open(descriptor, "wb", closefd=False) as stream:  # opening the path would lose the stream's position
            stream.write(content)
    elif path.exists() and not path.is_file():
        if path.is_fifo():
            logging.getLogger("magicseeds").info("Writing to the pipe %s, which waits for its reader.", path)
        path.write_bytes(content)
    elif path.exists() and path.stat().st_size == 0:
        _write_in_place(path, content)
    else:
        _replace(path.resolve(), content)  # so that a symbolic link stays one


def write_output(file: str, content: bytes, checksum: Checksum) -> None:
    """Writes the content with its checksum. If that fails, the file stays as it was."""
    check_output(file, checksum)  # again, since the user may have edited it during the work
    try:
        _write(Path(os.path.expanduser(file)), checksum.embed(content))
    except OSError as error:
        raise RunError(f"cannot write {file}: {cause_of(error)}") from None
