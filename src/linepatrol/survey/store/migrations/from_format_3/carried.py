"""What earlier surveys had handed on, as their photos, spots and statements."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from linepatrol.survey.record.observations import key_of
from linepatrol.survey.store.migrations.from_format_3.tables import (
    PLACE,
    Row,
    Tables,
    grouped,
    ref_of,
)

RUN, STRING = "carried", "string"
BEFORE = "2000-01-01T00:00:00+00:00"


@dataclass
class Carried:
    """By a defect's number: the ids of its `repairs`, and its order's `former` number.

    `counts` are by the line and name that a tower has here.
    """

    repairs: dict[int, list[str]] = field(default_factory=dict)
    former: dict[int, int] = field(default_factory=dict)
    counts: dict[tuple[str, str], tuple[str, int]] = field(default_factory=dict)


class Carrier:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.carried = tables, Carried()
        self.own = {photo["digest"] for photo in tables.photos.values()}
        self.photos: dict[str, Row] = {}
        self.boxes: dict[str, list[list[Any]]] = defaultdict(list)
        self.placed: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        self.strings: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        self.parts, self.flights = {STRING}, dict[str, str]()
        here = {(tower["line"], tower["name"]): tower for tower in tables.towers.values()}
        self.refs = {
            row["key"]: ref_of(here.get((row["at_line"], row["at_name"]), row))
            if row["name"]
            else None
            for row in tables.old["carried_towers"]
        }

    def take(self) -> Carried:
        old, new = self.tables.old, self.tables.new
        for row in (row for row in old["carried_towers"] if row["counted"] and row["name"]):
            about: Row = {
                "tower": (ref := self.refs[row["key"]]),
                "flight": self._flight("earlier"),
            }
            key = self.tables.say("count", {"count": row["counted"]}, "", BEFORE, **about)
            self.carried.counts[tuple(ref[:2])] = key, row["counted"]  # type: ignore[index]
        free = max(
            [
                10**6,
                *(row["id"] for row in old["carried_defects"]),
                *(r["defect"] for r in old["repairs"]),
            ]
        )
        for number, row in enumerate(old["carried_strings"], free + 1):
            self._string(row, number)
        for row in old["carried_defects"]:
            self._defect(row)
        for rows in grouped(old["carried_defects"], "string").values():
            self.tables.link(False, [row["id"] for row in rows])
            first = min(rows, key=lambda row: int(row["key"].split()[-1]))
            self.carried.former[first["id"]] = int(first["key"].split()[-1])
        profile = self.tables.settings.get("profile", {})
        rules = json.dumps(
            {name: profile[name] for name in ("severities", "rules") if name in profile}
        )
        new["flights"] += [
            {"key": k, "name": name, "profile": rules} for k, name in self.flights.items()
        ]
        if self.photos:
            classes = {label: {"role": "defect", "part_of": STRING} for label in sorted(self.parts)}
            card = json.dumps({"name": RUN, "classes": classes, "limits": []})
            new["runs"].append({"model": RUN, "card": card, "started": BEFORE})
        new["batches"] += [
            {"batch": b, "strings": json.dumps([*s.values()])} for b, s in self.strings.items()
        ]
        for digest, photo in self.photos.items():
            new["photos"].append(photo)
            boxes, placing = (
                json.dumps(self.boxes[digest]),
                json.dumps([{}, [], self.placed[digest]]),
            )
            new["looks"].append({"photo": digest, "run": RUN, "boxes": boxes})
            if photo.get("batch"):
                new["placings"].append({"photo": digest, "batch": photo["batch"], "body": placing})
        return self.carried

    def _flight(self, name: str) -> str:
        self.flights[key := key_of("carried from", name)] = name
        return key

    def _photo(self, digest: str, tower: str, **values: object) -> Row:
        place = self.refs[tower] and json.dumps(self.refs[tower])
        photo = {
            "digest": digest,
            "width": 0,
            "height": 0,
            "run": RUN,
            "looked_at": "",
            "place": place,
        }
        return {} if digest in self.own else self.photos.setdefault(digest, photo | values)

    def _string(self, row: Row, number: int) -> None:
        """A string's name is kept on a spot that is never shown."""
        key, batch = f"{row['batch']}/{row['id']}", row["batch"]
        where = row["latitude"], row["longitude"], row["height"], None, json.loads(row["reach"])
        self.strings[batch][key] = [key, batch, True, None, *where]
        if place := {part: row[part] for part in PLACE if row[part]}:
            digest, flight = key_of(key), self._flight("earlier")
            self._photo(digest, row["tower"], flight=flight, day=BEFORE[:10], batch=batch, path=b"")
            form = {"label": STRING, "box": [0, 0, 1, 1]}
            self.placed[digest][self.tables.add_spot(number, digest, form, form, BEFORE)] = [key]
            self.tables.say("string", place, "", BEFORE, [number], flight=flight)

    def _defect(self, row: Row) -> None:
        facts, number, flight = json.loads(row["facts"]), row["id"], self._flight(row["survey"])
        digest, box, score, latitude, longitude = facts["sighting"]
        taken = facts["taken"] and facts["taken"].replace("T", " ")
        about = {"flight": flight, "day": row["first_seen"], "taken": taken, "path": row["photo"]}
        photo = self._photo(digest, row["tower"], latitude=latitude, longitude=longitude, **about)
        form = {"label": row["label"], "box": box}
        key = self.tables.add_spot(number, digest, form, form, BEFORE)
        if score is not None:
            self.boxes[digest].append([row["label"], score, box, *[None] * 5, key])
        if facts["is_on_disc"]:
            self.parts.add(row["label"])
            self.boxes[digest].append([STRING, 1, box, None, row["discs"], None, None, True])
        if (on := facts["located"]) and photo.setdefault("batch", on["batch"]) == on["batch"]:
            name = f"{on['batch']}/{on['string']}"
            string = self.strings[on["batch"]].setdefault(
                name, [name, on["batch"], False, *[None] * 6]
            )
            string[3], string[6:8] = row["discs"], (on["height"], on["bearing"])
            self.placed[digest][key] = [name, row["disc"], on["along"]]
        values = {"status": "confirmed", "severity": row["severity"], "note": facts["note"]}
        values |= {name: str(row[name]) for name in ("disc", *PLACE) if row[name]}
        values |= {"suggested": facts.get("suggested", ""), "due": row["due"]}
        values |= {"damage": facts["rated_damage"]} if facts.get("rated_damage") else {}
        signature = facts["decided_by"] or "", facts["decided_at"] or BEFORE
        said = self.tables.say("decide", values, *signature, [number], flight=flight)
        if day := facts.get("repaired_on"):
            repair = {"repaired": day, "repair_note": facts["repair_note"]}
            self.carried.repairs[number] = [
                self.tables.say("repair", repair, *signature, [number], flight=flight)
            ]
        if row["spot_id"] in self.tables.evidence:
            self.tables.link(True, [number, row["spot_id"]])
            self.tables.overruled[row["spot_id"]].append(said)
