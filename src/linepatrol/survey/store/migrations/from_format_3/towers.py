"""What people had said of photos and towers. The log is said again, line by line."""

import json
from collections import defaultdict

from linepatrol.survey.store.migrations.from_format_3.findings import told
from linepatrol.survey.store.migrations.from_format_3.tables import (
    NO_ONE,
    Row,
    Tables,
    grouped,
    ref_of,
)
from linepatrol.survey.towers.register import title


def take_towers(tables: Tables) -> int:
    """Gives how many sign-offs lapse."""
    of_photos, of_towers = (grouped(tables.log[None], key) for key in ("photo_id", "tower_id"))
    photos, visitors, counted = defaultdict(list), defaultdict(list), defaultdict(list)
    for key, photo in tables.photos.items():
        _take_photo(tables, photo, lines := of_photos[key])
        photos[tables.structure(photo["tower_id"])].append(photo["digest"])
        homes = {photo["tower_id"], *(line["before"].get("tower_id") for line in lines)}
        for first in set(map(tables.structure, homes)):
            visitors[first].append((photo, lines))
    for row in (row for row in tables.old["carried_towers"] if "said" in row):
        counted[tables.structure(row["tower_id"])].append(row)
    circuits, lapsed = grouped(tables.old["towers"], "structure"), 0
    for tower in circuits[None]:
        rows, lines = [tower, *circuits.get(key := tower["id"], ())], of_towers[tower["id"]]
        tower |= {
            n: next(filter(None, (row[n] for row in rows)), None) for n in ("counted", "signed")
        }
        seen = [row["said"] for row in counted[key]]
        about: Row = {"tower": ref_of(tower), "seen": seen}
        about |= {"photos": photos[key]} if tower["source"] == "cluster" else {}
        carried = max((row["counted"] for row in counted[key]), default=None)
        for line in _ending_in(lines, "counted", tower["counted"], carried):
            seen.append(tables.say("count", {"count": line["after"]["counted"]}, line, **about))
        lapsed += _take_sign_offs(tables, rows, lines, visitors[key])
    return lapsed


def _take_photo(tables: Tables, photo: Row, lines: list[Row]) -> None:
    seen: list[str] = []
    about: Row = {"photos": [photo["digest"]], "seen": seen}
    is_moved = photo["placed_by"] == "person"
    for line in lines:
        if marks := {
            k: value for k, value in line["after"].items() if k in ("checked", "judgeable")
        }:
            seen.append(tables.say("mark", marks | told(line), line, **about))
    for line in _ending_in(lines, "tower_id", photo["tower_id"], None) if is_moved else lines:
        tower = tables.towers.get(line["after"].get("tower_id"))
        if tower and is_moved:
            seen.append(tables.say("move", {"moved": True}, line, tower=ref_of(tower), **about))
        elif "tower_id" in line["after"]:
            name = title(tower["line"], tower["name"]) if tower else "no tower"
            tables.say("remark", told(line, f"moved to {name}"), line, photos=about["photos"])


def _take_sign_offs(
    tables: Tables, rows: list[Row], lines: list[Row], visitors: list[tuple[Row, list[Row]]]
) -> bool:
    """Format 3 kept only counts. They say which photos were seen, if the log accounts for all.

    `visitors` are the photos that have been at the tower, each with its lines. Gives whether the
    sign-off that stands can't be tied to them.
    """
    tower, seen, digests = rows[0], list[str](), []
    listed = [row["expected"] or 0 for row in rows]
    expected = sum(listed) if all(listed) else max(sum(listed), tables.usual or 0)
    signings = _ending_in(lines, "signed", json.loads(tower["signed"] or "null"), None)
    for line in signings:
        said = line["after"]["signed"]
        # An undo brings back an earlier one.
        given = [
            one for one in signings if one["after"]["signed"] == said and one["id"] <= line["id"]
        ]
        first = next((one for one in reversed(given) if one["action"] == "sign off"), None)
        then = [_before(*visitor, first) for visitor in visitors] if said and first else []
        then = [photo for photo in then if tables.structure(photo["tower_id"]) == tower["id"]]
        is_tied = said and (said["photos"], said["unknowns"]) == (len(then), 0)
        digests = [photo["digest"] for photo in then if is_tied]
        unfit = [photo["digest"] for photo in then if photo["judgeable"] == 0]
        count = _before(tower, lines, first or line)["counted"] or expected
        values = {"signed": bool(said), "unfit": unfit, "unknowns": [], "expected": count}
        about: Row = {"tower": ref_of(tower), "photos": digests, "seen": seen}
        seen.append(tables.say("sign off", values, line | (said or {}), **about))
    return bool(tower["signed"] and not digests)


def _before(row: Row, lines: list[Row], moment: Row) -> Row:
    """As it was when that line was written."""
    for line in (line for line in reversed(lines) if line["id"] > moment["id"]):
        row = row | line["before"]
    return row


def _ending_in(lines: list[Row], name: str, now: object, at_first: object) -> list[Row]:
    """The lines that set a value, and one more if a new list has changed it without a line."""
    own = [line for line in lines if name in line["after"]]
    if (own[-1]["after"][name] if own else at_first) != now:
        own.append((own[-1] if own else NO_ONE | {"id": 0}) | {"action": "", "after": {name: now}})
    return own
