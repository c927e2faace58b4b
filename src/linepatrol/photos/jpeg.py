"""Telling a whole JPEG from a half-copied one, which decoders fill in without complaint."""

_START_OF_SCAN = 0xDA
_END_OF_IMAGE = b"\xff\xd9"


def is_whole(content: bytes) -> bool:
    """Whether an end marker follows the first top-level scan.

    The segments before it are stepped over, since an embedded thumbnail has its own markers.
    """
    at = 2
    while 0 <= (at := content.find(b"\xff", at)) < len(content) - 3:
        marker = content[at + 1]
        if marker == _START_OF_SCAN:
            return content.find(_END_OF_IMAGE, at) >= 0
        if marker in (0x00, 0xFF):  # padding between segments
            at += 1
        else:
            at += 2 + int.from_bytes(content[at + 2 : at + 4], "big")
    return False
