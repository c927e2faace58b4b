"""People's decisions: as statements where their evidence is known, and all as history."""

import json
from collections import defaultdict
from typing import Any

import numpy as np

from linepatrol.core.boxes import iou
from linepatrol.survey.record.history import describe
from linepatrol.survey.store.migrations.from_format_3.tables import (
    PLACE,
    Row,
    Tables,
    box_of,
    grouped,
    ref_of,
)

UNKNOWN = "unknown"
_WHOLE = {"join": "joined findings", "split": "split it", "draw": "drew it"}
_NOT_LOOKED_AT = ("matched", "move", "assign", "undo")
INHERITED = "rejected only through another photo, so it is to review again"


def take_decisions(tables: Tables) -> int:
    """Gives how many findings are to review again."""
    log = [
        row | {name: json.loads(row[name]) for name in ("before", "after")}
        for row in tables.old["decisions"]
    ]
    tables.old["decisions"][:] = log
    lines, spots = grouped(log, "spot_id"), tables.old["spots"]
    reopened = sum(_take_finding(tables, own, lines) for own in grouped(spots, "finding").values())
    for own in grouped(spots, "string").values():
        tables.link(False, [spot["id"] for spot in own])
    _keep_apart(tables)
    of_photos = grouped(lines[None], "photo_id")
    for key, photo in tables.photos.items():
        signature, digests = _last(of_photos[key], tables), [photo["digest"]]
        marks = {"checked": True} if photo["checked"] else {}
        if marks := marks | (
            {} if photo["judgeable"] is None else {"judgeable": bool(photo["judgeable"])}
        ):
            tables.say("mark", marks, *signature, photos=digests)
        if photo["placed_by"] == "person" and (tower := tables.towers.get(photo["tower_id"])):
            tables.say("move", {"moved": True}, *signature, tower=ref_of(tower), photos=digests)
    _take_history(tables, log)
    return reopened


def take_repairs(tables: Tables, before: dict[int, list[str]]) -> None:
    """`before` are the ids of the statements that came with each carried defect."""
    for defect, rows in grouped(tables.old["repairs"], "defect").items():
        seen = list(before.get(defect, ()))
        for row in rows if defect in tables.evidence else ():
            values = {"repaired": row["repaired_on"], "repair_note": row["note"]}
            seen = [*seen, tables.say("repair", values, row["who"], row["at"], [defect], seen=seen)]


def take_towers(tables: Tables, earlier: dict[tuple[str, str], tuple[str, int]]) -> int:
    """`earlier` are carried counts, as (statement, count). Gives how many sign-offs lapse."""
    log, lapsed = [row for row in tables.old["decisions"] if not row["spot_id"]], 0
    at, of_towers = defaultdict(list), grouped(log, "tower_id")
    for photo in (photo for photo in tables.photos.values() if photo["tower_id"] in tables.towers):
        at[tables.towers[photo["tower_id"]]["structure"] or photo["tower_id"]].append(photo)
    of_photos = grouped(log, "photo_id")
    for key, tower in ((k, t) for k, t in tables.towers.items() if not t["structure"]):
        digests, ref = sorted(photo["digest"] for photo in at[key]), ref_of(tower)
        counts = [row for row in of_towers[key] if "counted" in row["after"]]
        carried, count = earlier.get((tower["line"], tower["name"]), ("", None))
        if counts or tower["counted"] != count:
            follows = digests if tower["source"] == "cluster" else []
            values, signature = {"count": tower["counted"]}, _last(counts, tables)
            tables.say("count", values, *signature, photos=follows, seen=[carried], tower=ref)
        if not (signed := json.loads(tower["signed"] or "null")):
            continue
        # Format 3 kept only counts. They name its photos if nothing has been done to those since.
        signings = [row for row in of_towers[key] if row["after"].get("signed")]
        since = [*counts, *(row for photo in at[key] for row in of_photos[photo["id"]])]
        changes = {"counted", "tower_id", "judgeable"}
        is_tied = bool(signings) and not signed["unknowns"] and signed["photos"] == len(digests)
        is_tied &= not any(
            row["id"] > signings[-1]["id"] and row["after"].keys() & changes
            for row in since
            if signings
        )
        unfit = [photo["digest"] for photo in at[key] if photo["judgeable"] == 0]
        despite = {
            "signed": True,
            "unfit": unfit,
            "unknowns": [],
            "expected": _expected(tables, key),
        }
        _, when = _last(signings, tables)
        tables.say("sign off", despite, signed["who"], when, photos=digests * is_tied, tower=ref)
        lapsed += not is_tied
    return lapsed


def take_names(tables: Tables, former: dict[int, int]) -> None:
    """Each order keeps its number. A carried defect also answers to its `former` one."""
    shown = {s["id"]: s for s in tables.old["spots"] if _shows(s) and s["status"] != "rejected"}
    orders, heirs = defaultdict(list), defaultdict(list)
    homes = {(tower["line"], tower["name"]): key for key, tower in tables.towers.items()}
    homes_before = {
        row["key"]: homes.get((row["at_line"], row["at_name"]))
        for row in tables.old["carried_towers"]
    }
    for row in tables.old["carried_defects"]:
        if row["spot_id"] in shown:
            heirs[row["spot_id"]].append(row["id"])
        else:
            orders[_string(row, homes_before[row["tower"]], -row["string"])].append(
                (row["id"], 0, row["id"])
            )
    for key, spot in shown.items():
        string = _string(spot, tables.photos[spot["photo_id"]]["tower_id"], spot["string"])
        orders[string].append((spot["finding"], 1 + (spot["status"] != "confirmed"), key))
        orders[string] += [(spot["finding"], 0, carried) for carried in heirs[key]]
    for members in orders.values():
        holder = min(members, key=lambda member: member[1:])[2]
        tables.say("name", {"name": str(min(members)[0])}, "", tables.began, [holder])
    for defect, number in former.items():
        tables.say("name", {"name": str(number)}, "", f"{tables.began[:19]}.999999+00:00", [defect])


