"""The report as a PDF: summary, coverage, a page for each photographed tower, and a sign-off."""

import base64
import json
import shutil
import tempfile
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from linepatrol.core.errors import LinepatrolError
from linepatrol.pages.tables import encodable
from linepatrol.survey.exports import statements
from linepatrol.survey.exports.pictures import each_preview
from linepatrol.survey.exports.table import Which, WorkOrder, work_orders
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.towers.states import Tower

LISTED = 200
"""Of the files that were not inspected."""


def write_pdf(survey: Survey, path: Path, _: Which) -> None:
    """Every text reaches Typst as data, never as markup."""
    import matplotlib
    import typst

    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        pictured = set()
        for one, pictures in zip(
            survey.findings, each_preview(survey, survey.findings), strict=True
        ):
            for kind, picture in zip(("close", "whole"), pictures or (), strict=False):
                (home / f"{one.id}-{kind}.jpg").write_bytes(picture)
                pictured.add(one.id)
        (home / "logo.png").write_bytes(base64.b64decode(survey.profile.logo))
        text = json.dumps(_contents(survey, pictured), ensure_ascii=False)
        _check_fonts(
            text := "".join(c if encodable(c) == c else "\N{REPLACEMENT CHARACTER}" for c in text)
        )
        (home / "survey.json").write_text(text, "utf-8")
        source = home / "report.typ"
        source.write_bytes((files("linepatrol.pages") / "templates/report.typ").read_bytes())
        fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]  # it brings DejaVu Sans
        typst.compile(str(source), str(home / "report.pdf"), font_paths=fonts)
        shutil.copyfile(home / "report.pdf", path)


def _check_fonts(text: str) -> None:
    """Typst would print a box for a letter that no font has, and say nothing."""
    from matplotlib import font_manager, get_data_path

    missing = {letter for letter in text if not letter.isascii() and letter.isalnum()}
    own = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    for place in [str(own), *(font_manager.findSystemFonts() if missing else ())]:
        try:
            font = font_manager.get_font(place)
        except (OSError, RuntimeError):
            continue
        if not (missing := {one for one in missing if not font.get_char_index(ord(one))}):
            return
    raise LinepatrolError(
        f"No font on this computer has the letters {' '.join(sorted(missing)[:12])}, so the PDF"
        " would show boxes. Install one that does, such as Noto Sans, or export to .html."
    )


def _contents(survey: Survey, pictured: set[int]) -> dict[str, Any]:
    def finding(one: Finding) -> dict[str, object]:
        source = "drawn by a person" if one.score is None else f"score {one.score:.2f}"
        photos = ", ".join(f"{s.photo.parent.name}/{s.photo.name}" for s in one.sightings)
        decided = f"{one.decided_by}, {(one.decided_at or '')[:10]}" if one.decided_by else ""
        named = {key: getattr(one, key) for key in ("id", "label", "status", "severity", "note")}
        more = {
            "source": f"{source}, {one.seen}",
            "where": one.whereabouts,
            "photos": photos,
            "decided": decided,
        }
        return (
            named
            | more
            | {"action": survey.profile.action(one.severity), "pictured": one.id in pictured}
        )

    def tower(one: Tower, orders: list[WorkOrder]) -> dict[str, object]:
        keys = ("title", "state", "coverage", "remarks", "photos", "judged", "checked", "confirmed")
        place = (
            one.position_of and f"{one.latitude:.6f}, {one.longitude:.6f} (the {one.position_of}'s)"
        )
        strings = f"{one.strings or 0}" + f" of {one.expected}" * bool(one.expected)
        return {key: getattr(one, key) for key in (*keys, "unreviewed", "needs_flying")} | {
            "place": place,
            "strings": strings,
            "extra": list(one.extra.items()),
            "orders": [
                {
                    "number": o.number,
                    "place": o.findings[0].place,
                    "findings": list(map(finding, o.findings)),
                }
                for o in orders
            ],
        }

    orders = work_orders(survey)
    unread = [f"{one.photo}: {one.reason}" for one in survey.not_inspected]
    return {
        "mark": statements.MARK,
        "name": survey.name,
        "client": survey.profile.client,
        "logo": bool(survey.profile.logo),
        "date": date.today().isoformat(),
        "draft": bool(survey.unreviewed),
        "notice": survey.notice,
        "standing": statements.standing(survey),
        "gaps": statements.gaps(survey),
        "audit": str(survey.audit or ""),
        "scope": statements.scope(survey.models),
        "states": list(survey.states.items()),
        "labels": survey.labels,
        "severities": [
            (
                code,
                survey.profile.action(code),
                sum(one.severity == code for one in survey.findings),
            )
            for code in dict.fromkeys(
                [*survey.profile.codes, *(f.severity for f in survey.findings)]
            )
        ],
        "photos": f"{survey.inspected} of {survey.photos} photos inspected",
        "reviewers": sorted({one.decided_by for one in survey.findings if one.decided_by}),
        "unread": unread[:LISTED] + [f"and {len(unread) - LISTED} more"] * (len(unread) > LISTED),
        "towers": [tower(one, orders[one.id]) for one in survey.towers],
    }
