"""What people had decided of findings and work orders, and the numbers that those had."""

from collections import defaultdict
from datetime import datetime

from linepatrol.survey.record.history import describe
from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.statements import PLACE
from linepatrol.survey.store.migrations.from_format_3.tables import (
    LONG_AGO,
    NO_ONE,
    Row,
    Tables,
    grouped,
    picked,
    shows,
)

_WHOLE = {"join": "joined findings", "split": "split it", "draw": "drew it", "box": "moved the box"}
_WHOLE |= {"matched": "matched it with more photos", "move": "moved one of its photos"}
_SILENT = {"remark": ""}
"""For the statements that hold where the log has ended, since its lines are told already."""
INHERITED = "rejected only through another photo, so it is to review again"


def take_findings(tables: Tables) -> int:
    """Gives how many are to review again."""
    spots, heirs = tables.old["spots"], grouped(tables.old["carried_defects"], "heir")
    findings = grouped(spots, "finding")
    for own in grouped(spots, "string").values():
        tables.link(False, own)
    for kin, own in grouped(spots, "parted").items():
        homes = {tables.structure(tables.photos[spot["photo_id"]]["tower_id"]) for spot in own}
        if kin and len(homes) == len(grouped(own, "finding")):  # one again, if moved together
            tables.link(True, own)
    _take_splits(tables, findings)
    _take_repairs(tables)
    _take_numbers(tables, findings, heirs)
    return sum(_take_finding(tables, own, heirs[number]) for number, own in findings.items())


def told(line: Row, words: str = "") -> Row:
    """A line of the log, as the remark that keeps it in the history."""
    changed = {k: value for k, value in line["after"].items() if line["before"][k] != value}
    words = words or _WHOLE.get(line["action"]) or describe(changed)
    return {
        "remark": f"undid a decision: now {words}" if words and line["action"] == "undo" else words
    }


def _take_finding(tables: Tables, spots: list[Row], earlier: list[Row]) -> bool:
    """Gives whether some of its sightings were rejected unseen."""
    shown = list(filter(shows, spots))
    lines = sorted((line for s in spots for line in tables.log[s["id"]]), key=lambda one: one["id"])
    tables.link(True, spots)
    lead = max(shown or spots, key=lambda spot: spot["decided_at"] or "")
    if place := {part: lead[part] for part in PLACE if lead[part]}:
        tables.say("string", place | _SILENT, NO_ONE, spots)
    for line in lines:
        tables.say("remark", told(line), line, [{"id": line["spot_id"]}])
    if not lead["decided_by"]:
        return False
    joins = [line for line in lines if line["action"] == "join" and "finding" in line["before"]]
    origins = {line["spot_id"]: line["before"]["finding"] for line in joins}
    parts = defaultdict(list)
    for spot in shown:
        parts[origins.get(spot["id"], spot["finding"])].append(tables.evidence[spot["id"]][0])
    by = _signature(lead, lines[-1])
    if len(parts) > 1:
        join = min(joins[-1], by, key=lambda one: one["at"])
        tables.say("same", {"parts": list(parts.values())}, join, shown)

    values = {name: lead[name] for name in ("status", "severity", "note", "disc") if lead[name]}
    if any(spot["first_label"] != lead["label"] for spot in shown):
        values["label"] = lead["label"]
    unseen = [spot for spot in shown if _is_inherited(spot, tables.log[spot["id"]])]
    if covered := [spot for spot in shown if spot not in unseen]:
        # It is named after its log's last line, so it overrules a copy's whose log ends sooner.
        *seen, key = (key_of(picked(line, "id", "at", "who", "after")) for line in lines)
        seen += [row["said"][0] for row in earlier]
        tables.say("decide", values | _SILENT, by, covered, id=key, seen=seen)
    if unseen:
        del values["status"]
        tables.say("remark", {"remark": INHERITED} | values, by, unseen)
    return bool(unseen)


