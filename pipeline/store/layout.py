"""Where things are in a run's folder."""

import re
from uuid import uuid4

MANIFEST = "manifest.json"
REPORT = "report.html"
STAGING = "staging"  # outside the table's folder, since readers take every file in that
SET_ASIDE = "damaged"


def block_file(table: str, block: int) -> str:
    return f"{table}/{block:08d}.parquet"


def block_number(file_name: str) -> int | None:
    return int(file_name[:8]) if re.fullmatch(r"[0-9]{8}\.parquet", file_name) else None


def staged_file(target: str) -> str:
    return f"{STAGING}/{target.rpartition('/')[2]}.{uuid4().hex}.tmp"


def staged_block(file_name: str) -> int | None:
    return block_number(file_name.rsplit(".", 2)[0])


def set_aside_file(name: str) -> str:
    return f"{SET_ASIDE}/{name.rpartition('/')[2]}.{uuid4().hex[:8]}.bad"
