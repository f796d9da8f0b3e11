"""A hash of source code, to tell one build of the kernels from another."""

import hashlib
from functools import cache
from pathlib import Path

CORE = Path(__file__).parents[1]


@cache
def fingerprint(*folders: Path) -> str:
    """Returns 16 hex digits that depend on the name and the text of every source file below these folders."""
    digest = hashlib.sha256()
    for folder in folders:
        sources = (source for pattern in ("*.py", "*.pyi", "*.json") for source in folder.rglob(pattern))
        for source in sorted(sources, key=Path.as_posix):
            text = source.read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{source.relative_to(folder).as_posix()} {len(text)}\n".encode() + text)
    return digest.hexdigest()[:16]
