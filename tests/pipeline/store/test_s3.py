"""Runs stored on a real S3 server."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import botocore.session
import pytest

from magicseeds.pipeline import InputError, RunError, count, report, status, verify
from magicseeds.pipeline.store import folder as retry, s3
from magicseeds.pipeline.store.s3 import S3Folder

from support import ON_DASK, cli, cli_json, long_case, refusal, start, wait_until
from support.services import S3Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"), region="eu-west-1")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def client(service, server):
    return botocore.session.Session().create_client(
        service, server.region, endpoint_url=f"http://127.0.0.1:{server.port}"
    )


def done(url):
    try:
        return status(url).fraction_done
    except InputError:
        return 0


@pytest.mark.parametrize(
    "command",
    [
        ("count", 8),
        long_case(("enumerate", 8, "--limit", 2_500_000)),
        long_case(("sweep", "--orders", "9-12", "--family", "general")),
    ],
    ids=lambda command: command[0],
)
def test_killed_resumed_and_with_the_server_restarted(server, tmp_path, small_blocks, command):
    url = f"s3://runs/{command[0]}"
    first = start(*command, "--out", url, "--workers", 1, *ON_DASK, constants=small_blocks)
    wait_until(lambda: done(url), pause=0.1)
    first.kill()
    first.communicate()
    before = done(url)
    assert before < 1
    second = start(*command, "--out", url, "--workers", 1, "--json", "--dashboard", constants=small_blocks)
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


def test_requests_that_a_restart_interrupts_are_retried(server):
    folder, finished, rounds = S3Folder("s3://runs/busy"), Event(), [0] * 8

    def keep_storing(writer):
        while not finished.is_set():
            content = f"round {rounds[writer]}".encode()
            folder.write(f"{writer}/staged", content)
            folder.move(f"{writer}/staged", f"{writer}/kept")
            assert folder.read(f"{writer}/kept") == content
            assert folder.sizes(str(writer)) == {"kept": len(content)}
            rounds[writer] += 1

    def wait_for_another_round():
        most = max(rounds)
        wait_until(lambda: min(rounds) > most or any(writer.done() for writer in writers))

    with ThreadPoolExecutor(len(rounds)) as pool:
        writers = [pool.submit(keep_storing, writer) for writer in range(len(rounds))]
        try:
            for _ in range(2):
                wait_for_another_round()
                server.stop()
                server.start()
        finally:
            finished.set()
    for writer in writers:
        writer.result()


def test_bad_buckets_and_keys(server, monkeypatch):
    assert "bucket" in refusal("count", 5, "--out", "s3://absent/run", through=cli).lower()
    assert server.SECRET not in refusal("count", 5, "--out", f"s3://tester:{server.SECRET}@runs/run", through=cli)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    line = refusal("count", 5, "--out", "s3://runs/run", through=cli)
    assert "cannot use s3://runs/run" in line
    assert "not-the-secret" not in line


def test_the_region_of_the_environment_need_not_be_the_buckets(server, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    assert cli_json("count", 5, "--out", "s3://runs/elsewhere", through=cli)["normalized"] == "8"


def test_a_policy_that_allows_only_a_prefix(server, monkeypatch):
    listing = {"Action": "s3:ListBucket", "Condition": {"StringLike": {"s3:prefix": "team/ours/*"}}}
    objects = {"Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]}
    rules = [listing | {"Resource": "arn:aws:s3:::runs"}, objects | {"Resource": "arn:aws:s3:::runs/team/ours/*"}]
    policy = {"Version": "2012-10-17", "Statement": [rule | {"Effect": "Allow"} for rule in rules]}
    keys = client("sts", server).assume_role(
        RoleArn="arn:aws:iam::0:role/any", RoleSessionName="test", Policy=json.dumps(policy)
    )["Credentials"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys["SecretAccessKey"])
    monkeypatch.setenv("AWS_SESSION_TOKEN", keys["SessionToken"])
    assert cli_json("enumerate", 5, "--out", "s3://runs/team/ours", through=cli)["rows"] == 8
    assert cli_json("verify", "s3://runs/team/ours")["complete"]
    assert "cannot use s3://runs/team/theirs" in refusal("count", 5, "--out", "s3://runs/team/theirs", through=cli)


def test_a_damaged_manifest_and_no_block(server):
    url, bucket, manifest = "s3://runs/bare", client("s3", server), {"Bucket": "runs", "Key": "bare/manifest.json"}
    count(5, out=url, part="999/1000")
    bucket.put_object(**manifest, Body=bucket.get_object(**manifest)["Body"].read()[:-20])
    assert "verify --repair" in cli("status", url, status=1).stderr
    assert verify(url, repair=True).repaired
    assert count(5, out=url).normalized == 8


def test_system_files_in_a_bucket_are_ignored(server):
    client("s3", server).put_object(Bucket="runs", Key="synced/shards/.DS_Store", Body=b"icons")
    assert verify(count(5, out="s3://runs/synced"), repair=True).problems == []
    assert S3Folder("s3://runs/synced").read("shards/.DS_Store") == b"icons"


@contextmanager
def proxy_to(server, refusal_of):
    """Gives a run's URL behind a proxy. `refusal_of(method, status)` may answer with a status and an error code."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def raw_body(self):
            if self.headers.get("Transfer-Encoding") != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while size := int(line := self.rfile.readline(), 16):
                body += line + self.rfile.read(size + 2)
            return body + line + self.rfile.readline()

        def forward(self):
            link = HTTPConnection("127.0.0.1", server.port)
            link.request(self.command, self.path, self.raw_body(), dict(self.headers))
            answer = link.getresponse()
            status, body = answer.status, answer.read()
            headers = {name: value for name, value in answer.getheaders() if name != "Transfer-Encoding"}
            link.close()
            if refusal := refusal_of(self.command, status):
                status, headers, body = refusal[0], {}, f"<Error><Code>{refusal[1]}</Code></Error>".encode()
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield f"s3://runs/proxied?endpoint_override=http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


