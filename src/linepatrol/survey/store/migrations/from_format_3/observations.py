"""The photos, the models' boxes, and what matching had made of them."""

import json
import os
from pathlib import Path
from typing import Any

from linepatrol.survey.store.ledger import file_key
from linepatrol.survey.store.migrations.from_format_3.tables import Row, Tables, box_of, grouped

_KEPT = (
    *("id", "digest", "width", "height", "taken", "latitude", "longitude", "yaw", "pitch"),
    *("target_latitude", "target_longitude", "pose", "posed_with", "tower_id", "visit", "doubt"),
    *("rival", "zoom_id"),
)


def take_observations(tables: Tables) -> int:
    """Gives how many boxes a rejection of another label had hidden."""
    old, new = tables.old, tables.new
    new["towers"] = [_without(row, "counted", "signed") for row in old["towers"]]
    new["files"] = [
        row | {"key": file_key(Path(os.fsdecode(row["path"])), row["stamp"], row["head"])}
        for row in old["files"]
    ]
    runs = {row["id"]: row for row in old["runs"]}
    cards = {key: json.loads(run["card"])["classes"] for key, run in runs.items()}
    hidden = _take_spots(tables, runs)
    strings = {row["id"]: row for row in old["strings"]}
    batches = {
        batch: list(map(_string, rows)) for batch, rows in grouped(old["strings"], "batch").items()
    }
    boxes, spots = grouped(old["sightings"], "photo_id"), grouped(old["spots"], "photo_id")
    outcomes, suffixed = grouped(old["outcomes"], "photo_id"), {}
    for key, photo in tables.photos.items():
        # Formats 1 and 2 judged no string. As another run's, their looks are taken again.
        suffix = "" if photo["tagged"] else " unjudged"
        for outcome in outcomes[key]:
            run = runs[outcome["run_id"]]
            own = [row for row in boxes[key] if row["run_id"] == run["id"]]
            suffixed[run["model"] + suffix] = _without(run, "id") | {"model": run["model"] + suffix}
            new["looks"].append(
                {"photo": photo["digest"], "run": run["model"] + suffix, "flaw": outcome["flaw"]}
                | {"strings": outcome["strings"]}
                | {"boxes": json.dumps([_box(tables, row, cards[run["id"]]) for row in own])}
            )
        run = runs[photo["run_id"]]
        standing = [row for row in boxes[key] if row["run_id"] == run["id"]]
        batch, placing = _placing(tables, standing, spots[key], strings)
        if batch := batch or (photo["matched_with"] if placing[1] else None):
            batches.setdefault(batch, [])
            new["placings"].append(
                {"photo": photo["digest"], "batch": batch, "body": json.dumps(placing)}
            )
        new["photos"].append(
            {name: photo[name] for name in _KEPT}
            | {"flight": tables.identity, "day": (photo["taken"] or run["started"])[:10]}
            | {"run": run["model"] + suffix, "looked_at": run["started"], "batch": batch}
            | {"matched_with": photo["matched_with"] if photo["tagged"] else None}
            | {"folder_tower": photo["tower_id"] if photo["placed_by"] == "folder" else None}
        )
    new["runs"] += suffixed.values()
    new["batches"] += [{"batch": key, "strings": json.dumps(rows)} for key, rows in batches.items()]
    return hidden


def _take_spots(tables: Tables, runs: dict[int, Row]) -> int:
    seen, decided = (
        grouped(tables.old["sightings"], "spot_id"),
        grouped(tables.old["decisions"], "spot_id"),
    )
    free, hidden = max((spot["id"] for spot in tables.old["spots"]), default=0) + 1, 0
    for spot in tables.old["spots"]:
        digest, own = tables.photos[spot["photo_id"]]["digest"], seen[spot["id"]]
        anchors = [
            json.loads(row["anchor"])
            for row in decided[spot["id"]]
            if row["anchor"] not in (None, "null")
        ]
        now = {"label": spot["label"], "box": box_of(spot)}
        first, observed = next(iter(anchors), now), spot["decided_at"] or tables.began
        if own and not spot["drawn"]:
            first = {"label": own[0]["label"], "box": box_of(own[0])}
            observed = runs[own[0]["run_id"]]["started"]
        tables.add_spot(spot["id"], digest, first, now, observed)
        known = {first["label"], now["label"], *(anchor["label"] for anchor in anchors)}
        for row in own if spot["status"] == "rejected" else ():
            if row["label"] not in known:
                form = {"label": row["label"], "box": box_of(row)}
                tables.add_spot(free, digest, form, form, runs[row["run_id"]]["started"])
                row["spot_id"], free, hidden = free, free + 1, hidden + 1
    return hidden


def _box(tables: Tables, row: Row, classes: dict[str, Row]) -> list[Any]:
    axis = json.loads(row["axis"]) if row["axis"] else None
    flaw, certain = row["flaw"], None if row["certain"] is None else bool(row["certain"])
    if certain is None and any(spec.get("part_of") == row["label"] for spec in classes.values()):
        is_faint = row["score"] < classes[row["label"]]["threshold"]
        flaw, certain = "faint" if is_faint else "not judged", False
    return [
        *(row["label"], row["score"], box_of(row)),
        axis and [axis["path"], row["width"], axis["discs"]],
        *(row["discs"], row["disc"], flaw, certain),
        row["spot_id"] and tables.evidence[row["spot_id"]][0],
    ]


def _string(row: Row) -> list[Any]:
    place = (row[name] for name in ("latitude", "longitude", "height", "bearing"))
    about = f"{row['batch']}/{row['id']}", row["batch"], bool(row["counted"]), row["discs"]
    return [*about, *place, json.loads(row["reach"] or "null")]


def _placing(
    tables: Tables, boxes: list[Row], spots: list[Row], strings: dict[int, Row]
) -> tuple[str | None, list[Any]]:
    ids = [*(row["string_id"] for row in boxes), *(spot["located_on"] for spot in spots)]
    batch = next((strings[key]["batch"] for key in ids if key in strings), None)
    keys = {
        key: f"{batch}/{key}" for key in ids if key in strings and strings[key]["batch"] == batch
    }
    located = {
        tables.evidence[spot["id"]][0]: [
            *(keys.get(spot["located_on"]), spot["located_disc"], spot["along"], spot["views"])
        ]
        for spot in spots
    }
    on = {i: keys[row["string_id"]] for i, row in enumerate(boxes) if row["string_id"] in keys}
    return batch, [on, [i for i, row in enumerate(boxes) if row["stray"]], located]


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
