"""A run requires its own TLS certificate. These tests reach only the sockets of runs that they start."""

import logging
import os
import re
import shlex
import signal
import socket
import ssl
import stat
import subprocess
import tempfile
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import dask.config
import psutil
import pytest

from magicseeds.pipeline import InputError, RunError, count, job_script
from magicseeds.pipeline.engine.cluster import connect
from magicseeds.pipeline.engine.security import Credentials
from magicseeds.pipeline.options import Settings

from support import program, published, slow_case, start, wait_until
from support.batch import write_config
from support.services import free_port

BATCH = {"kind": "slurm", "cores": 1, "memory": "1GB", "walltime": "00:10:00"}
ROLES = ("client", "scheduler", "worker")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def in_slurm(slurm, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", slurm["SLURM_CONF"])


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user's tls")
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([program("openssl"), *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    files = {f"tls_{role}_{part}": path for role in ROLES for part, path in (("cert", certificate), ("key", key))}
    return files | {"tls_ca_file": certificate}


def in_dasks_settings(files):
    names = {field: field.removeprefix("tls_").replace("ca_file", "ca-file").replace("_", ".") for field in files}
    return dask.config.set({f"distributed.comm.tls.{names[field]}": value for field, value in files.items()})


def key_folders():
    return list(Path().rglob(".magicseeds-keys-*"))


def listening(*pids):
    sockets = [each for pid in set(pids) for each in psutil.Process(pid).net_connections()]
    return {tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}


def first_reply(address, context=None, request=b""):
    """A Dask server sends a handshake to a client that it accepts, and disconnects the others."""
    with ExitStack() as stack:
        link = stack.enter_context(socket.create_connection(address, timeout=60))
        try:
            link = stack.enter_context(context.wrap_socket(link)) if context else link
            link.sendall(request)
            return link.recv(100)
        except (ConnectionError, ssl.SSLError):
            return b""


def tls_context(trusted, certificate=None):
    context = ssl.create_default_context(cafile=trusted.tls_ca_file)
    context.check_hostname = False
    if certificate:
        context.load_cert_chain(certificate.tls_client_cert, certificate.tls_client_key)
    return context


def check_that_only_the_run_gets_in(table, workers, sockets):
    before = listening(os.getpid())
    with connect(Settings(config=table)) as run, Credentials(None, ".").on_disk() as another_run:
        run.client.wait_for_workers(workers, timeout=120)
        pids = [*run.client.run(os.getpid).values(), *run.client.run(os.getpid, nanny=sockets > workers + 1).values()]
        addresses, own = listening(os.getpid(), *pids) - before, run.client.security
        assert [host for host, _ in addresses] == ["127.0.0.1"] * sockets
        for address in addresses:
            assert first_reply(address, tls_context(own, own))
            assert not first_reply(address, tls_context(own, another_run))
            assert not first_reply(address, tls_context(own))
            assert not first_reply(address, request=b"GET /health HTTP/1.0\r\n\r\n")
        folder = Path(own.tls_worker_key).parent
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert [stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()] == [0o600] * 2
        assert not any("-----" in " ".join(psutil.Process(pid).cmdline()) for pid in pids)
        assert run.client.submit(sum, [1, 2]).result() == 3
    assert not key_folders()


@pytest.mark.parametrize(("table", "workers", "sockets"), [(None, 1, 2), slow_case({"processes": 2}, 2, 5)])
def test_a_local_run_admits_only_itself(table, workers, sockets, caplog):
    caplog.set_level(logging.INFO, "magicseeds")
    check_that_only_the_run_gets_in(table, workers, sockets)
    assert "Dashboard" not in caplog.text


@pytest.mark.parametrize("keys", [{}, {"interface": "lo"}])
def test_a_slurm_run_admits_only_itself(in_slurm, keys):
    check_that_only_the_run_gets_in(BATCH | keys, workers=1, sockets=3)


def test_a_table_that_asks_for_plain_tcp_still_gets_tls(in_slurm):
    port = free_port()
    options = {"protocol": "tcp://", "port": port, "contact_address": f"tcp://127.0.0.1:{port}", "dashboard": True}
    keys = {"protocol": "tcp", "scheduler_options": options, "worker_extra_args": "--protocol tcp --dashboard"}
    check_that_only_the_run_gets_in(BATCH | keys, workers=1, sockets=3)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"protocol": "ws://"}, "protocol in .* must be tls"),
        ({"scheduler_options": {"protocol": ["tls", "tcp"]}}, "protocol in .* must be tls"),
        ({"scheduler_options": {"jupyter": True}}, "jupyter in scheduler_options"),
        ({"worker_extra_args": "--worker-class=distributed.Worker"}, "HTTP port"),
    ],
)
def test_a_table_that_would_open_the_run_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        job_script(BATCH | keys)


