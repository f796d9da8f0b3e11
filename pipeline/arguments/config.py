"""Reads TOML files: a user's, or a shipped one by its name."""

import sys
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..errors import InputError, cause_of
from . import checks

MOST_BYTES = 10_000_000
TABLES = ("job", "cluster")


def shipped_configs() -> dict[str, str]:
    paths = sorted(map(str, files("magicseeds.configs").iterdir()))
    return {Path(path).stem: path for path in paths if path.endswith(".toml")}


def find_config(name: str) -> str:
    if name == "-" or Path(name).expanduser().is_file() or "/" in name:
        return name
    shipped = shipped_configs()
    return shipped[checks.choice("config file or shipped config", name.removesuffix(".toml"), shipped)]


def _bytes_of(path: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if path == "-" else Path(path).expanduser(), "rb", closefd=path != "-") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {cause_of(error)}") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is past the limit of {MOST_BYTES:,} bytes")
    return content


def read_config(path: str) -> dict[str, Any]:
    content = _bytes_of(path)
    try:
        config = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: it is not UTF-8, as TOML must be: save it as UTF-8") from None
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
