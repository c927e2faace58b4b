"""`carry_over`: starting this year's survey from last year's."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linepatrol.api.surveys.export import warn_of_unknown_codes
from linepatrol.core.errors import InputError
from linepatrol.core.wording import first_few
from linepatrol.model.loading import Place
from linepatrol.photos.earth import nearest
from linepatrol.survey.exports.own_report import changing, refresh_report
from linepatrol.survey.pipeline.years import link_years
from linepatrol.survey.store.conclusions import named_strings, open_defects
from linepatrol.survey.store.contents import contents
from linepatrol.survey.store.details import flown
from linepatrol.survey.store.opening import claim_survey, open_database, reading, sole_inspector
from linepatrol.survey.store.previews import copy_previews
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.union import add_earlier
from linepatrol.survey.towers.register import FORMER, PERSON, TowerRow

log = logging.getLogger(__name__)

OTHER_LINE = 300_000
"""Metres between two surveys' nearest towers."""


@dataclass(frozen=True)
class CarriedOver:
    """How many `towers` the new survey gained, and the open `defects` and `string_names` it has.

    `seen_again` of the defects are recognised among its own findings. The old survey's
    `unreviewed` findings were not carried.
    """

    towers: int
    defects: int
    seen_again: int
    string_names: int
    unreviewed: int


def carry_over(old: Place, new: Place) -> CarriedOver:
    """Add what people have decided in the survey `old` to `new`, with its towers and profile.

    `new` is created if need be, so call it before `inspect` or after. It only adds, so it can be
    called again, and for each copy of `old`, in any order. A carried defect stays a work order
    under its name until it is marked as repaired, whether or not the new flight shows it.

    Example:
        linepatrol.carry_over("survey-2025", "survey-2026")
        linepatrol.inspect("flight-2026", "survey-2026")
    """
    source, folder = Path(old), Path(new)
    if source.resolve() == folder.resolve():
        raise InputError("The old and the new survey are the same folder.")
    with reading(source, scratch=True) as other:
        earlier, names = contents(other, source), named_strings(other)
        claim_survey(folder)
        with sole_inspector(folder), open_database(folder, create=True) as engine:
            with changing(engine, folder) as db:
                if (ours := flown(db)) and (theirs := flown(other)) and ours[-1] < theirs[0]:
                    raise InputError(
                        f"{new} was flown before {old}. Name the earlier survey first."
                    )
                if (away := _apart(tower_rows(db), tower_rows(other))) > OTHER_LINE:
                    raise InputError(
                        f"The towers of {old} are {away / 1000:,.0f} km from those of {new}, so"
                        " it is of another line. Nothing was changed."
                    )
                copy_previews(source, folder, (d for d in earlier.defects if d.is_vouched_for))
                before = len(tower_rows(db))
                were_open = open_defects(db)
                add_earlier(db, other, source, folder)
                link_years(db, folder)
                closed = were_open.keys() - open_defects(db).keys()
                towers = len(tower_rows(db)) - before
            later = refresh_report(engine, folder)
    if orders := sorted({were_open[key] for key in closed}):
        log.info(f"Repaired or rejected in {old} since: defects of {', '.join(first_few(orders))}.")
    if earlier.unreviewed:
        log.warning(
            f"Findings of {old} that no person has reviewed are not carried over:"
            f" {earlier.unreviewed}. Review them there, and carry over again."
        )
    strays = (
        d.tower for d in later.carried if d.tower.source in (FORMER, PERSON) and not d.tower.photos
    )
    if later.outcomes and (titles := list(dict.fromkeys(tower.title for tower in strays))):
        log.warning(
            f"Carried defects are at towers that {new} has under no name or position, and are"
            f" listed there: {', '.join(first_few(titles))}."
        )
    warn_of_unknown_codes(later)
    still_open = [d for d in later.defects if d.carried_from and not d.repaired_on]
    seen_again = sum(not defect.is_carried for defect in still_open)
    return CarriedOver(towers, len(still_open), seen_again, names, earlier.unreviewed)


def _apart(ours: list[TowerRow], theirs: list[TowerRow]) -> float:
    """In metres, or 0 if either has no position."""
    a, b = (
        np.array([r.ref[3:] for r in rows if r.latitude is not None]) for rows in (ours, theirs)
    )
    return float(nearest(a, b, 1)[0].min()) if len(a) and len(b) else 0
