"""Keeps other users out of a cluster: every connection needs a certificate (mutual TLS), and no HTTP port is open."""

import os
import secrets
import string
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from distributed import Scheduler, Security, Worker

from .. import checks
from ..errors import InputError, RunError, cause_of

LOOPBACK = "127.0.0.1"
_ROLES = ("client", "scheduler", "worker")
_TLS_FILES = ("tls_ca_file", *(f"tls_{role}_{part}" for role in _ROLES for part in ("cert", "key")))
_REQUIRED = [field for field in _TLS_FILES if not field.endswith("_key")]  # a key may be in its certificate's file


class SchedulerWithoutHttp(Scheduler):
    """A scheduler with no HTTP server. Dask opens one even without a dashboard, and has no setting to disable it."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        pass


class WorkerWithoutHttp(Worker):
    """A worker with no HTTP server."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        pass


def read_security(table: object) -> Security | None:
    """Validates the [cluster.security] table, if there is one. Dask's settings supply the keys that it omits."""
    if table is None:
        return None
    if not isinstance(table, dict):
        raise InputError("security in [cluster] must be a table of TLS files")
    settings = dict(table)
    for key, value in table.items():
        if checks.choice("key of [cluster.security]", key, (*_TLS_FILES, "tls_ciphers")) in _TLS_FILES:
            settings[key] = _existing_file(key, checks.path_or_name(key, value))
    return Security(require_encryption=True, **settings)


def _existing_file(field: str, given: str) -> str:
    path = os.path.abspath(os.path.expanduser(given))
    if not os.path.isfile(path) or "\n" in path:
        raise InputError(f"{field} must name a file: {path!r}")
    return path


def _missing_files(security: Security) -> list[str]:
    return [field for field in _REQUIRED if not getattr(security, field)]


def _self_signed() -> Security:
    """Returns new credentials like `Security.temporary()`, but with an elliptic-curve key, which is faster than RSA."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "magicseeds")])
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),  # a node's clock may be behind ours
        not_valid_after=now + timedelta(days=3650),
    )
    pem = serialization.Encoding.PEM
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem).decode()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    texts = {field: certificate if field in _REQUIRED else secret for field in _TLS_FILES}
    return Security(require_encryption=True, tls_ciphers=None, **texts)


def _remove(path: Path) -> None:
    with suppress(OSError):  # a folder stays if it holds a file that is not ours
        path.rmdir() if path.is_dir() else path.unlink()


class Credentials:
    """The TLS files of a cluster that we start: from the user's table, or else Dask's settings, or else generated.

    `security` holds only paths, so no key can leak into a job's script. Generated keys, and any that Dask's settings
    hold as text, are written to a private `folder` under `parent`, which exists only inside `on_disk()`.
    """

    def __init__(self, from_table: Security | None, parent: str) -> None:
        # No digits, since a job's log is found by the number in its name.
        self.run_id = "".join(secrets.choice(string.ascii_lowercase) for _ in range(16))
        self.folder = Path(parent).absolute() / f".magicseeds-keys-{self.run_id}"
        self.security = copy(from_table) or Security(require_encryption=True)
        if from_table is None and _missing_files(self.security):
            self.security = _self_signed()
        self._files: dict[str, Path] = {}  # the path to write each PEM text to
        for field in _TLS_FILES:
            value = str(getattr(self.security, field) or "")
            if "\n" in value:
                path = self.folder / f"{'certificate' if field in _REQUIRED else 'key'}-{len(self._files)}.pem"
                setattr(self.security, field, str(self._files.setdefault(value, path)))
            elif value:
                setattr(self.security, field, _existing_file(f"{field} in Dask's settings", value))

    @contextmanager
    def on_disk(self) -> Iterator[Security]:
        """Writes the key files, checks that each role can load its own, and removes them on exit."""
        if missing := _missing_files(self.security):
            raise InputError(f"to start a cluster, [cluster.security] also needs {', '.join(missing)}")
        with ExitStack() as stack:
            try:
                self._write(stack)
            except OSError as error:
                raise RunError(f"cannot write the run's keys in {self.folder.parent}: {cause_of(error)}") from None
            for role in _ROLES:
                try:
                    self.security.get_listen_args(role)
                except OSError as error:
                    raise InputError(f"cannot use the TLS files of the {role}: {cause_of(error)}") from None
            yield self.security

    def _write(self, stack: ExitStack) -> None:
        if self._files:
            self.folder.mkdir(mode=0o700)
            stack.callback(_remove, self.folder)
        for text, path in self._files.items():
            stack.callback(_remove, path)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
                file.write(text)
