"""Wall times, which each batch system writes in its own way."""

import re

from ...errors import InputError


def wall_seconds(kind: str, walltime: str | None) -> int | None:
    """Reads a time as this system would. Hours, minutes and seconds suit them all. No limit gives None."""
    if walltime is None or walltime.lower() in ("unlimited", "infinite"):
        return None
    written = re.fullmatch(r"(?:([0-9]{1,4})-)?([0-9]{1,9}(?::[0-9]{1,2}){0,2})", walltime)
    if not written:
        raise InputError(f'walltime must be a time such as "04:00:00", not {walltime!r}')
    days, fields = written[1], [int(field) for field in written[2].split(":")]
    if days or len(fields) == 3 or kind == "oar" or (kind == "lsf" and len(fields) == 2):
        first_unit = 3600
    elif len(fields) == 2 or kind in ("slurm", "lsf"):
        first_unit = 60
    else:
        first_unit = 1
    seconds = sum(field * first_unit // 60**place for place, field in enumerate(fields))
    return (int(days or 0) * 86400 + seconds) or None


def to_the_second(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def to_the_minute(seconds: int) -> str:
    minutes = -(-seconds // 60)
    return f"{minutes // 60:02}:{minutes % 60:02}"
