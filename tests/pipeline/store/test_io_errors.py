"""Errors of a local file system: which are retried, and how the others are reported."""

import errno
import os
import shutil
import tempfile
from pathlib import Path
from threading import current_thread, main_thread

import pytest

from magicseeds.pipeline import RunError, count, status, verify
from magicseeds.pipeline.store import blockfile, folder as local
from magicseeds.pipeline.store.opening import open_run

from support import ROOT, cli_here, without_privileges
from support.files import contents, write_user_files


@pytest.mark.parametrize("name", ["shards", "shards/00000001.parquet", "manifest.json", "."])
def test_an_unreadable_file_or_folder_is_an_error(name):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        run = Path(folder, "run")
        assert verify(count(5, out=run)).ok
        (run / name).chmod(0)
        for command in (status, verify, lambda run: count(5, out=run)):
            with without_privileges(), pytest.raises(RunError, match="Permission denied"):
                command(run)


def test_a_table_on_an_unmounted_disk_is_an_error(tmp_path):
    count(5, out=tmp_path)
    shutil.rmtree(tmp_path / "shards")
    (tmp_path / "shards").symlink_to(tmp_path / "unmounted")
    with pytest.raises(RunError, match="cannot list shards/"):
        status(tmp_path)


def fail_at_first(monkeypatch, owner, name, code, times):
    """Makes a file operation fail the first `times` calls with an errno. Returns the list of pending failures."""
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
def test_a_locked_or_stale_file_is_retried(tmp_path, monkeypatch, owner, call, code, on_windows):
    write_user_files(tmp_path, "shards/block", "staging/new", "staging/old")
    folder = local.LocalFolder(str(tmp_path))
    monkeypatch.setattr(local, "_ON_WINDOWS", on_windows)
    failures = fail_at_first(monkeypatch, owner, call, code, times=2)
    assert folder.sizes("shards").keys() == {"block"}
    assert folder.read("shards/block", last=5) == b"block"
    folder.move("staging/new", "shards/block")
    folder.remove("staging/old")
    assert not failures
    assert contents(tmp_path) == {tmp_path / "shards" / "block": b"my own staging/new"}


def test_a_file_that_stays_locked_gives_a_warning_and_then_an_error(tmp_path, monkeypatch, caplog):
    before = write_user_files(tmp_path, "shards/block", "staging/new")
    monkeypatch.setattr(local, "_ON_WINDOWS", True)
    monkeypatch.setattr(local, "BUSY_SECONDS", 0.2)
    monkeypatch.setattr(local, "QUIET_SECONDS", 0)
    fail_at_first(monkeypatch, os, "replace", errno.EACCES, times=1000)
    with pytest.raises(RunError, match=r"cannot write to .*: Permission denied"):
        local.LocalFolder(str(tmp_path)).move("staging/new", "shards/block")
    assert caplog.messages == [f"Cannot write to {tmp_path} (Permission denied); retrying for up to 0.2 s."]
    assert contents(tmp_path) == before


def test_permission_errors_are_retried_only_on_windows(tmp_path, monkeypatch):
    write_user_files(tmp_path, "block")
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
