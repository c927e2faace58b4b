"""`inspect`: photos in, a survey with its report out."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from linepatrol.api.arguments import as_paths
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.inference.devices import PROCESSOR, offered_device
from linepatrol.model.loading import Model, Place
from linepatrol.photos.files import find_photos, is_photo, walk
from linepatrol.survey.exports.own_report import refresh_report
from linepatrol.survey.pipeline.choice import choose_model, read_lessons
from linepatrol.survey.pipeline.inspection import Given, Towers, run_inspection
from linepatrol.survey.record.profile import MOST_STRINGS
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.store.layout import survey_pictures
from linepatrol.survey.store.ledger import absolute
from linepatrol.survey.store.profiles import read_profile
from linepatrol.survey.towers.lists.fit import check_fit
from linepatrol.survey.towers.lists.listing import read_tower_list
from linepatrol.survey.towers.visits import REACH

log = logging.getLogger(__name__)


def inspect(
    photos: Place | Iterable[Place],
    survey: Place,
    model: Model | Place | Sequence[Model | Place] | None = None,
    *,
    towers: Place | None = None,
    tower_columns: str = "",
    crs: str | None = None,
    encoding: str | None = None,
    tower_reach: float | None = None,
    towers_from_folders: bool = False,
    replace_towers: bool = False,
    strings: int | None = None,
    profile: Place | None = None,
    scheduler: str | None = None,
    recall: float | None = None,
    confidence: float | None = None,
    forget_missing: bool = False,
    notice: str = "",
    on_progress: OnProgress = quiet,
) -> Survey:
    """Inspect files and folders into the survey folder, write its report, and give all it holds.

    Call it again to resume or to add photos. A file that can't be read ends in `not_inspected`.
    The survey keeps its `model`, `recall`, `profile` and `strings` until others are given.

    Args:
        model: Several are fused. A search that was saved adds its proposals to the others'.
        towers: The tower list. It adds to the survey's earlier ones, unless `replace_towers`.
        tower_columns: Its columns, if they are not recognised: "tower=Mast,latitude=N,longitude=E".
        crs: Its coordinate system, such as "EPSG:32633".
        encoding: Its encoding, such as "cp1252".
        tower_reach: How far a photo can be from its tower, in metres.
        towers_from_folders: Each folder of photos is one tower.
        strings: The expected strings of each tower that has no count; 0 for poles with none.
        profile: A TOML file of the client, its severity codes and labels.
        scheduler: The address of a Dask cluster to spread the work over.
        recall: Lower the defect thresholds to find this share, with `confidence`; 0 stops that.
        forget_missing: Drop the entries of files that were never inspected and are gone.
        notice: Shown at the top of reports.

    Example:
        survey = linepatrol.inspect("flight-photos", "survey", towers="towers.csv", strings=6)
        for finding in survey.findings:
            print(finding.tower.title, finding.label, finding.photo)
    """
    if replace_towers and not towers:
        raise InputError("`replace_towers=` goes with `towers=`.")
    if strings is not None and not 0 <= strings <= MOST_STRINGS:
        raise InputError(f"`strings=` must be from 0 to {MOST_STRINGS}.")
    if not towers and (tower_columns or crs or encoding or tower_reach):
        raise InputError(
            "`tower_columns=`, `crs=`, `encoding=` and `tower_reach=` go with `towers=`."
        )
    if confidence is not None and recall is None:
        raise InputError("`confidence=` goes with `recall=`.")
    if tower_reach is not None and not 0 < tower_reach <= 5000:
        raise InputError("`tower_reach=` must be above 0 and at most 5000 metres.")
    inputs, folder = as_paths(photos), Path(survey)
    by_path = {absolute(file.path): file for file in find_photos(inputs, survey_pictures)}
    files = [replace(file, path=path) for path, file in by_path.items()]
    model, choice = choose_model(folder, model, recall, confidence)
    lessons = read_lessons(choice.searches)
    if not scheduler and not offered_device():  # a GPU is named once it has been checked
        log.info(f"The network runs on {PROCESSOR}.")
    if choice.recall:
        log.info(model.card.limits[-1])
    settings: dict[str, object] = {"notice": notice, "model": vars(choice), "strings": strings}
    settings["profile"] = profile and read_profile(Path(profile)).model_dump()
    tower_list = read_tower_list(Path(towers), tower_columns, crs, encoding) if towers else None
    if tower_list:
        log.info(check_fit(tower_list, files, tower_reach or REACH))
        for note in tower_list.notes:
            log.warning(note)
    naming = Towers(tower_list, tower_reach, replace_towers, inputs if towers_from_folders else [])
    beside = (
        path
        for root in inputs
        for path in walk(root, lambda _: None, survey_pictures)
        if not is_photo(path)
    )
    given = Given(inputs, files, [path for path in map(absolute, beside) if path not in by_path])
    return run_inspection(
        given,
        folder,
        model,
        lessons,
        naming,
        settings,
        scheduler,
        forget_missing,
        on_progress,
        refresh_report,
    )
