"""A photo's copy with its findings drawn on, and its position and time kept."""

import io
import json
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from linepatrol.pages.render import FOUND
from linepatrol.photos.photo import Photo
from linepatrol.photos.tags import as_exif, as_xmp
from linepatrol.survey.exports.fonts import FONTS, fonts, missing_letters, printable
from linepatrol.survey.record.findings import Finding, Sighting
from linepatrol.survey.record.statements import CONFIRMED
from linepatrol.survey.store import marked

log = logging.getLogger(__name__)
Marks = list[tuple[Finding, Sighting]]
# Pillow draws with one font, and on Windows neither joins Arabic nor writes from the right.
_CAPTIONS = f"""
#let given = json(bytes(sys.inputs.given))
#set page(width: auto, height: auto, margin: (x: 3pt, y: 2pt), fill: black)
#set text(10pt, rgb("{FOUND}"), font: given.fonts, top-edge: "ascender", bottom-edge: "descender")
#for caption in given.captions {{ page(caption) }}
""".encode()


def write_annotated(photo: Photo, marks: Marks, path: Path) -> None:
    image, width = Image.fromarray(photo.view()), max(2, max(photo.size) // 700)
    draw = ImageDraw.Draw(image)
    captions = _lettered([_caption(finding) for finding, _ in marks], 8 * width)
    for (_, seen), caption in zip(marks, captions, strict=True):
        x1, y1, _, y2 = seen.box
        left = max(0, min(x1 - width, image.width - caption.width))
        top = y1 - 2 * width - caption.height
        image.paste(caption, (round(left), round(top if top >= 0 else y2 + 2 * width)))
    for _, seen in marks:
        x1, y1, x2, y2 = seen.box
        draw.rectangle((x1 - width, y1 - width, x2 + width, y2 + width), outline=FOUND, width=width)
    path.parent.mkdir(exist_ok=True)
    tags = photo.tags
    image.save(path, quality=92, comment=marked.COMMENT, exif=as_exif(tags), xmp=as_xmp(tags))


def check_captions(findings: Iterable[Finding]) -> None:
    if missing := missing_letters(
        "".join({finding.label + finding.rating for finding in findings})
    ):
        log.warning(
            f"No font on this computer has the letters {missing}, so the annotated photos show"
            " boxes for them. Install one that does, such as Noto Sans."
        )


def _caption(finding: Finding) -> str:
    if finding.repaired_on:
        standing = "repaired"
    elif finding.status != CONFIRMED:
        standing = finding.status
    else:
        standing = finding.rating_in_words
    return f"{finding.id} {finding.label}, {standing}"


def _lettered(captions: Sequence[str], pixels: int) -> list[Image.Image]:
    """Each as a picture, with letters so many `pixels` high."""
    import typst

    given = json.dumps({"fonts": FONTS, "captions": list(map(printable, captions))})
    pages = typst.compile(
        _CAPTIONS, format="png", ppi=7.2 * pixels, font_paths=fonts(), sys_inputs={"given": given}
    )
    return [Image.open(io.BytesIO(png)) for png in (pages if isinstance(pages, list) else [pages])]
