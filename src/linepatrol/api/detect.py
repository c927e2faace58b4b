"""`detect` and `pick`: a model's boxes in many photos, as results, pictures or labels."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from linepatrol.api.arguments import AnyModel, as_model, as_paths, check_label_format, warn_of
from linepatrol.core.boxes import Detections, Size
from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError, PhotoError, ThermalFrameError, check_range
from linepatrol.core.folders import check_new_folder, new_folder
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.model.loading import Model, Place
from linepatrol.photos.files import PhotoFile, Problem, find_photos
from linepatrol.photos.photo import Photo
from linepatrol.survey.store.layout import survey_pictures
from linepatrol.survey.store.marked import COMMENT, is_marked_copy

log = logging.getLogger(__name__)
NOTE = """These photos are model-labelled, by {model}. No person has checked the boxes.

Correct them, and add what the model missed, before you train or score on them.
"""


@dataclass(frozen=True)
class Detected:
    """One photo's `detections`; or None, with the `problem` as a code and the `error` in words."""

    photo: Path
    classes: Classes = field(repr=False)
    size: Size = (0, 0)
    detections: Detections | None = None
    problem: Problem | None = None
    error: str | None = None

    @property
    def failed(self) -> bool:
        """Whether it may show a defect, and could not be looked at."""
        return self.problem is not None and not PhotoFile(self.photo, self.problem).skipped

    def summary(self) -> dict[str, object]:
        """The line that `detect` prints."""
        if self.detections is None:
            return {"photo": str(self.photo), "error": self.error}
        rows = [self._described(self.detections[[i]]) for i in range(len(self.detections))]
        width, height = self.size
        return {"photo": str(self.photo), "width": width, "height": height, "detections": rows}

    def _described(self, detection: Detections) -> dict[str, object]:
        ((box, score, label),), axis = detection, detection.axes[0]
        facts = {"label": label, "score": round(score, 5), "box": [round(edge, 2) for edge in box]}
        if label in self.classes.parents:
            ends = axis.ends.ravel().round(2).tolist() if axis else None
            states = list(axis.visibility.states) if axis and axis.visibility else None
            return facts | {
                "kind": str(detection.kind[0]) or None,
                "axis": ends,
                "discs": int(detection.discs[0]) or None,
                "visibility": states,
            }
        if label in self.classes.parts:
            return facts | {"disc": int(detection.disc[0]) or None}
        return facts


def detect(
    photos: Place | Iterable[Place],
    model: AnyModel = None,
    *,
    min_score: float | None = None,
    save: Place | None = None,
    labels: str | None = None,
    output: Place | None = None,
    on_result: Callable[[Detected], None] = lambda detected: None,
    on_progress: OnProgress = quiet,
) -> list[Detected]:
    """The strings and defects in each of the files, and of the photos in the folders.

    A file that can't be read gets a result that says so. For photos in memory, use `Model.detect`.

    Args:
        min_score: Replaces the model's thresholds.
        save: A new folder for a picture of each photo with its boxes.
        labels: "coco", "yolo", "voc" or "cvat": write a model-labelled set into the new `output`.
        on_result: Gets each result as soon as it is there.

    Example:
        for result in linepatrol.detect("flight-photos", labels="cvat", output="to-correct"):
            print(result.photo, result.error or len(result.detections))
    """
    check_range("min_score", min_score, 0, 1)
    if bool(labels) != bool(output):
        raise InputError("`labels=` and `output=` go together.")
    kind = check_label_format("labels", labels) if labels else ""
    folders = [Path(place).resolve() for place in (save, output) if place]
    if len(folders) == 2 and (
        folders[0].is_relative_to(folders[1]) or folders[1].is_relative_to(folders[0])
    ):
        raise InputError("`save=` and `output=` need separate folders.")
    if output:
        check_new_folder(Path(output))
    files, loaded = _photo_files(photos), as_model(model)
    with ExitStack() as stack:
        pictures = (
            _picture_paths(files, stack.enter_context(new_folder(Path(save)))) if save else {}
        )

        def look(file: PhotoFile) -> Detected:
            photo = Photo(file.path)
            result = _look(loaded, file, photo, min_score)
            if result.detections is not None and pictures:
                picture = result.detections.draw(photo.level(1)[0])
                picture.save(pictures[file.path], quality=90, comment=COMMENT)
            return result

        results = []
        for result in tracked(in_parallel(look, files), "detecting", len(files), on_progress):
            on_result(result)
            results.append(result)
    if output:
        _write_labels(results, loaded, Path(output), kind, on_progress)
    return results


