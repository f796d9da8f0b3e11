"""Bokeh is an extra, which only the dashboard needs."""

import subprocess
import sys

import pytest

from magicseeds.pipeline import InputError, count

from support import ON_DASK, refusal


def test_the_dashboard_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "bokeh", None)
    line = refusal("count", 5, "--dashboard", "--out", tmp_path)
    assert line == "--dashboard needs Bokeh: install magicseeds with the extra [dashboard]"
    assert not any(tmp_path.rglob("*.parquet"))
    with pytest.raises(InputError, match=r"\[dashboard\]"):
        count(5, dashboard=True)


@pytest.mark.slow
def test_a_run_on_dask_does_not_miss_it():
    code = "import sys; sys.modules['bokeh'] = None; from magicseeds.pipeline.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "count", "6", *ON_DASK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "bokeh" not in done.stderr.lower()
