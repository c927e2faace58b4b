"""The original photos in a folder for each tower, with marked copies of those with findings."""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath

from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, tracked
from linepatrol.datasets.writing import distinct
from linepatrol.pages.tables import encodable
from linepatrol.photos.photo import unchanged
from linepatrol.survey.exports import wording
from linepatrol.survey.exports.annotating import Marks, check_captions, write_annotated
from linepatrol.survey.record.profile import FIELD
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.survey import Inspected, Survey, ThermalFrame
from linepatrol.survey.store import marked
from linepatrol.survey.store.layout import LONGEST, UNSAFE, file_name

PHOTOS = "photos"
"""Their folder in a delivery."""
"""Of a name, or of a field in one. Windows takes paths of only 260 characters."""
File = Inspected | ThermalFrame
# Spreadsheets can't follow a link that has # or % in it.


def files_to_copy(survey: Survey) -> list[File]:
    """With only the urgent defects, only their towers'."""
    files: list[File] = [*survey.outcomes, *survey.thermal]
    urgent = {defect.tower.id for defect in survey.defects}
    return [file for file in files if file.tower_id in urgent or not survey.least_severity]


def write_photos(survey: Survey, folder: Path, on_progress: OnProgress) -> list[str]:
    """Gives the reason for each photo or thermal frame that could not be copied."""
    marks: dict[int, Marks] = defaultdict(list)
    for finding in survey.findings:
        for seen in finding.sightings:
            marks[seen.photo_id].append((finding, seen))
    check_captions(survey.findings)
    photo_paths, thermal_paths = delivered_paths(survey)
    files = files_to_copy(survey)

    def copy(file: File) -> tuple[File, str] | None:
        is_thermal = isinstance(file, ThermalFrame)
        name = (thermal_paths if is_thermal else photo_paths)[file.id]
        try:
            photo = unchanged(file.path, file.digest) if isinstance(file, Inspected) else None
            if not file.path.is_file():
                raise PhotoError(str(file.path), "it is no longer there")
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy2(file.path, folder / name)
            if photo and marks[file.id]:
                write_annotated(photo, marks[file.id], folder / annotated_path(name))
        except PhotoError as error:
            return file, error.reason
        return None

    folder.mkdir(parents=True, exist_ok=True)
    copies = tracked(in_parallel(copy, files), "copying", len(files), on_progress)
    faults = [fault for fault in copies if fault]
    lines = [*wording.incomplete(len(faults)), *wording.everything(survey), wording.MARK]
    lines += [f"Not copied: {file.path.name}: {reason}" for file, reason in faults]
    (folder / marked.README).write_text(encodable("\n".join(lines) + "\n"), "utf-8")
    return [f"{file.path}: {reason}" for file, reason in faults]


def annotated_path(original: str) -> str:
    path = PurePosixPath(original)
    return str(path.parent / marked.FOLDER / f"{path.stem}.jpg")


def delivered_paths(survey: Survey) -> tuple[dict[int, str], dict[int, str]]:
    """Where photos go, and where thermal frames do, by id and by the profile's pattern."""
    at_tower: dict[int | None, list[File]] = defaultdict(list)
    everything: list[File] = [*survey.outcomes, *survey.thermal]
    for file in everything:
        at_tower[file.tower_id].append(file)
    known = {tower.id: tower for tower in [*survey.towers, Tower(None)]}
    towers = [tower for tower in known.values() if at_tower[tower.id]]
    shared, pattern = job_fields(survey), survey.profile.photo_names
    photo_paths, thermal_paths = dict[int, str](), dict[int, str]()
    for tower, home in zip(towers, distinct(map(_folder_name, towers)), strict=True):
        fields = shared | {"tower": tower.name or tower.title, "line": tower.line or shared["line"]}
        stems = distinct(_stems(at_tower[tower.id], pattern, fields))
        for file, stem in zip(at_tower[tower.id], stems, strict=True):
            paths = thermal_paths if isinstance(file, ThermalFrame) else photo_paths
            paths[file.id] = f"{home}/{stem}{UNSAFE.sub('_', file.path.suffix)}"
    return photo_paths, thermal_paths


def job_fields(survey: Survey) -> dict[str, str]:
    """Those that every pattern can have."""
    details, flown = survey.details, survey.flown
    fields = {"client": details.client, "reference": details.reference, "line": details.line}
    return fields | {"date": flown[0].date().isoformat() if flown else ""}


def named(pattern: str, fields: Mapping[str, str]) -> str:
    """
    >>> named("{line}_{tower}_{photo}", {"line": "", "tower": "A/7", "photo": "DJI_1"})
    'A_7_DJI_1'
    """
    # Each field is cut short on its own, so that a long one can't push out those after it.
    longest = min(LONGEST, 2 * LONGEST // max(1, pattern.count("{")))
    return file_name(FIELD.sub(lambda field: fields[field[1]][:longest], pattern), 3 * LONGEST)


def _folder_name(tower: Tower) -> str:
    """A long line's name gives way to the tower's."""
    room = max(LONGEST - len(tower.name) - 3, 10)
    return file_name(f"{tower.line[:room]} / {tower.name}" if tower.line else tower.title)


def _stems(files: list[File], pattern: str, fields: dict[str, str]) -> list[str]:
    """A thermal frame has the time and number of its capture's photo."""
    if pattern == "{photo}":
        return [file_name(file.path.stem) for file in files]
    photos = [file for file in files if isinstance(file, Inspected)]
    photos.sort(key=lambda photo: photo.taken or datetime.max)
    own = {
        photo.id: {"number": f"{number:03}"}
        | {"date": photo.taken.date().isoformat() if photo.taken else ""}
        | {"time": f"{photo.taken:%H%M%S}" if photo.taken else ""}
        for number, photo in enumerate(photos, 1)
    }
    stems = []
    for file in files:
        key = file.twin if isinstance(file, ThermalFrame) else file.id
        capture = own.get(key or 0, {"number": "", "time": ""})
        stem = named(pattern, fields | capture | {"photo": file.path.stem})
        is_unmarked = isinstance(file, ThermalFrame) and "{photo}" not in pattern
        stems.append(f"{stem}_T" if is_unmarked else stem)
    return stems
