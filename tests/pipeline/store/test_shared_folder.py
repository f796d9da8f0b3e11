"""A run shares its folder with the user's files, and sometimes with another run."""

import errno
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier, current_thread, main_thread

import pytest

from magicseeds.pipeline import InputError, RunError, count, enumerate_seeds, report, status, verify
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.store import blockfile
from magicseeds.pipeline.store import folder as local
from magicseeds.pipeline.store import folder as retry
from magicseeds.pipeline.store import manifest as claim
from magicseeds.pipeline.store.opening import open_run, prepare_run

from support import ROOT, cli_here, files_of, published, start, without_privileges


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my own {name}")
    return contents(folder)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_users_files_survive_every_command(tmp_path):
    names = ["staging/notes.txt", "staging/deep/more.txt", "staging/00000000.parquet.old.tmp", "damaged/list.txt"]
    mine = plant(tmp_path, *names, "report.html", "seeds/00000000.parquet")
    assert count(5, out=tmp_path).normalized == published("normalized", 5)
    assert report(tmp_path).path == report(tmp_path).path == str(tmp_path / "report-2.html")
    assert verify(tmp_path, repair=True).ok
    plant(tmp_path, "shards/notes.txt", "shards/old/00000001.parquet")
    found = verify(tmp_path, repair=True)
    assert (len(found.problems), found.repaired) == (2, False)
    assert mine.items() <= contents(tmp_path).items()
    assert (tmp_path / "shards" / "notes.txt").exists()


def test_system_files_stop_nothing_and_stay(tmp_path, caplog):
    names = [
        ".DS_Store",
        "._00000000.parquet",
        "Thumbs.db",
        "desktop.ini",
        "Desktop.ini",
        ".nfs00000000004a1f0c00000001",
    ]
    theirs = plant(tmp_path, *(f"{folder}/{name}" for folder in (".", "shards", "staging") for name in names))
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
    mine = plant(tmp_path, name)
    with pytest.raises(InputError, match=name.partition("/")[0]):
        count(5, out=tmp_path)
    assert contents(tmp_path) == mine


def test_a_repair_leaves_a_strangers_manifest(tmp_path):
    mine = plant(tmp_path, "manifest.json", "staging/site.html")
    with pytest.raises(InputError, match="holds no run"):
        verify(tmp_path, repair=True)
    assert contents(tmp_path) == mine


@pytest.mark.parametrize("copy", [lambda out: count(5, out=out), lambda out: enumerate_seeds(5, out=out)])
def test_one_run_copied_over_another(tmp_path, copy):
    count(7, out=tmp_path / "run")
    digest, other = verify(tmp_path / "run").digest, copy(tmp_path / "other").table.job.describe()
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


def test_of_jobs_that_claim_one_folder_at_once_just_one_gets_it(tmp_path):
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


def test_the_claim_of_a_killed_command_is_waited_out(tmp_path, monkeypatch):
    monkeypatch.setattr(claim, "ABANDONED_SECONDS", 0.3)
    plant(tmp_path, f"staging/manifest.json.{'0' * 32}.tmp")
    assert count(5, out=tmp_path).complete
    assert not list((tmp_path / "staging").iterdir())


@pytest.mark.parametrize("name", ["shards", "shards/00000001.parquet", "manifest.json", "."])
def test_what_cannot_be_read_is_an_error(name):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        run = Path(folder, "run")
        assert verify(count(5, out=run)).ok
        (run / name).chmod(0)
        for command in (status, verify, lambda run: count(5, out=run)):
            with without_privileges(), pytest.raises(RunError, match="Permission denied"):
                command(run)


def test_a_table_on_a_disk_that_is_away_is_an_error(tmp_path):
    count(5, out=tmp_path)
    shutil.rmtree(tmp_path / "shards")
    (tmp_path / "shards").symlink_to(tmp_path / "unmounted")
    with pytest.raises(RunError, match="cannot list shards/"):
        status(tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [lambda text: text.replace('"format": 1', '"format": 3'), lambda text: "[" * 100_000, lambda text: ""],
    ids=["format", "nested", "empty"],
)
def test_a_changed_manifest_is_damage_and_is_repaired(tmp_path, spoil):
    result, manifest = count(5, out=tmp_path), tmp_path / "manifest.json"
    sound = manifest.read_text()
    manifest.write_text(spoil(sound))
    with pytest.raises(RunError, match="is damaged"):
        status(tmp_path)
    assert verify(tmp_path, repair=True).repaired
    assert (manifest.read_text(), status(tmp_path)) == (sound, result)


