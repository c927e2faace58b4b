"""People's words on a whole tower: how many strings it has, and what of it they have seen."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from linepatrol.survey.record.facts import Facts
from linepatrol.survey.record.statements import Clash, Kind, Said, Statement, not_overruled
from linepatrol.survey.record.states import Lapse
from linepatrol.survey.towers.register import CLUSTER

STRINGS = ""
"""Stands for the component that strings are, whatever a catalogue calls it."""


class TowerEvidence(NamedTuple):
    """`photos` and the `unfit` among them are digests. `said` are the ids of statements on it."""

    photos: list[str]
    unfit: list[str]
    unknowns: list[str]
    expected: int | None
    said: list[str]


def expected_strings(facts: Facts, said: Said) -> tuple[int | None, list[Clash]]:
    """A person's count overrules the list that they had. Anywhere else it can only raise it.

    So it is with a later year's list, and at the towers that a counted site's photos go to.
    """
    listed, is_of_this_year = _listed(facts)
    counts, own = not_overruled(said.of_kind(Kind.COUNT)), facts.setting.own

    def value(statement: Statement) -> int | None:
        count: int | None = statement.values["count"]
        is_site = statement.tower is not None and statement.tower.source == CLUSTER
        is_here = statement.tower in facts.known_as and (
            not is_site or facts.towers[0].source == CLUSTER
        )
        overrules = is_here and (statement.flight == own or not is_of_this_year)
        return count if overrules and count is not None else highest(count, listed)

    return highest(*map(value, counts)) if counts else listed, Clash.among("count", counts)


def highest(*counts: int | None) -> int | None:
    """Of those that are known. 0 is a count: that of a pole with no strings."""
    return max((count for count in counts if count is not None), default=None)


def sign_offs(
    facts: Facts, said: Said, now: TowerEvidence
) -> tuple[dict[str, str], dict[str, tuple[str, Lapse]]]:
    """By component: who has signed it off; or else whose sign-off has lapsed, and why."""
    here = defaultdict(list)
    for statement in said.of_kind(Kind.SIGN_OFF):
        if statement.tower in facts.known_as and statement.flight == facts.setting.own:
            here[statement.values.get("component", STRINGS)].append(statement)
    signed, lapsed = {}, {}
    for component, statements in sorted(here.items()):
        standing = not_overruled(statements)
        if not all(statement.values["signed"] for statement in standing):
            continue
        lapses = [(statement.who, _lapse(statement, now)) for statement in reversed(standing)]
        if holding := [who for who, lapse in lapses if not lapse]:
            signed[component] = holding[0]
        else:
            lapsed[component] = next((who, lapse) for who, lapse in lapses if lapse)
    return signed, lapsed


def _lapse(signed: Statement, now: TowerEvidence) -> Lapse | None:
    if not signed.photos:
        return Lapse.UNRECORDED
    if not set(signed.photos) <= set(now.photos):
        return Lapse.PHOTOS
    if not set(now.unfit) & set(signed.photos) <= set(signed.values["unfit"]):
        return Lapse.UNFIT
    if not set(now.unknowns) <= set(signed.values["unknowns"]):
        return Lapse.UNKNOWNS
    if (now.expected or 0) > (signed.values["expected"] or 0):
        return Lapse.COUNT
    return None


def _listed(facts: Facts) -> tuple[int | None, bool]:
    """The count that the lists or the settings give, and whether this survey was given one.

    An earlier survey's never lowers that.
    """
    setting, rows = facts.setting, facts.towers
    now = _whole([row.expected for row in rows], setting.strings)
    if rows and all(row.expected is not None for row in rows):
        return now, True
    counts = [row.expected_before if row.expected is None else row.expected for row in rows]
    before = _whole(counts, setting.strings_before if setting.strings is None else None)
    return highest(now, before), now is not None


def _whole(counts: Sequence[int | None], usual: int | None) -> int | None:
    """Each row gives its own circuit's strings, so with one blank the sum is not known."""
    known = sum(filter(None, counts))
    if counts and None not in counts:
        return known
    return None if usual is None or (known and not usual) else max(usual, known)