@pytest.mark.parametrize("is_batch", [False, True])
def test_the_dashboard_is_served_on_loopback_when_asked_for(is_batch, in_slurm, caplog):
    port = free_port()
    options = {"host": "127.0.0.2", "dashboard_address": f":{port}"}
    table = BATCH | {"job_script_prologue": "exec sleep 600", "scheduler_options": options}
    with connect(Settings(config=table if is_batch else None, dashboard=True)):
        [shown] = map(int, re.findall(r"Dashboard: http://127\.0\.0\.1:(\d+)/status", caplog.text))
        assert shown == port or not is_batch
        assert [host for host, number in listening(os.getpid()) if number == shown] == ["127.0.0.1"]
        with closing(HTTPConnection("127.0.0.1", shown)) as browser:
            browser.request("GET", "/status")
            assert browser.getresponse().status == 200


def test_the_job_script_is_the_one_submitted_and_writes_no_keys(in_slurm, tmp_path):
    table = BATCH | {"job_name": "true-script", "job_script_prologue": "exec sleep 600"}
    shown = job_script(table)
    assert not list(tmp_path.iterdir())
    with connect(Settings(config=table)):
        job = subprocess.check_output(["squeue", "-ho", "%i", "--name=true-script"], text=True).strip()
        submitted = subprocess.check_output(["scontrol", "write", "batch_script", job, "-"], text=True)
    assert re.fullmatch(re.sub("SCHEDULER:PORT|NAME|RUN", r"[\\w.:-]+", re.escape(shown.strip())), submitted.strip())
    assert f"--tls-key {tmp_path}/magicseeds-logs/.magicseeds-keys-RUN/" in shown


def test_keys_are_removed_after_an_error_but_other_files_stay(in_slurm):
    with pytest.raises(InputError, match="refused the job"):
        count(6, config=BATCH | {"queue": "absent"})
    assert not key_folders()
    with pytest.raises(ZeroDivisionError), connect(Settings()):
        [folder] = key_folders()
        (folder / "notes.txt").touch()
        raise ZeroDivisionError
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_keys_are_removed_after_an_interrupt(slurm, tmp_path, number):
    write_config(tmp_path, job_script_prologue="exec sleep 600")
    process = start("count", 6, "--config", "slurm.toml", env=slurm)
    wait_until(lambda: list(tmp_path.glob("magicseeds-logs/*.err")))
    assert key_folders()
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=100)[1]
    assert not key_folders()


def test_a_folder_that_cannot_take_the_keys_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(RunError, match=r"cannot write the run's keys in .*absent"), connect(Settings()):
        pass


def test_the_users_table_is_used(user_files):
    table = {"security": user_files}
    with connect(Settings(config=table)) as run:
        address = run.client.scheduler.address
        assert not key_folders()
        assert count(6, scheduler=address, config=table).normalized == published("normalized", 6)
        with pytest.raises(InputError, match="needs tls_ca_file and tls_client_cert"):
            count(6, scheduler=address)
    assert all(map(os.path.exists, user_files.values()))


def test_dasks_tls_settings_are_used(user_files, scheduler):
    with in_dasks_settings(user_files), connect(Settings()) as run:
        assert run.client.security.tls_scheduler_key == user_files["tls_scheduler_key"]
        for address in (run.client.scheduler.address, scheduler):  # the second is plain TCP
            assert count(6, scheduler=address).normalized == published("normalized", 6)
        assert f"--tls-key {shlex.quote(user_files['tls_worker_key'])}" in job_script(BATCH)
    with pytest.raises(InputError, match="encryption required"):
        count(6, scheduler=scheduler, config={"security": user_files})


def test_keys_that_dasks_settings_hold_as_text_stay_out_of_the_script(user_files):
    texts = {field: Path(path).read_text() for field, path in user_files.items()}
    with in_dasks_settings(texts), connect(Settings()) as run:
        assert Path(run.client.security.tls_worker_key).read_text() == texts["tls_worker_key"]
        assert "-----" not in job_script(BATCH)


def test_files_for_a_client_alone_start_no_cluster(user_files):
    files = {field: user_files[field] for field in ("tls_ca_file", "tls_client_cert", "tls_client_key")}
    with pytest.raises(InputError, match="also needs tls_scheduler_cert, tls_worker_cert"):
        count(6, config={"security": files})
    with in_dasks_settings(files), connect(Settings()) as run:  # they are for another cluster
        assert Path(run.client.security.tls_ca_file).parent.samefile(*key_folders())


def test_bad_tls_files_are_named(user_files):
    with pytest.raises(InputError, match="cannot use the TLS files of the worker"):
        count(6, config={"security": user_files | {"tls_worker_key": __file__}})
    with (
        in_dasks_settings(user_files | {"tls_ca_file": "absent.pem"}),
        pytest.raises(InputError, match="tls_ca_file in Dask's settings must name a file"),
    ):
        count(6, config={"kind": "local"})