def test_a_digest_does_not_depend_on_wording(tmp_path, monkeypatch):
    digest = verify(count(5, out=tmp_path)).digest
    monkeypatch.setattr(BacktrackCount, "describe", lambda job: "other words")
    assert verify(tmp_path).digest == digest


def fail_at_first(monkeypatch, owner, name, code, times):
    """Makes a file operation fail so often, as another file system would. Returns the failures still to come."""
    real, failures = getattr(owner, name, open), [OSError(code, os.strerror(code))] * times

    def failing(*arguments, **options):
        if failures and current_thread() is main_thread():  # the threads of a cluster use files too
            raise failures.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, failing, raising=False)
    return failures


@pytest.mark.parametrize(
    ("owner", "call", "code", "on_windows"),
    [
        (os, "replace", errno.EACCES, True),
        (local, "open", errno.EACCES, True),
        (Path, "unlink", errno.EACCES, True),
        (os, "replace", errno.EBUSY, False),
        (local, "open", errno.ESTALE, False),
        (os, "fstat", errno.ESTALE, False),
        (os, "listdir", errno.ESTALE, False),
        (Path, "stat", errno.ESTALE, False),
    ],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_a_held_or_stale_file_is_retried(tmp_path, monkeypatch, owner, call, code, on_windows):
    plant(tmp_path, "shards/block", "staging/new", "staging/old")
    folder = local.LocalFolder(str(tmp_path))
    monkeypatch.setattr(local, "_ON_WINDOWS", on_windows)
    failures = fail_at_first(monkeypatch, owner, call, code, times=2)
    assert folder.sizes("shards").keys() == {"block"}
    assert folder.read("shards/block", last=5) == b"block"
    folder.move("staging/new", "shards/block")
    folder.remove("staging/old")
    assert not failures
    assert contents(tmp_path) == {tmp_path / "shards" / "block": b"my own staging/new"}


def test_a_file_that_stays_held_is_announced_and_then_an_error(tmp_path, monkeypatch, caplog):
    before = plant(tmp_path, "shards/block", "staging/new")
    monkeypatch.setattr(local, "_ON_WINDOWS", True)
    monkeypatch.setattr(local, "BUSY_SECONDS", 0.2)
    monkeypatch.setattr(retry, "QUIET_SECONDS", 0)
    fail_at_first(monkeypatch, os, "replace", errno.EACCES, times=1000)
    with pytest.raises(RunError, match=r"cannot write to .*: Permission denied"):
        local.LocalFolder(str(tmp_path)).move("staging/new", "shards/block")
    assert caplog.messages == [f"Cannot write to {tmp_path} (Permission denied); retrying for up to 0.2 s."]
    assert contents(tmp_path) == before


def test_a_denial_is_not_retried_but_on_windows(tmp_path, monkeypatch):
    plant(tmp_path, "block")
    fail_at_first(monkeypatch, local, "open", errno.EACCES, times=1)
    with pytest.raises(RunError, match="Permission denied"):
        local.LocalFolder(str(tmp_path)).read("block")


def test_a_block_that_is_replaced_while_its_footer_is_read(tmp_path, monkeypatch):
    count(6, method="quarters", out=tmp_path)
    store = open_run(str(tmp_path))
    file, read = tmp_path / store.file_of(0), store.folder.read
    full = file.read_bytes()
    store.drop_units(0, {1, 2, 3})

    def read_and_replace(name, last=None):
        content = read(name, last)
        file.write_bytes(full)
        return content

    monkeypatch.setattr(store.folder, "read", read_and_replace)
    assert blockfile.read_footer(store.folder, store.file_of(0)).units == [0, 1, 2, 3]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
@pytest.mark.parametrize("command", [("analyse", "--with", "mates"), ("mates",)], ids=lambda command: command[0])
def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch, command):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open("/dev/full", "r+b"))  # noqa: SIM115
    done = cli_here(*command, ROOT / "tests/released/inputs/pair.txt", "--out", tmp_path / "run", status=1)
    assert done.stderr.splitlines()[-1] == (
        f"cannot write to the temporary folder {tmp_path}: No space left on device; set TMPDIR to another folder"
    )
    assert not (tmp_path / "run").exists()
