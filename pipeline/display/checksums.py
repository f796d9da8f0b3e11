"""Embeds a checksum in a file that we write for the user, which later shows that it is ours and unedited.

The checksum is the SHA-256 of the rest of the file. It is stored as a comment in the file's own format.
"""

import zlib
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple


class Checksum(NamedTuple):
    """Where and how a file format holds the checksum."""

    comment: Callable[[bytes], bytes]  # wraps some text as a comment
    before: bytes = b""  # the comment precedes the last occurrence of this; by default it ends the file
    noun: bytes = b"file"

    def _comment_for(self, content: bytes) -> bytes:
        notice = b"Written by magicseeds, which replaces this %b unless it is changed: " % self.noun
        return self.comment(notice + sha256(content).hexdigest().encode())

    def embed(self, content: bytes) -> bytes:
        place = content.rindex(self.before)
        return content[:place] + self._comment_for(content) + content[place:]

    def matches(self, content: bytes) -> bool:
        """Returns whether the content is exactly as `embed` returned it."""
        end = content.rfind(self.before)
        start = end - len(self._comment_for(b""))
        return start >= 0 and content[start:end] == self._comment_for(content[:start] + content[end:])


def _png_chunk(chunk_type: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + chunk_type + data + zlib.crc32(chunk_type + data).to_bytes(4)


XML = Checksum(lambda text: b"\n<!-- %b -->\n" % text)
HTML = XML._replace(noun=b"page")
PNG = Checksum(lambda text: _png_chunk(b"tEXt", b"Comment\0" + text), before=_png_chunk(b"IEND", b""))
JPEG = Checksum(lambda text: b"\xff\xfe" + (2 + len(text)).to_bytes(2) + text, before=b"\xff\xd9")
PDF = Checksum(lambda text: b"%% %b\n" % text, before=b"/Size")  # in the trailer, so that no offset changes
POSTSCRIPT = Checksum(lambda text: b"%% %b\n" % text, before=b"showpage")