def _is_inherited(spot: Row, lines: list[Row]) -> bool:
    """Whether it was rejected only by being put with a rejected finding."""
    is_seen = False
    for line in (line for line in lines if line["after"].get("status") == "rejected"):
        if line["action"] in ("matched", "move"):
            is_seen &= line["before"]["status"] == "rejected"
        elif line["action"] != "undo":
            is_seen = True
    return spot["status"] == "rejected" and not is_seen


def _take_splits(tables: Tables, findings: dict[int, list[Row]]) -> None:
    splits = [line for line in tables.old["decisions"] if line["action"] == "split"]
    steps, on_string = grouped(splits, "step"), grouped(tables.old["spots"], "string")
    for line in (line for line in splits if "decided_by" in line["after"]):
        spot, values = tables.spots[line["spot_id"]], Row()
        rest = [tables.spots[other["spot_id"]] for other in steps[line["step"]]]
        rest += findings.get(line["before"].get("finding"), [])
        keys = {tables.evidence[one["id"]][0] for one in rest if one["finding"] != spot["finding"]}
        is_alone = all(one["finding"] == spot["finding"] for one in on_string[spot["string"]])
        # It may have been joined to another since, but has not gone back to its string.
        if line["before"].get("string", spot["string"]) != spot["string"]:
            values = {"apart": True} if is_alone or not spot["apart"] else {}
        if spot["decided_by"] and (values or (spot["apart"] and keys)):
            by = min(line, _signature(spot, line), key=lambda one: one["at"])
            tables.say("different", values | {"from": sorted(keys)}, by, [spot])


def _signature(spot: Row, line: Row) -> Row:
    """The line's step orders those of one second."""
    return {"who": spot["decided_by"], "at": spot["decided_at"][:19] + line["at"][19:]}


def _take_repairs(tables: Tables) -> None:
    said = defaultdict(list, {row["id"]: row["said"][1:] for row in tables.old["carried_defects"]})
    for row in (row for row in tables.old["repairs"] if row["defect"] in tables.evidence):
        values, seen = (
            {"repaired": row["repaired_on"], "repair_note": row["note"]},
            said[row["defect"]],
        )
        seen.append(tables.say("repair", values, row, [{"id": row["defect"]}], seen=seen))


def _take_numbers(
    tables: Tables, findings: dict[int, list[Row]], heirs: dict[int | None, list[Row]]
) -> None:
    """An order keeps its number as its name, and also answers to those of its defects.

    Each defect claims that name, so if the order comes apart, its number leads to all the parts.
    """

    def order(row: Row, tower: int | None, string: int) -> tuple[object, ...]:
        name = [row[part].casefold() for part in PLACE]
        return (tower, *name) if tower and all(name) else (tower, string)

    orders, marked = defaultdict(list), grouped(tables.old["repairs"], "defect")
    for row in heirs[None]:
        if row["id"] in marked or not row["facts"].get("repaired_on"):
            orders[order(row, row["tower_id"], -row["string"])].append(row)
    for number, spots in findings.items():
        if (spot := next(filter(shows, spots), None)) and spot["status"] != "rejected":
            tower = tables.photos[spot["photo_id"]]["tower_id"]
            orders[order(spot, tower, spot["string"])] += [spot, *heirs[number]]
    # Of two orders with one number, the first to be given it keeps it. That must be the later
    # survey's, so the later a survey began, the longer ago its names are given.
    times = [row["facts"]["decided_at"] or LONG_AGO for row in tables.old["carried_defects"]]
    began = tables.old["runs"][0]["started"] if tables.old["runs"] else max([LONG_AGO, *times])
    then = (long_ago := datetime.fromisoformat(LONG_AGO)) - (
        datetime.fromisoformat(began) - long_ago
    )
    # As the survey's own, they would give way to any name that is carried in.
    by, flight = NO_ONE | {"at": then.isoformat()}, f"{tables.identity} numbers"
    for rows in orders.values():
        numbers = [int(row.get("finding") or row["id"]) for row in rows]
        tables.say("name", {"name": str(name := min(numbers))}, by, rows, flight=flight)
        for number, row in zip(numbers, rows, strict=True):
            if number != name:
                tables.say("name", {"name": str(number)}, NO_ONE, [row], flight="")
