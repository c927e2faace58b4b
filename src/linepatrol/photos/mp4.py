"""The text of a subtitle track inside an MP4 or MOV file (ISO/IEC 14496-12 and -17)."""

import struct
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import BinaryIO

MAX_CUES = 500_000
"""Over two hours, at one for each of 60 frames a second."""
Span = tuple[int, int]
"""Where a box's content starts and ends in the file."""


def subtitle_cues(path: Path) -> list[tuple[float, str]]:
    """Each subtitle's start in seconds, and its text. Empty if there is no such track.

    A file too damaged for this is too damaged to play, and is reported when its frames are read.
    """
    try:
        with path.open("rb") as file:
            for track in _boxes(file, _find(file, (0, path.stat().st_size), b"moov"), b"trak"):
                media = _find(file, track, b"mdia")
                table = _find(file, _find(file, media, b"minf"), b"stbl")
                if _content(file, table, b"stsd")[12:16] in (b"tx3g", b"text"):
                    return list(islice(_cues(file, media, table), MAX_CUES))
    except (OSError, OverflowError, ValueError, ZeroDivisionError, struct.error):
        pass
    return []


def _cues(file: BinaryIO, media: Span, table: Span) -> Iterator[tuple[float, str]]:
    header = _content(file, media, b"mdhd")
    (ticks_a_second,) = struct.unpack_from(">I", header, 20 if header[:1] == b"\1" else 12)
    runs = _rows(_content(file, table, b"stts"), ">II")
    durations = chain.from_iterable(repeat(ticks, count) for count, ticks in runs)
    now = 0
    for (start, size), ticks in zip(_samples(file, table), durations, strict=False):
        file.seek(start)
        length = min(int.from_bytes(file.read(2), "big"), max(size - 2, 0))
        yield now / ticks_a_second, file.read(length).decode(errors="replace")
        now += ticks


def _samples(file: BinaryIO, table: Span) -> Iterator[tuple[int, int]]:
    """Each sample's place in the file, and its size. Samples lie end to end within a chunk."""
    listed = _content(file, table, b"stsz")
    same, count = struct.unpack_from(">II", listed, 4)
    sizes = repeat(same, count) if same else (size for (size,) in _rows(listed[4:], ">I"))
    changes = {first: count for first, count, _ in _rows(_content(file, table, b"stsc"), ">III")}
    wide = _content(file, table, b"co64")
    chunks = _rows(wide, ">Q") if wide else _rows(_content(file, table, b"stco"), ">I")
    per_chunk = 0
    for number, (start,) in enumerate(chunks, 1):
        per_chunk = changes.get(number, per_chunk)
        for size in islice(sizes, per_chunk):
            yield start, size
            start += size


def _rows(content: bytes, layout: str) -> Iterator[tuple[int, ...]]:
    """A table's entries, which follow its version and its count."""
    count = int.from_bytes(content[4:8], "big")
    return struct.iter_unpack(layout, content[8 : 8 + count * struct.calcsize(layout)])


def _content(file: BinaryIO, parent: Span, kind: bytes) -> bytes:
    start, end = _find(file, parent, kind)
    file.seek(start)
    return file.read(min(end - start, 16 * MAX_CUES))


def _find(file: BinaryIO, parent: Span, kind: bytes) -> Span:
    return next(_boxes(file, parent, kind), (0, 0))


def _boxes(file: BinaryIO, parent: Span, kind: bytes) -> Iterator[Span]:
    at, end = parent
    while at + 8 <= end:
        file.seek(at)
        size, name = struct.unpack(">I4s", file.read(8))
        if size == 1:
            (size,) = struct.unpack(">Q", file.read(8))
        if size < 8:  # the last box may leave its size open
            size = end - at
        if name == kind:
            yield file.tell(), max(file.tell(), min(at + size, end))
        at += size
