"""Where things are in a run's folder, and which names are ours."""

import re
from uuid import uuid4

MANIFEST = "manifest.json"
STAGING = "staging"  # outside the table's folder, since readers take every file in that
SET_ASIDE = "damaged"

_BLOCK = r"[0-9]{8}\.parquet"
_STAGED = re.compile(rf"({_BLOCK}|manifest\.json|report(?:-[0-9]+)?\.html)\.[0-9a-f]{{32}}\.tmp")
# What macOS, Windows and KDE leave in a folder, and what NFS and FUSE call a replaced file that is still open.
_SYSTEM_FILE = re.compile(
    r"\.DS_Store|\._.*|(eh)?thumbs\.db|desktop\.ini|\.directory|\.(nfs|fuse_hidden)[0-9a-f]+", re.IGNORECASE
)


def block_file(table: str, block: int) -> str:
    return f"{table}/{block:08d}.parquet"


def block_number(file_name: str) -> int | None:
    return int(file_name[:8]) if re.fullmatch(_BLOCK, file_name) else None


def is_system_file(file_name: str) -> bool:
    """Whether the operating system made this file by itself. The store acts as if it were not there."""
    return bool(_SYSTEM_FILE.fullmatch(file_name))


def report_file(choice: int) -> str:
    """The first choice is report.html. The others serve where a file that is not ours has that name."""
    return "report.html" if choice == 1 else f"report-{choice}.html"


def staged_file(target: str, tag: str = "") -> str:
    """Makes a new name under which to write a file aside. Its random part starts with the hexadecimal `tag`."""
    return f"{STAGING}/{target.rpartition('/')[2]}.{tag}{uuid4().hex[len(tag) :]}.tmp"


def staged_target(file_name: str) -> str | None:
    """Gives the name that a staged file was meant to get, or None if we did not stage it."""
    staged = _STAGED.fullmatch(file_name)
    return staged[1] if staged else None


def set_aside_file(name: str) -> str:
    return f"{SET_ASIDE}/{name.rpartition('/')[2]}.{uuid4().hex[:8]}.bad"
