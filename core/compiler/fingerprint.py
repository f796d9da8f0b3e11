"""Hashes of source code: one for whole folders, and one for each package of core/ with everything that it imports.

The first tells whether two machines run the same code. The second is the kernel cache's key, so that an edit
recompiles only the kernels that it can affect. Here a **package** is a folder or a module directly inside core/.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

CORE = Path(__file__).parents[1]

_SHARED = "__init__"  # core/__init__.py and any data file beside it; every package depends on these

# Patterns are much faster than parsing. They also match comments and strings, which can only add a dependency.
_RELATIVE_IMPORT = re.compile(rb"from[\s\\]*(\.+)[\s\\]*(\w*)(?:[\s\\]*\.[\s\\]*\w+)*[\s\\]*import\b")
_ABSOLUTE_IMPORT = re.compile(rb"magicseeds\.core\.(\w+)")
_ROOT_IMPORT = re.compile(rb"(?:from|import)[\s\\]+magicseeds\b(?!\.core\.)")

Files = dict[str, bytes]  # the contents of files, by their relative paths


def _read(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def _hash(files: Iterable[tuple[str, bytes]]) -> str:
    """Returns 16 hex digits that depend on the name and the content of each file."""
    digest = hashlib.sha256()
    for name, content in files:
        digest.update(f"{name} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:16]


@cache
def fingerprint(*folders: Path) -> str:
    """Returns a hash of every source file below these folders."""
    return _hash(
        (source.relative_to(folder).as_posix(), _read(source))
        for folder in folders
        for source in sorted(
            (source for pattern in ("*.py", "*.pyi", "*.json") for source in folder.rglob(pattern)), key=Path.as_posix
        )
    )


def _package_of(name: str) -> str:
    """Returns the package that a file belongs to, given its path relative to core/."""
    first, slash, _ = name.partition("/")
    return first if slash else first.removesuffix(".py") if first.endswith(".py") else _SHARED


def _file_names(root: Path) -> Iterator[str]:
    """Yields the relative path of every module and data file. It skips bytecode, type stubs and hidden files."""
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if name != "__pycache__" and not name.startswith(".")]
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (prefix + name for name in names if not name.startswith(".") and not name.endswith(".pyi"))


class SourceSnapshot:
    """The files of core/ as they were when this object was made, grouped by package."""

    def __init__(self, root: Path = CORE) -> None:
        self._root = root
        self._packages: dict[str, Files] = {_SHARED: {}}
        self._imports: dict[str, set[str]] = {}
        for name in _file_names(root):
            self._packages.setdefault(_package_of(name), {})[name] = _read(root / name)

    def _direct_imports(self, package: str) -> set[str]:
        """Returns the packages that a package imports. An import that names no package counts as all of them."""
        if package not in self._imports:
            found = set()
            for name, text in self._packages[package].items():
                if name.endswith(".py"):
                    dots_to_core = name.count("/") + 1
                    for dots, target in _RELATIVE_IMPORT.findall(text):
                        if len(dots) >= dots_to_core:
                            found.add(target.decode() if len(dots) == dots_to_core else "")
                    found.update(target.decode() for target in _ABSOLUTE_IMPORT.findall(text))
                    if _ROOT_IMPORT.search(text):
                        found.add("")
            self._imports[package] = found if found <= self._packages.keys() else set(self._packages)
        return self._imports[package]

    def dependencies(self, package: str) -> set[str]:
        """Returns a package and all those that it imports, directly or not."""
        found: set[str] = set()
        pending = {package, _SHARED}
        while pending:
            found.add(current := pending.pop())
            pending |= self._direct_imports(current) - found
        return found

    def key(self, package: str) -> str | None:
        """Returns a hash of a package and its dependencies, or None if one of their files has changed since.

        After such a change the process may have imported either version, so no key is safe.
        """
        if package not in self._packages:
            return None
        dependencies = self.dependencies(package)
        files = sorted(file for dependency in dependencies for file in self._packages[dependency].items())
        try:
            return _hash(files) if all(_read(self._root / name) == content for name, content in files) else None
        except OSError:
            return None
