"""What earlier surveys had handed on, as their photos, spots and statements."""

import json
from collections import defaultdict
from itertools import count
from typing import Any

from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.statements import PLACE
from linepatrol.survey.store.migrations.from_format_3.observations import as_strings
from linepatrol.survey.store.migrations.from_format_3.tables import (
    LONG_AGO,
    NO_ONE,
    Row,
    Tables,
    grouped,
    handed_on,
    ref_of,
    shows,
)

STRING = "string"
_UNLOCATED = dict.fromkeys(("discs", "latitude", "longitude", "height", "bearing", "reach"))


class Carrier:
    """Each old row gains what was `said` for it, and a defect its `tower_id` and its `heir`."""

    def __init__(self, tables: Tables) -> None:
        self.tables, self.defects = tables, tables.old["carried_defects"]
        self.towers = {row["key"]: row for row in tables.old["carried_towers"]}
        here = {(tower["line"], tower["name"]): tower for tower in tables.towers.values()}
        for row in self.towers.values():
            same = here.get((row["at_line"], row["at_name"]), row)
            row |= {"tower_id": same.get("id"), "ref": ref_of(same) if row["name"] else None}
        for row in self.defects:
            row["facts"] = json.loads(row["facts"])
        repaired = (row["defect"] for row in tables.old["repairs"])
        self.numbers = count(max([10**6, *repaired, *(row["id"] for row in self.defects)]) + 1)
        self.run, self.batches = self._run(), self._batches()

    def take(self) -> None:
        tables = self.tables
        for row in (row for row in self.towers.values() if row["counted"] and row["ref"]):
            about: Row = {"tower": row["ref"], "flight": self._flight("earlier")}
            row["said"] = tables.say("count", {"count": row["counted"]}, NO_ONE, **about)
        for rows in grouped(self.defects, "string").values():
            first = min((row["key"] for row in rows), key=_number)
            for row in rows:
                self._defect(row, first)
            tables.link(False, rows)
        for row in (row for row in tables.old["carried_strings"] if any(map(row.get, PLACE))):
            flight, key = self._flight("earlier"), key_of(row["batch"], row["id"])
            spot = self._hidden(key, row["tower"], flight, [row["batch"], row["id"]])
            place = {part: row[part] for part in PLACE if row[part]}
            tables.say("string", place, NO_ONE, [spot], flight=flight)

    def _run(self) -> str:
        """Its card has the defects of a string that the survey's own models don't know."""
        parts = {STRING, *(row["label"] for row in self.defects if row["facts"]["is_on_disc"])}
        for run in self.tables.old["runs"]:
            parts -= json.loads(run["card"])["classes"].keys() - {STRING}
        classes = {label: {"role": "defect", "part_of": STRING} for label in sorted(parts)}
        card = json.dumps({"name": "carried", "classes": classes, "limits": []})
        if self.defects or self.tables.old["carried_strings"]:
            self.tables.new["runs"].append({"model": key_of(card), "card": card, "started": ""})
        return key_of(card)

    def _batches(self) -> dict[str, str]:
        """Gives their new names. They are only part of the earlier survey's, which may follow."""
        batches, names = defaultdict[str, dict[int, Row]](dict), {}
        for row in self.tables.old["carried_strings"]:
            batches[row["batch"]][row["id"]] = _UNLOCATED | row | {"counted": True}
        for row in self.defects:
            if on := row["facts"]["located"]:
                unknown = _UNLOCATED | {"id": on["string"], "counted": False}
                string = batches[on["batch"]].setdefault(on["string"], unknown)
                string |= {"discs": row["discs"], "height": on["height"], "bearing": on["bearing"]}
        for old, strings in batches.items():
            names[old] = batch = key_of(as_strings(old, rows := list(strings.values())))
            stored = json.dumps(as_strings(batch, rows))
            self.tables.new["batches"].append({"batch": batch, "strings": stored})
        return names

    def _flight(self, name: str) -> str:
        """Its key sorts after the real flight's: this survey's people have seen only this one."""
        flight = {"key": f"~{name}", "name": name, "profile": self.tables.rules}
        self.tables.new["flights"].append(flight)
        return flight["key"]

    def _photo(self, spot: int, tower: str, photo: Row, boxes: list[Any], on: list[Any]) -> None:
        """`on` is empty, or has the spot's batch, its string, and its place along that."""
        (key, digest, *_), new = self.tables.evidence[spot], self.tables.new
        ref, batch = self.towers[tower]["ref"], self.batches[on[0]] if on else None
        new["photos"].append(
            {"digest": digest, "width": 0, "height": 0, "run": self.run, "looked_at": ""}
            | {"place": ref and json.dumps(ref), "batch": batch}
            | photo
        )
        new["looks"].append({"photo": digest, "run": self.run, "boxes": json.dumps(boxes)})
        if on:
            body = json.dumps([{}, [], {key: [f"{batch}/{on[1]}", *on[2:]]}])
            new["placings"].append({"photo": digest, "batch": batch, "body": body})

    def _hidden(self, digest: str, tower: str, flight: str, on: list[Any]) -> Row:
        """A spot that is never shown. It keeps a string's name, or a number."""
        key, number = key_of(digest), next(self.numbers)
        self.tables.add_spot(number, key, digest, (STRING, [0, 0, 1, 1]), observed=LONG_AGO)
        self._photo(number, tower, {"flight": flight, "day": LONG_AGO[:10], "path": b""}, [], on)
        return {"id": number}

    def _defect(self, row: Row, order: str) -> None:
        """`order` is the key of its order's first defect."""
        tables, facts, flight = self.tables, row["facts"], self._flight(row["survey"])
        digest, box, _, latitude, longitude = facts["sighting"]
        key, photo = handed_on(digest, form := (row["label"], box))
        if key in tables.keys:
            key, photo = handed_on(digest, form, row["key"])
        score, former = facts["score"], _number(row["key"])
        tables.add_spot(row["id"], key, photo, form, observed=LONG_AGO, numbered=former)
        boxes = [] if score is None else [[row["label"], score, box, *[None] * 5, key]]
        boxes += [[STRING, 1, box, None, row["discs"], None, None, True]] if row["discs"] else []
        on = facts["located"]
        self._photo(
            *(row["id"], row["tower"]),
            {"flight": flight, "day": row["first_seen"], "taken": facts["taken"]}
            | {"path": row["photo"], "latitude": latitude, "longitude": longitude},
            boxes,
            [on["batch"], on["string"], row["disc"], on["along"]] if on else [],
        )
        values = {"status": "confirmed", "severity": row["severity"], "note": facts["note"]}
        values |= {name: str(row[name]) for name in PLACE + ("disc",) * (not on) if row[name]}
        # One that nothing has rated is left to the catalogue, as it is in its own survey.
        if facts.get("suggested") or row["severity"] not in ("", "unrated"):
            values |= {"suggested": facts.get("suggested", ""), "due": row["due"]}
        values |= {"damage": facts["rated_damage"]} if facts.get("rated_damage") else {}
        # Its note has taken in those of its own survey, so it comes just after them.
        second = facts["decided_at"] or f"{row['first_seen']}T00:00:00"
        by = {"who": facts["decided_by"] or NO_ONE["who"], "at": f"{second[:19]}.999999+00:00"}
        row["said"] = [tables.say("decide", values, by, [row], flight=flight)]
        if day := facts.get("repaired_on"):
            repair = {"repaired": day, "repair_note": facts["repair_note"]}
            row["said"] += [tables.say("repair", repair, NO_ONE, [row], flight=flight)]
        # Its own survey's workbooks name it by these numbers, and by that defect's photo.
        tables.link(True, [row, named := self._hidden(f"{order} {key}", row["tower"], flight, [])])
        for number in {former, _number(order)}:
            tables.say("name", {"name": str(number)}, NO_ONE, [named], flight="")
        spot = tables.spots.get(row["spot_id"])
        row |= {"tower_id": self.towers[row["tower"]]["tower_id"], "heir": None}
        if spot and shows(spot) and spot["status"] != "rejected":
            row["heir"] = spot["finding"]
            tables.link(True, [row, spot])


def _number(key: str) -> int:
    """A carried defect's key is a photo's digest, and the number that it had."""
    return int(key.split()[-1])
