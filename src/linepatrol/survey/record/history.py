"""Statements, in an inspector's words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from linepatrol.core.wording import counted
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.statements import PLACE, Kind, Statement

LATEST = 6
_WHOLE = {
    Kind.SAME: "joined findings",
    Kind.DIFFERENT: "split it",
    Kind.DRAW: "drew it",
    Kind.ADJUST: "moved the box",
}
_EITHER = {
    "checked": ("not checked", "checked"),
    "signed": ("not signed off", "signed off"),
    "sound": ("not looked along", "looked along a string"),
    "removed": ("put back", "taken out of the survey"),
}


@dataclass(frozen=True)
class Event:
    """One step of a history. `at` is in UTC, as ISO 8601."""

    at: str
    who: str
    what: str


def events(statements: Iterable[Statement], subjects: Collection[str] | None = None) -> list[Event]:
    """The latest first: of all, or of those about one of these spots or photos."""
    by_id = {s.id: s for s in sorted(statements, key=lambda s: (s.at, s.id), reverse=True)}

    def words(statement: Statement) -> str:
        if statement.kind == Kind.UNDO:
            undone = by_id.get(statement.values["undoes"])
            return f"undid: {words(undone)}" if undone else "undid a decision"
        if statement.kind == Kind.MOVE and statement.tower:
            return f"moved to {statement.tower.title}"
        return _WHOLE.get(statement.kind) or describe(statement.values)

    def is_about(statement: Statement) -> bool:
        own = [*(seen.spot for seen in statement.spots), *statement.values.get("from", ())]
        if subjects is None:
            return True
        return not statement.is_about_tower and any(s in subjects for s in own or statement.photos)

    told = {
        (statement.at, what): Event(statement.second, statement.who, what)
        for statement in by_id.values()
        if statement.kind != Kind.NAME and is_about(statement) and (what := words(statement))
    }
    return list(told.values())[:LATEST]


def describe(values: Mapping[str, Any]) -> str:
    """
    >>> describe({"status": "confirmed", "severity": "high", "note": "", "phase": "L1"})
    'confirmed, severity high, no note, phase “L1”'
    """
    if "remark" in values:
        return str(values["remark"])
    words = []
    for name, value in values.items():
        if name == "status":
            words.append(value)
        elif name in ("severity", "label", "disc"):
            words.append(f"{name} {value}" if value else f"no {name}")
        elif name in ("note", *PLACE):
            words.append(f"{name} “{value}”" if value else f"no {name}")
        elif name in _EITHER:
            words.append(_EITHER[name][bool(value)])
        elif name == "judgeable":
            verdicts = {True: "good enough to judge", False: "can't be judged"}
            words.append(verdicts.get(value, "the program's verdict stands"))
        elif name == "count":
            words.append(counted(value, "string") if value is not None else "strings as listed")
        elif name == "component":
            words.append(f"for {value}")
        elif name == "discs":
            words.append(f"a string of {counted(value, 'disc')}" if value else "discs as counted")
        elif name == "named":
            words.append(f"string named “{value}”" if value else "the program's name for a string")
        elif name == "repaired":
            words.append(f"repaired on {in_words(date.fromisoformat(value))}" if value else "open")
    return ", ".join(words)
