"""`carry_over`: starting this year's survey from last year's."""

import logging
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.surveys.export import warn_of_unknown_codes
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.repairs.carrying import copy_pictures, read_handover, store_handover
from linepatrol.survey.repairs.linking import link_carried
from linepatrol.survey.results.contents import read_survey
from linepatrol.survey.store.database import claim_survey, open_database, sole_inspector, writing
from linepatrol.survey.store.layout import SURVEY_FILE
from linepatrol.survey.store.schema import PLACE, UNREVIEWED

log = logging.getLogger(__name__)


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
    """Give the survey `new` the open defects, string names, counts, towers and profile of `old`.

    `new` is created if need be, so call it before `inspect` or after. What `new` has of its own
    stays. Call it again to bring in repairs that `old` has learnt of since. A carried defect stays
    a work order until it is marked as repaired, whether or not the new flight shows it.

    Example:
        linepatrol.carry_over("survey-2025", "survey-2026")
        linepatrol.inspect("flight-2026", "survey-2026")
    """
    earlier, folder = read_survey(Path(old)), Path(new)
    if earlier.folder.resolve() == folder.resolve():
        raise InputError("The old and the new survey are the same folder.")
    exists = (folder / SURVEY_FILE).exists()
    if exists and read_survey(folder).was_flown_before(earlier):
        raise InputError(f"{new} was flown before {old}. Name the earlier survey first.")
    handover = read_handover(earlier)
    claim_survey(folder)
    with sole_inspector(folder), open_database(folder, create=not exists) as engine:
        copy_pictures(earlier, folder)
        with writing(engine) as db:
            towers = store_handover(db, handover)
            link_carried(db)
        write_report(later := read_survey(folder))
    unreviewed = sum(
        finding.status == UNREVIEWED and not finding.carried_from for finding in earlier.findings
    )
    if unreviewed:
        log.warning(
            f"Findings of {old} that no person has reviewed are not carried over: {unreviewed}."
            " Review them there, and carry over again."
        )
    warn_of_unknown_codes(later)
    still_open = [d for d in later.defects if d.carried_from and not d.repaired_on]
    seen_again = sum(not defect.is_carried for defect in still_open)
    names = sum(any(string[part] for part in PLACE) for string in handover.strings)
    return CarriedOver(towers, len(still_open), seen_again, names, unreviewed)
