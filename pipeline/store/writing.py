"""The one way to write in a run's folder: stage a whole file, then move it into place."""

from ..errors import RunError
from . import layout
from .folder import Folder


def exists(folder: Folder, name: str) -> bool:
    return folder.read(name, last=1) is not None


def put(folder: Folder, name: str, content: bytes) -> None:
    staged = layout.staged_file(name)
    folder.write(staged, content)
    move_into_place(folder, staged, name)


def move_into_place(folder: Folder, staged: str, name: str) -> None:
    try:
        folder.move(staged, name)
    except RunError:  # another writer of the same file may have finished it, and tidied ours away
        if exists(folder, staged) or not exists(folder, name):
            raise


def set_aside(folder: Folder, name: str) -> None:
    """Moves a bad file of ours to where nothing reads it. Nothing is deleted."""
    try:
        folder.move(name, layout.set_aside_file(name))
    except RunError:  # another part may have found the same damage
        if exists(folder, name):
            raise