@pytest.fixture
def only_our_retries(monkeypatch):
    """The AWS client tries three times by itself, with pauses of seconds."""
    once = s3.fs.AwsStandardS3RetryStrategy(max_attempts=1)
    monkeypatch.setattr(s3.fs, "S3FileSystem", partial(s3.fs.S3FileSystem, retry_strategy=once))


@pytest.mark.parametrize("throttle", [(503, "SlowDown"), (429, "TooManyRequests"), (400, "Throttling")], ids=str)
def test_throttled_requests_are_retried(server, only_our_retries, throttle):
    refusals = []

    def throttled(operation, *arguments):
        refusals.append(throttle)
        result = operation(*arguments)
        assert not refusals
        return result

    def refusal_of(method, status):
        is_told = method != "HEAD" or throttle[0] != 400  # an answer to HEAD has no body, and so no error code
        return refusals.pop() if refusals and is_told else None

    with proxy_to(server, refusal_of) as url:
        folder = throttled(S3Folder, url)
        throttled(folder.write, "staging/new", b"rows")
        throttled(folder.move, "staging/new", "shards/block")
        assert throttled(folder.read, "shards/block") == b"rows"
        assert throttled(folder.sizes, "shards") == {"block": 4}
        throttled(folder.remove, "shards/block")
        assert folder.sizes("shards") == {}


def test_endless_throttling_is_announced_and_then_an_error(server, only_our_retries, monkeypatch, caplog):
    monkeypatch.setattr(s3, "OUTAGE_SECONDS", 0.2)
    monkeypatch.setattr(retry, "QUIET_SECONDS", 0)
    with (
        proxy_to(server, lambda method, status: method != "GET" and (429, "TooManyRequests")) as url,
        pytest.raises(RunError, match="cannot write to s3://runs/proxied"),
    ):
        S3Folder(url).write("staging/refused", b"rows")
    assert "retrying for up to 0.2 s" in caplog.text


def test_removing_a_key_whose_absence_is_denied(server):
    """Amazon answers 403 in place of 404 to those who may list only a prefix."""
    with proxy_to(server, lambda method, status: status == 404 and (403, "AccessDenied")) as url:
        folder = S3Folder(url)
        folder.write("staging/there", b"rows")
        assert folder.read("staging/missing") is None
        folder.remove("staging/missing")
    with (
        proxy_to(server, lambda method, status: method == "HEAD" and (403, "AccessDenied")) as url,
        pytest.raises(RunError, match="ACCESS_DENIED"),
    ):
        S3Folder(url).remove("staging/there")
