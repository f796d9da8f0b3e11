"""The few operations that the store needs of a place to keep files. Names are relative, with slashes."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from magicseeds.core.errors import InputError

from ..errors import RunError, cause_of


class Folder(Protocol):
    location: str
    readers: int  # how many files are worth reading at once

    def sizes(self, subfolder: str) -> dict[str, int]:
        """The size of each entry by its name. A missing subfolder is empty."""

    def read(self, name: str, last: int | None = None) -> bytes | None:
        """The file, or its last bytes; None if it is not there."""

    def write(self, name: str, content: bytes) -> None: ...

    def move(self, source: str, target: str) -> None:
        """Replaces the target in one step."""

    def remove(self, name: str) -> None: ...

    def free_bytes(self) -> int: ...


class LocalFolder:
    readers = 1

    def __init__(self, location: str) -> None:
        self.location = location
        self._root = Path(location).expanduser().absolute()  # workers start in other directories
        with self._reporting("open"):
            if not self._nearest_existing().is_dir():
                raise InputError(f"{self._nearest_existing()} is a file, so {location} cannot be a run's folder")

    def _nearest_existing(self) -> Path:
        return next(path for path in (self._root, *self._root.parents) if path.exists())

    @contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot {action} {self.location}: {cause_of(error)}") from error

    def sizes(self, subfolder: str) -> dict[str, int]:
        sizes = {}
        with self._reporting("list"):
            for path in (self._root / subfolder).glob("*"):
                try:
                    sizes[path.name] = path.stat().st_size
                except FileNotFoundError:  # another part has just published it
                    continue
        return sizes

    def read(self, name: str, last: int | None = None) -> bytes | None:
        with self._reporting(f"read {name} in"):
            try:
                with open(self._root / name, "rb") as file:
                    file.seek(0 if last is None else max(0, os.fstat(file.fileno()).st_size - last))
                    return file.read()
            except FileNotFoundError:
                return None

    def write(self, name: str, content: bytes) -> None:
        path = self._root / name
        with self._reporting("write to"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                path.write_bytes(content)
            except OSError:
                path.unlink(missing_ok=True)  # gives a full disk its room back
                raise

    def move(self, source: str, target: str) -> None:
        with self._reporting("write to"):
            (self._root / target).parent.mkdir(exist_ok=True)
            with suppress(IsADirectoryError), open(self._root / source, "r+b") as file:
                os.fsync(file.fileno())  # here and not in `write`, so that no worker waits for the disk
            os.replace(self._root / source, self._root / target)

    def remove(self, name: str) -> None:
        with self._reporting("write to"):
            (self._root / name).unlink(missing_ok=True)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._nearest_existing()).free


def folder_at(location: str) -> Folder:
    if location.startswith("s3://"):
        from .s3 import S3Folder

        return S3Folder(location)
    if "://" in location:
        raise InputError(f"a run's folder is a path or an s3:// URL, not a {location.partition('://')[0]}:// one")
    return LocalFolder(location)
