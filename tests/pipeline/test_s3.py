import json

import pytest

from magicseeds.pipeline import InputError, report, status, verify

from services import S3Server
from support import cli_json, refusal, start, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def done(url):
    try:
        return status(url).fraction_done
    except InputError:
        return 0


@pytest.mark.parametrize(
    "command",
    [("count", 8), ("enumerate", 8, "--limit", 12_000_000), ("sweep", "--orders", "9-12", "--family", "general")],
    ids=lambda command: command[0],
)
def test_killed_resumed_and_with_the_server_restarted(server, tmp_path, command):
    url = f"s3://runs/{command[0]}"
    first = start(*command, "--out", url, "--workers", 1)
    wait_until(lambda: done(url))
    first.kill()
    first.communicate()
    before = done(url)
    assert before < 1
    second = start(*command, "--out", url, "--workers", 1, "--json")
    while not second.stderr.readline().startswith("Dashboard"):
        assert second.poll() is None
    server.stop()
    server.start()
    answer, errors = second.communicate(timeout=120)
    assert second.returncode == 0, errors
    assert json.loads(answer) == cli_json(*command, "--out", tmp_path)
    assert verify(url).digest == verify(tmp_path).digest is not None
    assert report(url).path == f"{url}/report.html"
    stored = (path.read_bytes() for path in (server.folder / "data" / "runs").rglob("*") if path.is_file())
    assert not any(server.SECRET.encode() in content for content in stored)


def test_bad_buckets_and_keys(server, monkeypatch):
    assert "bucket" in refusal("count", 5, "--out", "s3://absent/run").lower()
    assert server.SECRET not in refusal("count", 5, "--out", f"s3://tester:{server.SECRET}@runs/run")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    line = refusal("count", 5, "--out", "s3://runs/run")
    assert "cannot use s3://runs/run" in line
    assert "not-the-secret" not in line
