"""Phrases that messages, pages and reports share."""

from collections.abc import Sequence

LISTED = 10


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "photo"), counted(1200, "tower")
    ('1 photo', '1,200 towers')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(lines: Sequence[str]) -> list[str]:
    """With a last line for those that are left out.

    >>> first_few(list("abcdefghijkl"))[-2:]
    ['j', '... and 2 more.']
    """
    rest = [f"... and {len(lines) - LISTED:,} more."] if len(lines) > LISTED else []
    return [*lines[:LISTED], *rest]
