"""People's words on a whole tower: how many strings it has, and that they have seen them all."""

from collections.abc import Sequence
from typing import NamedTuple

from linepatrol.survey.record.facts import Facts
from linepatrol.survey.record.statements import Clash, Kind, Said, Statement, not_overruled
from linepatrol.survey.record.states import Lapse
from linepatrol.survey.towers.register import CLUSTER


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

    def value(statement: Statement) -> int:
        count: int = statement.values["count"] or listed or 0
        is_site = statement.tower is not None and statement.tower.source == CLUSTER
        is_here = statement.tower in facts.known_as and (
            not is_site or facts.towers[0].source == CLUSTER
        )
        overrules = is_here and (statement.flight == own or not is_of_this_year)
        return count if overrules else max(count, listed or 0)

    return max(map(value, counts), default=listed) or None, Clash.among("count", counts)


def sign_off(
    facts: Facts, said: Said, now: TowerEvidence
) -> tuple[str | None, tuple[str, Lapse] | None]:
    """Who has signed it off; or else whose sign-off has lapsed, and why."""
    here = [
        statement
        for statement in said.of_kind(Kind.SIGN_OFF)
        if statement.tower in facts.known_as and statement.flight == facts.setting.own
    ]
    standing = not_overruled(here)
    if not standing or not all(statement.values["signed"] for statement in standing):
        return None, None
    lapses = [(statement.who, _lapse(statement, now)) for statement in reversed(standing)]
    if holding := [who for who, lapse in lapses if not lapse]:
        return holding[0], None
    return None, next((who, lapse) for who, lapse in lapses if lapse)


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
    if all(row.expected for row in rows):
        return now, True
    counts = [row.expected or row.expected_before for row in rows]
    before = _whole(counts, None if setting.strings else setting.strings_before)
    return max(now or 0, before or 0) or None, bool(now)


def _whole(counts: Sequence[int | None], usual: int | None) -> int | None:
    """Each row gives its own circuit's strings, so with one blank the sum is not known."""
    known = sum(filter(None, counts))
    if all(counts):
        return known
    return max(usual, known) if usual else None
