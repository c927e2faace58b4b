"""The names in a survey's folder."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

SURVEY_FILE = "survey.sqlite"
PREVIEWS, FRAMES, DROPPED, REPORT = "previews", "frames", "dropped", "report.html"
PATCHES = "features"
LONGEST, SAMPLE = 60, 2**20
UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*#%\ud800-\udfff]')
_DEVICE = re.compile(r"(?i)^(CON|PRN|AUX|NUL|COM\d|LPT\d)(?=\.|$)")


def survey_pictures(files: Collection[str]) -> Collection[str]:
    """Beside these `files`, the subfolders that hold a survey's own pictures and no photos."""
    return (PREVIEWS, FRAMES, PATCHES) if SURVEY_FILE in files else ()


def frames_home(survey: Path, video: Path) -> Path:
    """Named by its size and pieces of it, since hashing it all would double the reading."""
    size = video.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with video.open("rb") as file:
        for part in range(17):
            file.seek(max(0, size - SAMPLE) * part // 16)
            digest.update(file.read(SAMPLE))
    return survey.resolve() / FRAMES / digest.hexdigest()[:16]


def file_name(text: str, longest: int = LONGEST) -> str:
    """Safe on Windows too.

    >>> file_name("L1 / ../T<7>"), file_name("con"), file_name(".."), file_name("_README.txt")
    ('L1 _ .._T_7', 'con_', 'unnamed', 'README.txt')
    """
    # Linux counts a name's bytes, and takes 255.
    name = UNSAFE.sub("_", text)[:longest].encode()[:220].decode(errors="ignore")
    return _DEVICE.sub(r"\1_", name.strip(" ._") or "unnamed")
