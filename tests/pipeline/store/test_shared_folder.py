"""A run shares its folder with the user's files, and sometimes with another run."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from magicseeds.pipeline import InputError, RunError, count, enumerate_seeds, report, status, verify
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.store import manifest as claim
from magicseeds.pipeline.store.opening import prepare_run

from support import cli_here, files_of, published, start
from support.files import contents, write_user_files


def test_the_users_files_survive_every_command(tmp_path):
    names = ["staging/notes.txt", "staging/deep/more.txt", "staging/00000000.parquet.old.tmp", "damaged/list.txt"]
    mine = write_user_files(tmp_path, *names, "report.html", "seeds/00000000.parquet")
    assert count(5, out=tmp_path).normalized == published("normalized", 5)
    assert report(tmp_path).path == report(tmp_path).path == str(tmp_path / "report-2.html")
    assert verify(tmp_path, repair=True).ok
    write_user_files(tmp_path, "shards/notes.txt", "shards/old/00000001.parquet")
    found = verify(tmp_path, repair=True)
    assert (len(found.problems), found.repaired) == (2, False)
    assert mine.items() <= contents(tmp_path).items()
    assert (tmp_path / "shards" / "notes.txt").exists()


def test_system_files_are_ignored_and_kept(tmp_path, caplog):
    names = [
        ".DS_Store",
        "._00000000.parquet",
        "Thumbs.db",
        "desktop.ini",
        "Desktop.ini",
        ".nfs00000000004a1f0c00000001",
    ]
    theirs = write_user_files(
        tmp_path, *(f"{folder}/{name}" for folder in (".", "shards", "staging") for name in names)
    )
    assert count(5, out=tmp_path).normalized == status(tmp_path).normalized == published("normalized", 5)
    found = verify(tmp_path, repair=True)
    assert (found.ok, found.problems, found.repaired) == (True, [], False)
    assert theirs.items() <= contents(tmp_path).items()
    assert not [record for record in caplog.records if record.name == "magicseeds" and record.levelname == "WARNING"]


def test_a_report_that_the_user_changed_is_kept(tmp_path):
    page = Path(report(count(5, out=tmp_path)).path)
    assert report(tmp_path).path == str(page)
    page.write_text(page.read_text().replace("<body>", "<body>My remarks"))
    assert report(tmp_path).path != str(page)
    assert "My remarks" in page.read_text()


@pytest.mark.parametrize("name", ["shards/00000000.parquet", "manifest.json", "staging"])
def test_a_folder_whose_names_are_taken_is_refused(tmp_path, name):
    mine = write_user_files(tmp_path, name)
    with pytest.raises(InputError, match=name.partition("/")[0]):
        count(5, out=tmp_path)
    assert contents(tmp_path) == mine


def test_repair_leaves_a_foreign_manifest(tmp_path):
    mine = write_user_files(tmp_path, "manifest.json", "staging/site.html")
    with pytest.raises(InputError, match="holds no run"):
        verify(tmp_path, repair=True)
    assert contents(tmp_path) == mine


@pytest.mark.parametrize("copy", [lambda out: count(5, out=out), lambda out: enumerate_seeds(5, out=out)])
def test_one_run_copied_over_another(tmp_path, copy):
    count(7, out=tmp_path / "run")
    digest, other = verify(tmp_path / "run").digest, copy(tmp_path / "other")._table.job.describe()
    shutil.copytree(tmp_path / "other", tmp_path / "run", dirs_exist_ok=True)
    mixed = contents(tmp_path)
    printed = cli_here("verify", tmp_path / "run", "--repair", status=1).stdout
    assert all(words in printed for words in (other, "count 7", "verify --repair --keep"))
    with pytest.raises(RunError, match="mixes the files of 2 runs"):
        count(7, out=tmp_path / "run")
    assert contents(tmp_path) == mixed
    assert verify(tmp_path / "run", repair=True, keep=re.search(r"(\w+) \(count 7", printed)[1]).repaired
    assert len(files_of(tmp_path / "run" / "shards")) >= 124
    assert count(7, out=tmp_path / "run").normalized == published("normalized", 7)
    assert verify(tmp_path / "run").digest == digest


def test_exactly_one_concurrent_claim_of_a_folder_succeeds(tmp_path):
    for attempt in range(20):
        stores = [prepare_run(str(tmp_path / str(attempt)), BacktrackCount(order)) for order in (4, 5, 6)]
        together = Barrier(len(stores))

        def begin(store, together=together):
            together.wait()
            store.begin()

        with ThreadPoolExecutor(len(stores)) as pool:
            errors = [future.exception() for future in [pool.submit(begin, store) for store in stores]]
        [winner] = [store for store, error in zip(stores, errors, strict=True) if error is None]
        assert all("holds another job" in str(error) for error in errors if error)
        assert status(tmp_path / str(attempt)).order == winner.job.order


@pytest.mark.slow
def test_two_commands_on_one_new_folder(tmp_path):
    processes = [start("count", order, "--out", tmp_path) for order in (6, 7)]
    errors = [process.communicate(timeout=100)[1] for process in processes]
    assert sorted(process.returncode for process in processes) == [0, 2]
    assert "holds another job" in "".join(errors)
    assert verify(tmp_path).complete


def test_another_job_takes_the_folder_during_planning(tmp_path):
    store = prepare_run(str(tmp_path), BacktrackCount(6))
    count(5, out=tmp_path)
    with pytest.raises(InputError, match="holds another job"):
        store.survey()


def test_an_abandoned_claim_expires(tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "ABANDONED_SECONDS", 0.3)
    write_user_files(tmp_path, f"staging/manifest.json.{'0' * 32}.tmp")
    assert count(5, out=tmp_path).complete
    assert not list((tmp_path / "staging").iterdir())
