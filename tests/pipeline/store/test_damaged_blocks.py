"""A dataset with a damaged block, whose footer is intact. Here every dataset counts as large."""

import re
import time
from collections import Counter
from functools import partial

import pytest

from magicseeds.pipeline import (
    RunError,
    analyse,
    enumerate_seeds,
    graph,
    inspect,
    magic,
    mates,
    report,
    status,
    sweep,
    verify,
)
from magicseeds.pipeline.display import progress
from magicseeds.pipeline.store import store
from magicseeds.pipeline.store.folder import LocalFolder
from magicseeds.pipeline.store.opening import open_run

from support import cli_here, cli_json, files_of
from support.squares import SEED

# No other test uses these limits, so the cached plans with small blocks cannot leak into one.
JOBS = {
    "magic": partial(magic, 4, all=True, limit=850),
    "limit": partial(enumerate_seeds, 7, limit=3001, properties="transversals"),
    "classes": partial(enumerate_seeds, 7, classes=True, limit=971),
    "sweep": partial(sweep, "3-7"),
    "mates": lambda **options: mates(SEED, **options).run,
    "graph": partial(graph, SEED, relatives=True),
}


@pytest.fixture(autouse=True)
def large_datasets_of_small_blocks(monkeypatch):
    monkeypatch.setattr(store, "MAX_FULL_CHECK_BYTES", 0)
    monkeypatch.setattr("magicseeds.pipeline.commands.magic.job._CELLS_PER_BLOCK", 16 * 100)
    monkeypatch.setattr("magicseeds.pipeline.commands.enumerate.listing.BLOCK_SECONDS", 0.005)


def blocks_in(run):
    return files_of(run / open_run(str(run)).table)


def damage(file, place=10):
    content = bytearray(file.read_bytes())
    content[place] ^= 1
    file.write_bytes(content)


@pytest.fixture
def whole_reads(monkeypatch):
    """Counts how often each Parquet file is read whole."""
    reads, read = Counter(), LocalFolder.read

    def counted(folder, name, last=None):
        if last is None and name.endswith(".parquet"):
            reads[name] += 1
        return read(folder, name, last)

    monkeypatch.setattr(LocalFolder, "read", counted)
    return reads


@pytest.mark.parametrize("job", JOBS)
def test_repeating_a_command_recomputes_a_damaged_block(tmp_path, job):
    result = JOBS[job](out=tmp_path)
    digest, rows, files = verify(tmp_path).digest, result.to_arrow(), blocks_in(tmp_path)
    for damaged in (files[:1], files[-1:], files[1::2]):
        kept = {file: file.read_bytes() for file in files if file not in damaged}
        for file in damaged:
            damage(file)
        again = JOBS[job](out=tmp_path)
        assert (again, again.to_arrow(), verify(tmp_path).digest) == (result, rows, digest)
        assert kept == {file: file.read_bytes() for file in kept}
    assert len(list((tmp_path / "damaged").iterdir())) == 2 + len(files) // 2


def test_an_unfinished_run_is_checked_too(tmp_path):
    JOBS["sweep"](out=tmp_path, part="0/2")
    damage(blocks_in(tmp_path)[-1])
    assert JOBS["sweep"](out=tmp_path).complete
    assert verify(tmp_path).ok


def test_a_part_checks_its_own_blocks_and_says_so(tmp_path, whole_reads):
    JOBS["sweep"](out=tmp_path)
    damage(blocks_in(tmp_path)[1])
    errors = cli_here("sweep", "--orders", "3-7", "--out", tmp_path, "--part", "1/3").stderr
    assert "other parts, only the footers were checked" in errors
    assert list(whole_reads) == ["walks/00000001.parquet"]
    assert verify(tmp_path).complete


@pytest.mark.parametrize("limit", [0, 2**28])
@pytest.mark.parametrize("job", ["magic", "graph"])
def test_a_repeat_and_verify_read_each_block_once(tmp_path, monkeypatch, whole_reads, job, limit):
    monkeypatch.setattr(store, "MAX_FULL_CHECK_BYTES", limit)
    JOBS[job](out=tmp_path)
    once = Counter(str(file.relative_to(tmp_path)) for file in tmp_path.glob("*/*.parquet"))
    for command in [JOBS[job]] + [lambda out: verify(out)] * (job == "magic"):
        whole_reads.clear()
        command(out=tmp_path)
        assert whole_reads == once


def test_totals_that_read_the_rows_serve_as_their_check(tmp_path, whole_reads):
    JOBS["classes"](out=tmp_path)
    whole_reads.clear()
    JOBS["classes"](out=tmp_path)
    assert list(whole_reads.values()) == [1] * len(blocks_in(tmp_path))
    assert status(tmp_path).checked.every_byte


def test_the_check_shows_its_progress(tmp_path, monkeypatch):
    JOBS["sweep"](out=tmp_path)
    read = LocalFolder.read
    monkeypatch.setattr(progress, "SECONDS_TO_FIRST_LINE", 0.01)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(
        LocalFolder, "read", lambda *given, last=None: time.sleep(0 if last else 0.1) or read(*given, last)
    )
    errors = cli_here("sweep", "--orders", "3-7", "--out", tmp_path).stderr
    assert re.search(r"Checking the stored files: [\d.]+% done", errors)


def test_status_says_what_it_checked(tmp_path, monkeypatch):
    JOBS["sweep"](out=tmp_path)
    assert "Checked only the footers of 3 of 3 files" in cli_here("status", tmp_path).stdout
    assert cli_json("status", tmp_path)["checked"] == {"every_byte": False, "files": 3, "footers_only": 3}
    monkeypatch.setattr(store, "MAX_FULL_CHECK_BYTES", 2**28)
    assert "Checked every byte of 3 files." in cli_here("status", tmp_path).stdout
    assert cli_json("status", tmp_path)["checked"] == {"every_byte": True, "files": 3, "footers_only": 0}


def test_a_report_checks_every_byte(tmp_path):
    JOBS["magic"](out=tmp_path)
    assert report(tmp_path).result.checked.every_byte
    (tmp_path / "report.html").unlink()
    for file in blocks_in(tmp_path):  # the page shows rows of only some
        damage(file)
        assert file.name in cli_here("report", tmp_path, status=1).stderr
        damage(file)
    assert not (tmp_path / "report.html").exists()


def test_damaged_rows_are_never_returned(tmp_path):
    result = JOBS["limit"](out=tmp_path / "run")
    damage(file := blocks_in(tmp_path / "run")[-1])
    readers = [result.to_arrow, result.to_pandas, result.to_numpy, status(result).to_arrow]
    readers += [partial(command, tmp_path / "run") for command in (graph, inspect, mates)]
    sources = (result, tmp_path / "run", file.parent, file)
    readers += [partial(analyse, source, properties="intercalates") for source in sources]
    for read in readers:
        with pytest.raises(RunError, match=f"{file.name}: its checksum does not match; repeat the run's command"):
            read()
    assert len(inspect(blocks_in(tmp_path / "run")[0])) > 0


@pytest.mark.parametrize("job", ["mates", "graph"])
def test_the_input_in_a_footer_is_checked(tmp_path, job):
    result = JOBS[job](out=tmp_path)
    file = blocks_in(tmp_path)[0]
    damage(file, file.read_bytes().index(b"magicseeds.source") + 25)
    with pytest.raises(RunError, match="is damaged"):
        open_run(str(tmp_path)).read_source(0)
    assert JOBS[job](out=tmp_path) == result
