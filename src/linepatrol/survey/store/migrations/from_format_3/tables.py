"""The old rows, and the new ones that are made of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from linepatrol.survey.record.naming import name_for
from linepatrol.survey.record.observations import key_of, spot_key

Row = dict[str, Any]
PLACE = ("circuit", "phase", "position")


def box_of(row: Row) -> list[float]:
    return [row[edge] for edge in ("x1", "y1", "x2", "y2")]


def ref_of(tower: Row) -> list[Any]:
    return [tower[name] for name in ("line", "name", "source", "latitude", "longitude")]


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


class Tables:
    """All is named by content, so copies that are migrated apart can still be merged.

    `evidence` gives each spot and carried defect, by its number, as a statement names it.
    `overruled` are the carried statements that a decision on a spot was made in sight of.
    """

    def __init__(self, old: Mapping[str, list[Row]], identity: str) -> None:
        self.old, self.identity = old, identity
        self.new: dict[str, list[Row]] = defaultdict(list)
        self.photos, self.towers = (
            {row["id"]: row for row in old[t]} for t in ("photos", "towers")
        )
        self.began = min(
            (run["started"] for run in old["runs"]), default="2000-01-01T00:00:00+00:00"
        )
        self.evidence: dict[int, list[Any]] = {}
        self.overruled: dict[int, list[str]] = defaultdict(list)
        self.settings = {row["name"]: json.loads(str(row["value"])) for row in old["settings"]}
        self.circuits = grouped(old["towers"], "structure")
        self._keys: set[str] = set()

    def add_spot(self, number: int, photo: str, first: Row, now: Row, observed: str) -> str:
        """It was `first` seen or drawn with one label and box, and may `now` have others."""
        key = spot_key(photo, first["label"], tuple(first["box"]))
        key = key_of(key, number) if key in self._keys else key
        self._keys.add(key)
        self.evidence[number] = [key, photo, now["label"], now["box"]]
        self.new["spots"].append(
            {"id": number, "key": key, "photo": photo, "label": first["label"]}
            | {"box": json.dumps(first["box"]), "observed": observed, "name": name_for(key)}
        )
        return key

    def link(self, is_defect: bool, numbers: Sequence[int]) -> None:
        """Each with each, so that they stay together if one of them goes."""
        spots = sorted(self.evidence[number] for number in numbers)
        self.new["links"] += [
            {"is_defect": is_defect, "a": a[0], "b": b[0], "photo_a": a[1], "photo_b": b[1]}
            for i, a in enumerate(spots)
            for b in spots[i + 1 : i + 20]
        ]

    def say(
        self, kind: str, values: Row, who: str, at: str, spots: Iterable[int] = (), **more: Any
    ) -> str:
        """Gives its id. `more` are the other fields of a statement."""
        body = {"kind": kind, "values": values, "who": who, "at": at, "flight": self.identity}
        body |= {"spots": [self.evidence[number] for number in spots], **more}
        body["id"] = key = key_of(json.dumps(body, sort_keys=True))
        self.new["statements"].append(
            {"id": key, "step": 1, "kind": kind, "at": at, "flight": body["flight"]}
            | {"place": json.dumps(more["tower"]) if "tower" in more else None}
            | {"name": values["name"] if kind == "name" else None, "body": json.dumps(body)}
        )
        photos = {*more.get("photos", ()), *(self.evidence[number][1] for number in spots)}
        self.new["subjects"] += [{"photo": photo, "statement": key} for photo in sorted(photos)]
        return key
