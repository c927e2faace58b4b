"""The names in a survey's folder."""

import re
from collections.abc import Collection

SURVEY_FILE = "survey.sqlite"
PREVIEWS, FRAMES, DROPPED, REPORT = "previews", "frames", "dropped", "report.html"
LONGEST = 60
UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*#%\ud800-\udfff]')
_DEVICE = re.compile(r"(?i)^(CON|PRN|AUX|NUL|COM\d|LPT\d)(?=\.|$)")


def survey_pictures(files: Collection[str]) -> Collection[str]:
    """Beside these `files`, the subfolders that hold a survey's own pictures and no photos."""
    return (PREVIEWS, FRAMES) if SURVEY_FILE in files else ()


def file_name(text: str, longest: int = LONGEST) -> str:
    """Safe on Windows too.

    >>> file_name("L1 / ../T<7>"), file_name("con"), file_name(".."), file_name("_README.txt")
    ('L1 _ .._T_7', 'con_', 'unnamed', 'README.txt')
    """
    # Linux counts a name's bytes, and takes 255.
    name = UNSAFE.sub("_", text)[:longest].encode()[:220].decode(errors="ignore")
    return _DEVICE.sub(r"\1_", name.strip(" ._") or "unnamed")
