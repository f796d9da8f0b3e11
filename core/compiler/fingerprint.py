"""A hash of source code, to tell one build of the kernels from another."""

import hashlib
from functools import cache
from pathlib import Path

CORE = Path(__file__).parents[1]


@cache
def fingerprint(*folders: Path) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for source in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
