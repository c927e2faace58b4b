"""The inspection run: photos in, observations out."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, Progress, quiet, tracked
from linepatrol.model.lessons import Lesson
from linepatrol.model.loading import Model
from linepatrol.photos.files import PhotoFile, Problem
from linepatrol.survey.pipeline.frame_tags import retag_frames
from linepatrol.survey.pipeline.frames import frames_of
from linepatrol.survey.pipeline.looking import Looks, Seen, look
from linepatrol.survey.pipeline.matching import match_photos
from linepatrol.survey.pipeline.recording import Recorder
from linepatrol.survey.pipeline.searching import search_as_taught
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.store import concluding, unfinished
from linepatrol.survey.store.database import Engine, writing
from linepatrol.survey.store.layout import REPORT
from linepatrol.survey.store.ledger import Ledger, enter_others, inspected_paths
from linepatrol.survey.store.opening import claim_survey, open_database, sole_inspector
from linepatrol.survey.store.placing import add_list, enter_folders, place_photos
from linepatrol.survey.store.previews import store
from linepatrol.survey.store.settings import setting, store_setting
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.towers.lists.fit import check_near
from linepatrol.survey.towers.lists.listing import TowerList
from linepatrol.survey.towers.register import LIST
from linepatrol.survey.towers.visits import REACH

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Towers:
    """Where a run's towers come from: a list, and the `roots` whose subfolders name towers."""

    listed: TowerList | None
    reach: float | None
    replaces: bool
    roots: list[Path]


@dataclass(frozen=True)
class Given:
    """The `inputs` as they were named, the pictures among their `files`, and the `others`."""

    inputs: list[Path]
    files: list[PhotoFile]
    others: list[Path]


def run_inspection(
    given: Given,
    folder: Path,
    model: Model,
    lessons: Sequence[Lesson],
    towers: Towers,
    settings: Mapping[str, object],
    scheduler: str | None,
    forget_missing: bool,
    on_progress: OnProgress,
    report: Callable[[Engine, Path], Survey],
) -> Survey:
    """Those of `settings` that are not empty replace the survey's own. `report` is called last."""
    with ExitStack() as stack:
        looks = stack.enter_context(_cluster(scheduler, model)) if scheduler else None
        claim_survey(folder)
        stack.enter_context(sole_inspector(folder))
        engine = stack.enter_context(open_database(folder, create=True))
        _check_new_photos(engine, folder, given.files, towers)
        with writing(engine) as db:
            for name, value in settings.items():
                if value not in (None, ""):
                    store_setting(db, name, value)
            if towers.listed and (
                kept := add_list(db, towers.listed, towers.reach, towers.replaces)
            ):
                log.info(f"The survey also keeps the {kept} towers of its earlier lists.")
            enter_others(db, given.others)
            unfinished.begin(db, folder, given.inputs, by_folder=bool(towers.roots))
            concluding.settle(db)
            # If this run is cut short, an older report must not pass for the whole survey.
            (folder / REPORT).unlink(missing_ok=True)
        run = _Run(Recorder(engine, model), folder, looks, on_progress, towers.roots)
        try:
            run.look_at_all(given.files, forget_missing)
        finally:  # what was inspected before a Ctrl-C can be reviewed by tower
            run.name_towers()
            _place(engine)
        search_as_taught(engine, folder, lessons, on_progress)
        match_photos(engine, folder, model, on_progress)
        with writing(engine) as db:
            unfinished.end(db, folder, given.inputs)
        return report(engine, folder)


def place_and_match(engine: Engine, folder: Path) -> None:
    """The last stages of a run, for one whose photos have gone for good."""
    with sole_inspector(folder):
        _place(engine)
        match_photos(engine, folder, None, quiet)


def _place(engine: Engine) -> None:
    with writing(engine) as db:
        place_photos(db)
        concluding.settle(db)


def _check_new_photos(engine: Engine, folder: Path, files: list[PhotoFile], towers: Towers) -> None:
    """Against the survey's lists and the given one. What a run has been let in with is not new."""
    with engine.begin() as db:
        if not (places := [r.ref[3:] for r in tower_rows(db) if r.source == LIST]):
            return
        known = inspected_paths(db) | {path.resolve() for path in unfinished.read(db, folder)}
        reach = towers.reach or setting(db, "reach", REACH)
    places += towers.listed.places.tolist() if towers.listed else []
    new = [file for file in files if known.isdisjoint((file.path, *file.path.parents))]
    check_near(np.array(places, float), new, reach)


def _cluster(address: str, model: Model) -> AbstractContextManager[Looks]:
    if not find_spec("distributed"):
        raise LinepatrolError("`scheduler=` needs the cluster extra: pip install '.[cluster]'")
    from linepatrol.survey.pipeline.cluster import on_cluster

    return on_cluster(address, model)


@dataclass
class _Run:
    """Without `looks`, it looks here. The folders in `roots`, if any, name the towers.

    `sources` gives each folder of photos the one whose name counts: for frames, their video's.
    """

    recorder: Recorder
    folder: Path
    looks: Looks | None
    on_progress: OnProgress
    roots: list[Path]
    sources: dict[Path, Path] = field(default_factory=dict)

    def look_at_all(self, listed: list[PhotoFile], forget_missing: bool) -> None:
        videos = [file.path for file in listed if file.problem == Problem.VIDEO]
        self.sources |= {file.path.parent: file.path.parent for file in listed}
        # Until its frames are entered, a video is listed as not inspected.
        waiting = {video: PhotoFile(video, Problem.WAITING) for video in videos}
        ledger = self._enter([waiting.get(file.path, file) for file in listed])
        self.name_towers()
        with writing(self.recorder.engine) as db:
            concluding.settle(db)  # the files that it has yet to reach count against their towers
        self._look(ledger)
        for video in videos:
            entries = frames_of(video, self.folder, self.on_progress)
            self.sources |= {frame.path.parent: video.parent for frame in entries[1:]}
            self._look(self._enter(entries, addition=True))
            retag_frames(self.recorder.engine, video, [frame.path for frame in entries[1:]])
        ledger.tidy(forget_missing)

    def name_towers(self) -> None:
        if self.roots:
            with writing(self.recorder.engine) as db:
                enter_folders(db, self.roots, self.sources)
                concluding.settle(db)

    def _enter(self, listed: list[PhotoFile], addition: bool = False) -> Ledger:
        return Ledger(self.recorder.engine, listed, self.recorder.run, addition)

    def _look(self, ledger: Ledger) -> None:
        recorder = self.recorder
        here = partial(in_parallel, partial(look, recorder.model, recorder.digests))
        self.on_progress(Progress("inspecting", 0, len(ledger.todo)))
        with closing((self.looks or here)(ledger.todo)) as results:
            for result in tracked(results, "inspecting", len(ledger.todo), self.on_progress):
                store(self.folder, result.pictures if isinstance(result, Seen) else {})
                recorder.record(result)
