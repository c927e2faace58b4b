"""What a JPEG's segments tell: whether it is whole, and whether it holds temperatures."""

import re
from collections.abc import Iterator

_BASELINE, _HUFFMAN_TABLES, _START_OF_SCAN = 0xC0, 0xC4, 0xDA
_APP1, _APP3, _APP4 = 0xE1, 0xE3, 0xE4
_END_OF_IMAGE = b"\xff\xd9"
_HOLE = bytes(2048)
_PADDING = 64


def is_whole(content: bytes) -> bool:
    """Whether the first top-level scan has its end marker and no hole of zeros.

    Decoders fill in a half-copied file without complaint.
    """
    segments = list(_segments(content))
    if not segments or segments[-1][0] != _START_OF_SCAN:
        return False
    start = segments[-1][1]
    # Searching from the back is far quicker, and most files have no zeros to look into.
    if (last := content.rfind(_END_OF_IMAGE, start)) < 0:
        return False
    if (hole := content.find(_HOLE, start, last)) < 0:
        return True
    return content.find(_END_OF_IMAGE, start, hole) >= 0 or _zeros_can_be_flat(content, segments)


def has_temperatures(content: bytes) -> bool:
    """Whether the file carries DJI's or FLIR's raw temperatures."""
    if not content.startswith(b"\xff\xd8"):
        return False
    segments = list(_segments(content))
    tags = [content[start:end] for marker, start, end in segments if marker == _APP1]
    if any(tag.startswith(b"FLIR\0") for tag in tags):
        return True
    # Two bytes for each pixel of a 640x512 sensor.
    sizes = [sum(end - start for m, start, end in segments if m == app) for app in (_APP3, _APP4)]
    return 2 * 640 * 512 in sizes and any(b"DJI" in tag for tag in tags)


def _segments(content: bytes) -> Iterator[tuple[int, int, int]]:
    """Each marker and its payload's start and end, up to the first scan.

    Payloads are stepped over, since an embedded thumbnail has its own markers.
    """
    at = 2
    while 0 <= (at := content.find(b"\xff", at)) < len(content) - 3:
        marker = content[at + 1]
        if marker in (0x00, 0xFF):  # padding between segments
            at += 1
            continue
        end = at + 2 + int.from_bytes(content[at + 2 : at + 4], "big")
        yield marker, at + 4, end
        if marker == _START_OF_SCAN:
            return
        at = end


def _zeros_can_be_flat(content: bytes, segments: list[tuple[int, int, int]]) -> bool:
    """A blank sky is a run of zeros in a progressive file, or if code 0 means "end of block"."""
    if all(marker != _BASELINE for marker, _, _ in segments):
        return True
    for marker, at, end in segments:
        while marker == _HUFFMAN_TABLES and at + 17 < end:
            if content[at] == 0x10:  # brightness, AC
                return content[at + 17] == 0
            at += 17 + sum(content[at + 1 : at + 17])
    return False


def is_corrupt(content: bytes, complaint: str) -> bool:
    """Whether libjpeg's complaint is of lost picture data. Some writers only pad the picture."""
    if spare := re.search(r"(\d+) extraneous bytes", complaint):
        return int(spare[1]) > _PADDING and bytes(_PADDING) + _END_OF_IMAGE not in content
    return "Corrupt JPEG data" in complaint
