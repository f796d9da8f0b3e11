"""A run's folder in an S3 bucket. Credentials come from the usual AWS places, and never pass through this code."""

import os
import re
from collections.abc import Callable
from functools import cache
from urllib.parse import parse_qsl

from pyarrow import fs

from ..errors import InputError, RunError, cause_of
from . import layout
from .folder import Value, retry

OUTAGE_SECONDS = 120  # how long to retry a server that is throttling us, or that has gone down
ASSUMED_FREE_BYTES = 100 * 10**12  # a bucket has no size limit, but a larger dataset is surely a mistake
_THROTTLED = re.compile(r"SLOW_DOWN|THROTTLING|UNAVAILABLE|HTTP status (429|503)")
# A server that goes down drops the requests in flight with status 499, and may forget the uploads that it had begun.
_OUTAGE = re.compile(
    r"NETWORK_CONNECTION|REQUEST_TIMEOUT|INTERNAL_FAILURE|HTTP status (5|499)|XMinio|curl|NO_SUCH_UPLOAD|InvalidPart"
)
_ACTUAL_REGION = re.compile(r"(?:the bucket is located in|region is wrong; expecting) '([\w-]+)'")
_DENIED = "ACCESS_DENIED"
_URL_OPTIONS = ("endpoint_override", "region", "scheme")


def _is_throttled(error: OSError) -> bool:
    return bool(_THROTTLED.search(str(error)))


def _is_transient(error: OSError) -> bool:
    return _is_throttled(error) or bool(_OUTAGE.search(str(error)))


@cache
def _filesystem(bucket: str, options: tuple[tuple[str, str], ...]) -> fs.S3FileSystem:
    chosen = dict(options)
    if "region" not in chosen:  # without one, the client would query other hosts for it
        chosen["region"] = "us-east-1" if "endpoint_override" in chosen else fs.resolve_s3_region(bucket)
    return fs.S3FileSystem(**chosen, connect_timeout=5, request_timeout=60)


class S3Folder:
    readers = 16

    def __init__(self, url: str) -> None:
        path, _, query = url.removeprefix("s3://").partition("?")
        options = dict(parse_qsl(query))
        if "@" in url or options.keys() - set(_URL_OPTIONS):
            raise InputError(
                f"an s3:// URL takes only a bucket, a folder and {', '.join(_URL_OPTIONS)}; "
                "put credentials in the environment or an AWS profile"
            )
        self._root = path.strip("/")
        self._bucket, self.location = self._root.partition("/")[0], f"s3://{self._root}"
        if not self._bucket:
            raise InputError("the s3:// URL names no bucket")
        environment = {
            "endpoint_override": os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"),
            "region": os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"),
        }
        self._options = tuple(({key: value for key, value in environment.items() if value} | options).items())
        try:  # a server that has never answered is more likely a wrong address than an outage
            retry(self._open, _is_throttled, OUTAGE_SECONDS, f"open {self.location}")
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(f"cannot use {self.location}: {cause_of(error)}") from None

    def _open(self) -> None:
        """Checks access. It lists only the run's own prefix if it can, since a bucket policy may allow no more."""
        folder = fs.FileSelector(self._root, allow_not_found=True)
        try:
            entries = self._s3.get_file_info(folder)
        except OSError as error:
            if not (region := _ACTUAL_REGION.search(str(error))):
                raise
            self._options = tuple((dict(self._options) | {"region": region[1]}).items())
            entries = self._s3.get_file_info(folder)
        if not entries and self._bucket_is_missing():
            raise InputError(f"there is no bucket {self._bucket}")

    def _bucket_is_missing(self) -> bool:
        try:
            return bool(self._s3.get_file_info(self._bucket).type == fs.FileType.NotFound)
        except OSError as error:
            if _DENIED not in str(error):
                raise
            return False

    @property
    def _s3(self) -> fs.S3FileSystem:
        return _filesystem(self._bucket, self._options)

    def _retrying(self, action: str, attempt: Callable[[], Value]) -> Value:
        try:
            return retry(attempt, _is_transient, OUTAGE_SECONDS, f"{action} {self.location}")
        except OSError as error:
            raise RunError(f"cannot {action} {self.location}: {cause_of(error)}") from error

    def _is_missing(self, name: str, error: OSError) -> bool:
        """S3 reports a missing key as "access denied" to a user who may list only a prefix."""
        subfolder, _, base_name = name.rpartition("/")
        return isinstance(error, FileNotFoundError) or (
            _DENIED in str(error) and base_name not in self.sizes(subfolder)
        )

    def sizes(self, subfolder: str) -> dict[str, int]:
        selector = fs.FileSelector(f"{self._root}/{subfolder}".rstrip("/"), allow_not_found=True)
        entries = self._retrying("list", lambda: self._s3.get_file_info(selector))
        files = (entry for entry in entries if entry.is_file)
        return {entry.base_name: entry.size for entry in files if not layout.is_system_file(entry.base_name)}

    def is_file(self, name: str) -> bool:
        return self.read(name, last=1) is not None

    def read(self, name: str, last: int | None = None) -> bytes | None:
        def attempt() -> bytes | None:
            try:
                with self._s3.open_input_file(f"{self._root}/{name}") as file:
                    if last is not None:
                        file.seek(max(0, file.size() - last))
                    return file.read()
            except OSError as error:
                if self._is_missing(name, error):
                    return None
                raise

        content = self._retrying(f"read {name} in", attempt)
        if content and last is None and name.endswith(".parquet") and not content.endswith(b"PAR1"):
            return self._retrying(f"read {name} in", attempt)  # it may have grown since its size was read
        return content

    def write(self, name: str, content: bytes) -> None:
        def attempt() -> None:
            with self._s3.open_output_stream(f"{self._root}/{name}", compression=None) as file:
                file.write(content)

        self._retrying("write to", attempt)

    def move(self, source: str, target: str) -> None:
        """Copies and then deletes. Both steps are idempotent, so they are safe to retry."""
        self._retrying("write to", lambda: self._s3.copy_file(f"{self._root}/{source}", f"{self._root}/{target}"))
        self.remove(source)

    def remove(self, name: str) -> None:
        def attempt() -> None:
            try:
                self._s3.delete_file(f"{self._root}/{name}")
            except OSError as error:
                if not self._is_missing(name, error):
                    raise

        self._retrying("write to", attempt)

    def free_bytes(self) -> int:
        return ASSUMED_FREE_BYTES
