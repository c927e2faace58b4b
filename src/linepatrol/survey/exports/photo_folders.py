"""The original photos in a folder for each tower, with marked copies of those with findings."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageDraw

from linepatrol.core.errors import PhotoError
from linepatrol.core.folders import new_folder
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, tracked
from linepatrol.datasets.writing import distinct
from linepatrol.pages.render import FOUND
from linepatrol.pages.tables import encodable
from linepatrol.photos.photo import Photo
from linepatrol.survey.exports import statements
from linepatrol.survey.pipeline import marked
from linepatrol.survey.results.contents import Inspected, Survey
from linepatrol.survey.results.findings import Finding, Sighting
from linepatrol.survey.store.previews import unchanged
from linepatrol.survey.store.schema import CONFIRMED
from linepatrol.survey.store.thermal import ThermalFrame
from linepatrol.survey.towers.states import Tower

Marks = list[tuple[Finding, Sighting]]


def write_photos(survey: Survey, folder: Path, on_progress: OnProgress) -> list[str]:
    """Gives the reason for each photo or thermal frame that could not be copied."""
    marks: dict[int, Marks] = defaultdict(list)
    for finding in survey.findings:
        for seen in finding.sightings:
            marks[seen.photo_id].append((finding, seen))
    at_tower: dict[int | None, list[Inspected | ThermalFrame]] = defaultdict(list)
    everything: list[Inspected | ThermalFrame] = [*survey.outcomes, *survey.thermal]
    for one in everything:
        at_tower[one.tower_id].append(one)
    known = {tower.id: tower for tower in [*survey.towers, Tower(None)]}
    towers = [tower for tower in known.values() if at_tower[tower.id]]

    def copy(job: tuple[Inspected | ThermalFrame, Path]) -> str | None:
        one, to = job
        try:
            if isinstance(one, ThermalFrame):
                if not one.path.is_file():
                    raise PhotoError(str(one.path), "it is no longer there")
                to.parent.mkdir(exist_ok=True)
                shutil.copy2(one.path, to.with_name(to.name + one.path.suffix))
                return None
            photo = unchanged(one.path, one.digest)
            to.parent.mkdir(exist_ok=True)
            shutil.copy2(one.path, to.with_name(to.name + one.path.suffix))
            if marks[one.id]:
                (to.parent / marked.FOLDER).mkdir(exist_ok=True)
                _annotated(photo, marks[one.id]).save(
                    to.parent / marked.FOLDER / f"{to.name}.jpg", quality=92, comment=marked.COMMENT
                )
        except PhotoError as error:
            return str(error)
        return None

    with new_folder(folder) as draft:
        jobs = [
            (one, draft / home / stem)
            for tower, home in zip(
                towers, distinct(file_name(t.title) for t in towers), strict=True
            )
            for some in [at_tower[tower.id]]
            for one, stem in zip(
                some, distinct(file_name(one.path.stem) for one in some), strict=True
            )
        ]
        copies = tracked(in_parallel(copy, jobs), "copying", len(jobs), on_progress)
        faults = [fault for fault in copies if fault]
        lines = [*statements.everything(survey), *(f"Not copied: {fault}" for fault in faults)]
        (draft / marked.README).write_text(encodable("\n".join(lines) + "\n"), "utf-8")
    return faults


def file_name(text: str) -> str:
    """Safe on Windows too.

    >>> file_name("L1 / ../T<7>"), file_name("con"), file_name(".."), file_name("_README.txt")
    ('L1 _ .._T_7', 'con_', 'unnamed', 'README.txt')
    """
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", text)[:60].strip(" ._") or "unnamed"
    return re.sub(r"(?i)^(CON|PRN|AUX|NUL|COM\d|LPT\d)(?=\.|$)", r"\1_", name)


def _annotated(photo: Photo, marks: Marks) -> Image.Image:
    image, width = Image.fromarray(photo.view()), max(2, max(photo.size) // 700)
    draw = ImageDraw.Draw(image)
    for finding, seen in marks:
        x1, y1, x2, y2 = seen.box
        draw.rectangle((x1 - width, y1 - width, x2 + width, y2 + width), outline=FOUND, width=width)
        status = finding.severity if finding.status == CONFIRMED else finding.status
        words, size = f"{finding.id} {finding.label}, {status}", 8 * width
        left = max(0, min(x1, image.width - draw.textlength(words, font_size=size)))
        top = y1 - 11 * width if y1 > 11 * width else y2 + 2 * width
        draw.text(
            (left, top), words, FOUND, font_size=size, stroke_width=width // 2, stroke_fill="black"
        )
    return image
