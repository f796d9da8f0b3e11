"""Helpers that write, snapshot and query the files in a folder."""

import duckdb


def write_user_files(folder, *names):
    """Writes files that magicseeds does not own, and returns the folder's `contents`."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my own {name}")
    return contents(folder)


def contents(folder):
    """Returns the bytes of every file below a folder, by path."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def query_seeds(folder, columns):
    """Evaluates named SQL aggregates over the stored seeds of a run."""
    [row] = duckdb.sql(f"select {', '.join(columns.values())} from '{folder}/seeds/*.parquet'").fetchall()
    return dict(zip(columns, row, strict=True))
