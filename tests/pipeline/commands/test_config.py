"""Reading a TOML file of jobs."""

import pytest

from magicseeds.core import InputError
from magicseeds.pipeline import run


def test_a_config_must_be_utf_8(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = '[[job]]\ncommand = "count"\norder = 4\nout = "квадраты"\n'
    (file := tmp_path / "jobs.toml").write_bytes(text.encode("cp1251"))
    with pytest.raises(InputError, match="line 4: it is not UTF-8"):
        run(file)
    assert list(tmp_path.iterdir()) == [file]
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    run(file)
    assert (tmp_path / "квадраты").is_dir()