def pick(
    photos: Place | Iterable[Place],
    count: int,
    model: AnyModel = None,
    *,
    output: Place | None = None,
    format: str = "coco",
    on_progress: OnProgress = quiet,
) -> list[Detected]:
    """The `count` photos most worth labelling, best first: those in doubt, and unlike each other.

    Copies, and photos that the model trained on, are left out. With `output`, it writes them there
    as a model-labelled set.

    Example:
        linepatrol.pick("flight-photos", 50, output="to-label", format="cvat")
    """
    from linepatrol.evaluation.picking import Candidate, most_worth_labelling
    from linepatrol.evaluation.seen import Seen

    check_range("count", count, 1)
    kind = check_label_format("format", format)
    if output:
        check_new_folder(Path(output))
    files, loaded = _photo_files(photos), as_model(model)
    seen, thresholds = Seen([loaded.card]), loaded.card.thresholds

    def look(file: PhotoFile) -> tuple[Detected, Candidate | None]:
        photo = Photo(file.path)
        result = _look(loaded, file, photo, 0)
        if result.detections is None or seen.trained_on(photo.origin):
            return result, None
        candidate = Candidate.of(photo, result.detections, loaded.classes, thresholds)
        reported = result.detections.above(thresholds)
        return Detected(file.path, loaded.classes, result.size, reported), candidate

    looked = list(tracked(in_parallel(look, files), "detecting", len(files), on_progress))
    warn_of([f"Not read: {result.photo}: {result.error}" for result, _ in looked if result.failed])
    usable = [(result, candidate) for result, candidate in looked if candidate]
    if not usable:
        raise InputError("No photo can be read that the model has not trained on.")
    order = most_worth_labelling([candidate for _, candidate in usable], count)
    if len(order) < count:
        log.warning(f"Only {len(order)} of these photos are different, and new to the model.")
    picked = [usable[i][0] for i in order]
    if output:
        _write_labels(picked, loaded, Path(output), kind, on_progress)
    return picked


def _photo_files(photos: Place | Iterable[Place]) -> list[PhotoFile]:
    return [file for file in find_photos(as_paths(photos), survey_pictures) if not file.skipped]


def _look(model: Model, file: PhotoFile, photo: Photo, min_score: float | None) -> Detected:
    if not file.problem and is_marked_copy(file.path):
        file = PhotoFile(file.path, Problem.MARKED_COPY)
    try:
        if not file.problem:
            detections = model.detect(photo, min_score)
            return Detected(file.path, model.classes, photo.size, detections)
    except ThermalFrameError:
        file = PhotoFile(file.path, Problem.THERMAL)
    except PhotoError as error:
        file = PhotoFile.unreadable(file.path, error.reason)
    return Detected(file.path, model.classes, problem=file.problem, error=file.reason)


def _picture_paths(files: Sequence[PhotoFile], folder: Path) -> dict[Path, Path]:
    from linepatrol.datasets.writing import distinct

    stems = distinct(file.path.stem for file in files)
    return {file.path: folder / f"{stem}.jpg" for file, stem in zip(files, stems, strict=True)}


def _write_labels(
    results: Sequence[Detected], model: Model, folder: Path, kind: str, on_progress: OnProgress
) -> None:
    """A photo that could not be read is left out, since no box would pass for no defect."""
    from linepatrol.datasets.sample import Dataset, Sample, Truth
    from linepatrol.datasets.writing import plain_copy, write_dataset

    samples, labelled = [], frozenset(model.classes.names)
    for result in results:
        if (detections := result.detections) is not None:
            boxes = Detections.of(detections.boxes.round(2), detections.labels)
            samples.append(Sample(result.photo, result.size, Truth(boxes, labelled=labelled)))
    if not samples:
        raise InputError("No photo could be read, so there is nothing to label.")
    note = NOTE.format(model=model.card.name)
    write_dataset(
        Dataset(folder.name, splits={"": samples}), folder, kind, plain_copy, on_progress, note
    )
