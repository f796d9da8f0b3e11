import pytest

from magicseeds.pipeline import inspect


@pytest.fixture
def read(tmp_path):
    """A function that saves text or bytes to a file, and returns the rows of each square that is read from it."""

    def rows_in(content, **options):
        file = tmp_path / "squares.txt"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [found.rows.tolist() for found in inspect(file, **options)]

    return rows_in
