"""Reads TOML files: a user's, or a shipped one by its name."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.text import numbered_lines
from . import checks

MOST_LINES = 10_000
TABLES = ("job", "cluster")


def shipped_configs() -> dict[str, str]:
    paths = sorted(map(str, files("magicseeds.configs").iterdir()))
    return {Path(path).stem: path for path in paths if path.endswith(".toml")}


def find_config(name: str) -> str:
    if name == "-" or Path(name).expanduser().is_file() or "/" in name:
        return name
    shipped = shipped_configs()
    return shipped[checks.choice("config file or shipped config", name.removesuffix(".toml"), shipped)]


def read_config(path: str) -> dict[str, Any]:
    lines = [line for _, line in islice(numbered_lines(path), MOST_LINES + 1)]
    if len(lines) > MOST_LINES:
        raise InputError(f"{path} is past the limit of {MOST_LINES:,} lines")
    try:
        config = tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    for key in config:
        checks.choice(f"table in {path}", key, TABLES)
    return config


def cluster_table(config: object) -> dict[str, Any]:
    """Gives the [cluster] table of a config file. A table that is passed in place of a file is taken as it is."""
    table = (
        config
        if isinstance(config, Mapping)
        else read_config(find_config(checks.text("config", config))).get("cluster")
    )
    if not isinstance(table, Mapping):
        raise InputError(f"{config} has no [cluster] table")
    return {key.replace("-", "_"): value for key, value in table.items()}