def _take_finding(tables: Tables, spots: list[Row], lines: dict[Any, list[Row]]) -> bool:
    """Gives whether some of its sightings were rejected unseen."""
    shown, ids = list(filter(_shows, spots)), [spot["id"] for spot in spots]
    decided = [spot for spot in spots if spot["decided_by"]]
    joins = [row for spot in shown for row in lines[spot["id"]] if row["action"] == "join"]
    origins = {
        row["spot_id"]: row["before"]["finding"] for row in joins if "finding" in row["before"]
    }
    parts = grouped(
        [{"id": key, "from": origins.get(key, min(ids))} for key in ids], "from"
    ).values()
    for part in parts:
        tables.link(True, [member["id"] for member in part])
    place = {part: spots[0][part] for part in PLACE if spots[0][part]}
    if place:
        tables.say("string", place, *_last([], tables), ids)
    if not decided:
        return False
    lead = max(decided, key=lambda spot: spot["decided_at"])
    signature = lead["decided_by"], lead["decided_at"]
    if len(parts) > 1:
        keys = [[tables.evidence[member["id"]][0] for member in part] for part in parts]
        tables.say("same", {"parts": keys}, *signature, [spot["id"] for spot in shown])

    def is_covered(spot: Row) -> bool:
        own = (row for row in lines[spot["id"]] if row["action"] not in _NOT_LOOKED_AT)
        return spot["status"] != "rejected" or any(
            r["after"].get("status") == "rejected" for r in own
        )

    values = {
        name: lead[name] for name in ("status", "severity", "note", "label", "disc") if lead[name]
    }
    if covered := [spot["id"] for spot in shown if is_covered(spot)]:
        seen = [key for spot in ids for key in tables.overruled[spot]]
        tables.say("decide", values, *signature, covered, seen=seen)
    if unseen := [spot["id"] for spot in shown if not is_covered(spot)]:
        tables.say("remark", {"remark": INHERITED}, *signature, unseen)
    return bool(unseen)


def _keep_apart(tables: Tables) -> None:
    """What a person split, and boxes that lie on each other and were two findings."""
    spots = tables.old["spots"]
    in_photo, on_string, at = (
        grouped(spots, "photo_id"),
        grouped(spots, "string"),
        defaultdict(list),
    )
    for spot in spots:
        at[tables.photos[spot["photo_id"]]["tower_id"] or -spot["photo_id"]].append(spot)
    for there in at.values():
        for spot in (spot for spot in there if spot["decided_by"]):
            others = (
                there
                if spot["apart"]
                else [
                    other
                    for other in in_photo[spot["photo_id"]]
                    if other is not spot and other["label"] == spot["label"] and _shows(other)
                    if iou(np.array([box_of(spot)]), np.array([box_of(other)]))[0, 0] >= 0.5
                ]
            )
            keys = [tables.evidence[o["id"]][0] for o in others if o["finding"] != spot["finding"]]
            is_alone = spot["apart"] and len(on_string[spot["string"]]) == 1
            if keys or is_alone:
                values = {"from": keys} | ({"apart": True} if is_alone else {})
                tables.say(
                    "different", values, spot["decided_by"], spot["decided_at"], [spot["id"]]
                )


def _take_history(tables: Tables, log: list[Row]) -> None:
    last = {spot["id"]: (spot["decided_by"], spot["decided_at"]) for spot in tables.old["spots"]}
    for row in log:
        changed = {k: value for k, value in row["after"].items() if row["before"].get(k) != value}
        words = _WHOLE.get(row["action"]) or describe(changed)
        words = f"undid a decision: now {words}" if words and row["action"] == "undo" else words
        signature = row["who"], row["at"]
        if not words or not row["photo_id"] or last.get(row["spot_id"]) == signature:
            continue
        if row["spot_id"]:
            tables.say("remark", {"remark": words}, *signature, [row["spot_id"]])
        else:
            photos = [tables.photos[row["photo_id"]]["digest"]]
            tables.say("remark", {"remark": words}, *signature, photos=photos)


def _expected(tables: Tables, first: int) -> int | None:
    """At least the count that format 3 would give the structure."""
    rows = [tables.towers[first], *tables.circuits[first]]
    usual = tables.settings.get("strings") or tables.settings.get("profile", {}).get("strings")
    return (
        max(rows[0]["counted"] or 0, sum(row["expected"] or 0 for row in rows), usual or 0) or None
    )


def _string(row: Row, tower: int | None, number: int) -> tuple[object, ...]:
    name = [row[part].casefold() for part in PLACE]
    return (tower, *name) if tower and all(name) else (tower, number)


def _shows(spot: Row) -> bool:
    return bool(spot["standing"] or spot["decided_by"])


def _last(lines: list[Row], tables: Tables) -> tuple[str, str]:
    return (lines[-1]["who"], lines[-1]["at"]) if lines else (UNKNOWN, tables.began)
