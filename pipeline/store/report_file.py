"""Puts a report in a run's folder. It replaces an earlier report of ours, but never a page that someone else wrote."""

import hashlib
import logging
import re
from itertools import count

from . import layout, writing
from .folder import Folder

_SEAL = b"\n<!-- Written by magicseeds, which replaces this page unless it is changed: "
_RELEASED_HEAD = re.compile(  # the reports of format 1's release have no seal
    rb'<!doctype html>\n<html lang="en">\n<head>\n(?:<(?:meta|link) .*\n){4}<title>.* \xc2\xb7 magicseeds</title>\n'
)


def _sealed(page: bytes) -> bytes:
    return page + _SEAL + hashlib.sha256(page).hexdigest().encode() + b" -->\n"


def _is_ours(content: bytes) -> bool:
    page, seal, _ = content.rpartition(_SEAL)
    return content == _sealed(page) if seal else bool(_RELEASED_HEAD.match(content))


def put_report(folder: Folder, page: str) -> str:
    """Returns the report's path."""
    for choice in count(1):
        name = layout.report_file(choice)
        present = folder.read(name)
        if present is None or _is_ours(present):
            break
        logging.getLogger("magicseeds").warning("Leaving %s alone, since it is not a report as we wrote it.", name)
    writing.put(folder, name, _sealed(page.encode(errors="replace")))
    return f"{folder.location.rstrip('/')}/{name}"
