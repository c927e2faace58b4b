"""The old rows, and the new ones that are made of them."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from linepatrol.survey.record.naming import name_for
from linepatrol.survey.record.observations import key_of, spot_key

Row = dict[str, Any]
Form = tuple[str, list[float]]
"""A label and a box."""
LONG_AGO = "2000-01-01T00:00:00+00:00"
NO_ONE = {"who": "unknown", "at": LONG_AGO}
"""Signs what format 3 kept no author of."""
NEIGHBOURS = 20


def form_of(row: Row) -> Form:
    return row["label"], row.get("box") or [row[edge] for edge in ("x1", "y1", "x2", "y2")]


def picked(row: Row, *names: str) -> list[Any]:
    return [row[name] for name in names]


def ref_of(tower: Row) -> list[Any]:
    return picked(tower, "line", "name", "source", "latitude", "longitude")


def shows(spot: Row) -> bool:
    return bool(spot["standing"] or spot["decided_by"])


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def handed_on(photo: str, form: Form, *more: object) -> tuple[str, str]:
    """The spot and the photo that stand for this sighting where format 3 has carried it over.

    Only one of a defect's sightings was carried. As a flight by itself, it is rated and repaired
    like any other, also once the real ones arrive. Its digest starts as the real photo's does.
    """
    key = key_of("carried", spot_key(photo, form[0], tuple(form[1])), *more)  # type: ignore[arg-type]
    return key, f"{photo} {key}"


class Tables:
    """All is named by content, so copies that are migrated apart can still be merged.

    `evidence` gives each spot and carried defect, by its number, as a statement names it.
    """

    def __init__(self, old: Mapping[str, list[Row]]) -> None:
        self.old, self.new = old, defaultdict[str, list[Row]](list)
        self.photos = {row["id"]: row for row in old["photos"]}
        self.towers = {row["id"]: row for row in old["towers"]}
        self.spots = {row["id"]: row for row in old["spots"]}
        for line in old["decisions"]:
            line |= {
                name: json.loads(line[name] or "null") for name in ("anchor", "before", "after")
            }
            line["at"] = f"{line['at'][:19]}.{line['step']:06}+00:00"  # steps keep their order
        self.log = grouped(old["decisions"], "spot_id")
        self.identity = secrets.token_hex(10)
        if self.photos:
            self.identity = key_of(old["runs"][0]["started"], old["photos"][0]["digest"])
        settings = {row["name"]: json.loads(str(row["value"])) for row in old["settings"]}
        profile = settings.get("profile") or {}
        self.usual = settings.get("strings") or profile.get("strings")
        self.rules = json.dumps({k: v for k, v in profile.items() if k in ("severities", "rules")})
        self.evidence: dict[int, list[Any]] = {}
        self.keys: set[str] = set()

    def structure(self, tower: int | None) -> int | None:
        return (tower in self.towers and self.towers[tower]["structure"]) or tower

    def add_spot(self, number: int, key: str, photo: str, form: Form, **more: object) -> str:
        """Gives its key, which is another if two spots are alike."""
        self.keys.add(key := key_of(key, number) if key in self.keys else key)
        self.evidence[number] = [key, photo, *form]
        spot = {"id": number, "key": key, "photo": photo, "name": name_for(key), "label": form[0]}
        self.new["spots"].append(spot | {"box": json.dumps(form[1])} | more)
        return key

    def link(self, is_defect: bool, rows: Iterable[Row]) -> None:
        """Each with each, so that they stay together if one of them goes."""
        spots = sorted(self.evidence[row["id"]] for row in rows)
        for i, spot in enumerate(spots):
            for other in spots[i + 1 : i + NEIGHBOURS]:
                self.add_link(is_defect, spot, other)

    def add_link(self, is_defect: bool, a: Sequence[str], b: Sequence[str]) -> None:
        link = {"is_defect": is_defect, "a": a[0], "b": b[0], "photo_a": a[1], "photo_b": b[1]}
        self.new["links"].append(link)

    def say(self, kind: str, values: Row, by: Row, spots: Iterable[Row] = (), **more: Any) -> str:
        """Gives its id. `by` has who said it, and at what time. `more` are its other fields."""
        evidence = [self.evidence[row["id"]] for row in spots]
        body = {"kind": kind, "values": values, "who": by["who"], "at": by["at"], "spots": evidence}
        body = {"id": key_of(body, more), "flight": self.identity} | body | more
        self.new["statements"].append(
            {name: body[name] for name in ("id", "kind", "at", "flight")}
            | {"place": json.dumps(more["tower"]) if "tower" in more else None}
            | {"step": 1, "name": values.get("name"), "body": json.dumps(body)}
        )
        for photo in {*more.get("photos", ()), *(spot[1] for spot in evidence)}:
            self.new["subjects"].append({"photo": photo, "statement": body["id"]})
        return str(body["id"])
