"""The box around a Label Studio brush mask: RGBA bytes, run-length coded bit by bit."""

from collections.abc import Iterator, Sequence

from linepatrol.core.boxes import Box


def brush_box(rle: Sequence[int], width: int, height: int) -> Box | None:
    """None if nothing is painted. Raises `ValueError` unless it is a mask of this size."""
    left, top, right, bottom = width, height, 0, 0
    for start, end in _runs(rle, 4 * width * height):
        # Every fourth value is a pixel's alpha.
        if (first := start // 4) <= (last := end // 4 - 1):
            (y1, x1), (y2, x2) = divmod(first, width), divmod(last, width)
            x1, x2 = (x1, x2) if y1 == y2 else (0, width - 1)
            left, right = min(left, x1), max(right, x2 + 1)
            top, bottom = min(top, y1), y2 + 1
    return (left, top, right, bottom) if right else None


def _runs(rle: Sequence[int], size: int) -> Iterator[tuple[int, int]]:
    """The stretches that are not zero."""
    bits, at = "".join(f"{byte:08b}" for byte in bytes(rle)), 0

    def take(count: int) -> int:
        nonlocal at
        at += count
        return int(bits[at - count : at], 2)

    if take(32) != size:
        raise ValueError("it is not of the photo's size")
    word, lengths, done = take(5) + 1, [take(4) + 1 for _ in range(4)], 0
    while done < size:
        is_repeat = take(1)
        end = done + 1 + take(lengths[take(2)])
        for start, stop in [(done, end)] if is_repeat else ((i, i + 1) for i in range(done, end)):
            if take(word):
                yield start, stop
        done = end
