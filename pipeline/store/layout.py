"""The names of the files in a run's folder."""

import re
from uuid import uuid4

MANIFEST = "manifest.json"
STAGING = "staging"  # outside the table's folder, since Parquet readers load every file there
QUARANTINE = "damaged"

_BLOCK = r"[0-9]{8}\.parquet"
_STAGED = re.compile(rf"({_BLOCK}|manifest\.json|report(?:-[0-9]+)?\.html)\.[0-9a-f]{{32}}\.tmp")
# Files that macOS, Windows and KDE create, and the names that NFS and FUSE give a replaced file that is still open.
_SYSTEM_FILE = re.compile(
    r"\.DS_Store|\._.*|(eh)?thumbs\.db|desktop\.ini|\.directory|\.(nfs|fuse_hidden)[0-9a-f]+", re.IGNORECASE
)


def block_file(table: str, block: int) -> str:
    return f"{table}/{block:08d}.parquet"


def block_number(file_name: str) -> int | None:
    return int(file_name[:8]) if re.fullmatch(_BLOCK, file_name) else None


def is_system_file(file_name: str) -> bool:
    """Returns whether the operating system created this file. The store ignores such files."""
    return bool(_SYSTEM_FILE.fullmatch(file_name))


def report_file(attempt: int) -> str:
    """Returns report.html, or on later attempts a fallback for when a user's file has that name."""
    return "report.html" if attempt == 1 else f"report-{attempt}.html"


def staged_file(target: str, prefix: str = "") -> str:
    """Returns a unique temporary name for a file. Its random part starts with the hexadecimal `prefix`."""
    return f"{STAGING}/{target.rpartition('/')[2]}.{prefix}{uuid4().hex[len(prefix) :]}.tmp"


def staged_target(file_name: str) -> str | None:
    """Returns the final name of a staged file, or None if we did not stage it."""
    staged = _STAGED.fullmatch(file_name)
    return staged[1] if staged else None


def quarantine_file(name: str) -> str:
    return f"{QUARANTINE}/{name.rpartition('/')[2]}.{uuid4().hex[:8]}.bad"
