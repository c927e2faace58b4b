"""The inspection run: photos in, a survey with its report out."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.parallel import in_parallel
from linepatrol.model.loading import Model, Place
from linepatrol.photos.files import VIDEO, PhotoFile, find_photos
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.matching.run import Poses, match_photos
from linepatrol.survey.pipeline.choice import choose_model
from linepatrol.survey.pipeline.frame_tags import retag_frames
from linepatrol.survey.pipeline.frames import frames_of
from linepatrol.survey.pipeline.looking import Looks, Seen, look
from linepatrol.survey.pipeline.recording import Recorder
from linepatrol.survey.results.contents import Survey, read_survey
from linepatrol.survey.store.database import (
    claim_survey,
    open_database,
    sole_inspector,
    store_setting,
    writing,
)
from linepatrol.survey.store.ledger import NOT_REACHED, Ledger, absolute
from linepatrol.survey.store.previews import store
from linepatrol.survey.store.profile import MOST_STRINGS, read_profile
from linepatrol.survey.towers.adding import add_list
from linepatrol.survey.towers.by_folder import enter_folders
from linepatrol.survey.towers.lists.fit import check_fit
from linepatrol.survey.towers.lists.listing import read_tower_list
from linepatrol.survey.towers.placing import place_photos
from linepatrol.survey.towers.visits import REACH

Progress = Callable[[int, int], None]


def inspect(
    photos: Place | Iterable[Place],
    survey: Place,
    model: Model | Place | Sequence[Place] | None = None,
    on_progress: Progress = lambda done, total: None,
    notice: str = "",
    forget_missing: bool = False,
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
    say: Callable[[str], None] = lambda text: None,
    on_stage: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Survey:
    """Inspect files and folders into the survey folder, write its report, and give all it holds.

    Call it again to resume or to add photos. A file that can't be read ends in `not_inspected`.
    `notice` is shown at the top of reports. `forget_missing` drops the entries of files that were
    never inspected and are gone. The survey keeps its `model`, `recall`, `profile` and `strings`,
    which is the expected count of towers that have none, until others are given. A list of `towers`
    adds to its earlier ones, unless it is to `replace_towers`. `say` is told how well that list
    fits the photos, before any is inspected. `on_stage` gets the progress of the work besides
    inspecting. `recall` sets the defect thresholds, with that `confidence`; 0 is the model's own.
    """
    if replace_towers and not towers:
        raise InputError("--replace-towers goes with --towers.")
    if strings is not None and not 1 <= strings <= MOST_STRINGS:
        raise InputError(f"--strings must be from 1 to {MOST_STRINGS}.")
    if not towers and (tower_columns or crs or encoding or tower_reach):
        raise InputError("--tower-columns, --crs, --encoding and --tower-reach go with --towers.")
    if confidence is not None and recall is None:
        raise InputError("--confidence goes with --recall.")
    if tower_reach is not None and not 0 < tower_reach <= 5000:
        raise InputError("--tower-reach must be above 0 and at most 5000 metres.")
    inputs = [Path(p) for p in ([photos] if isinstance(photos, str | os.PathLike) else photos)]
    listed = {
        (path := absolute(item.path)): replace(item, path=path) for item in find_photos(inputs)
    }
    model, choice = choose_model(folder := Path(survey), model, recall, confidence)
    if choice.recall:
        say(model.card.limits[-1])
    kept: dict[str, object] = {"notice": notice, "model": asdict(choice), "strings": strings}
    kept["profile"] = profile and read_profile(Path(profile)).model_dump()
    tower_list = towers and read_tower_list(Path(towers), tower_columns, crs, encoding)
    if tower_list:
        fit = check_fit(tower_list, list(listed.values()), tower_reach or REACH)
        say(" ".join([fit, *tower_list.notes]))
    with ExitStack() as stack:
        spread = stack.enter_context(_cluster(scheduler, model, say)) if scheduler else None
        looks, poses = spread or (None, None)
        claim_survey(folder)
        stack.enter_context(sole_inspector(folder))
        is_new = not any((folder / name).exists() for name in ("report.html", "previews"))
        engine = stack.enter_context(open_database(folder, create=is_new))
        with writing(engine) as db:
            for name, value in kept.items():
                if value:
                    store_setting(db, name, value)
            if tower_list and (others := add_list(db, tower_list, tower_reach, replace_towers)):
                say(f"The survey also keeps the {others} towers of its earlier lists.")
        # If this run is cut short, an older report must not pass for the whole survey.
        (folder / "report.html").unlink(missing_ok=True)
        roots = inputs if towers_from_folders else []
        run = _Run(Recorder(engine, model), folder, looks, on_progress, roots)
        try:
            run.look_at_all(list(listed.values()), forget_missing, on_stage)
        finally:  # what was inspected before a Ctrl-C can be reviewed by tower
            run.name_towers()
            with writing(engine) as db:
                place_photos(db)
        match_photos(engine, folder, poses, partial(on_stage, "Matching photos"), say)
        write_report(contents := read_survey(folder))
    return contents


def _cluster(
    address: str, model: Model, say: Callable[[str], None]
) -> AbstractContextManager[tuple[Looks, Poses]]:
    if not find_spec("distributed"):
        raise LinepatrolError("--scheduler needs the cluster extra: pip install '.[cluster]'")
    from linepatrol.survey.pipeline.cluster import on_cluster

    return on_cluster(address, model, say)


@dataclass
class _Run:
    """Without `looks`, it looks here. The folders in `roots`, if any, name the towers.

    `sources` gives each folder of photos the one whose name counts: for frames, their video's.
    """

    recorder: Recorder
    folder: Path
    looks: Looks | None
    on_progress: Progress
    roots: list[Path]
    sources: dict[Path, Path] = field(default_factory=dict)

    def look_at_all(
        self,
        listed: list[PhotoFile],
        forget_missing: bool,
        on_stage: Callable[[str, int, int], None],
    ) -> None:
        videos = [one.path for one in listed if one.problem == VIDEO and not one.skipped]
        # Until its frames are entered, a video is listed as not inspected.
        self.sources |= {item.path.parent: item.path.parent for item in listed}
        ledger = self._enter(
            [PhotoFile(x.path, NOT_REACHED) if x.path in videos else x for x in listed]
        )
        self.name_towers()
        self._look(ledger)
        for video in videos:
            entries = frames_of(video, self.folder, partial(on_stage, f"Reading {video.name}"))
            self.sources |= {frame.path.parent: video.parent for frame in entries[1:]}
            self._look(self._enter(entries))
            retag_frames(self.recorder.engine, video, [frame.path for frame in entries[1:]])
        ledger.tidy(forget_missing)

    def name_towers(self) -> None:
        if self.roots:
            with writing(self.recorder.engine) as db:
                enter_folders(db, self.roots, self.sources)

    def _enter(self, listed: list[PhotoFile]) -> Ledger:
        return Ledger(self.recorder.engine, listed, self.recorder.run)

    def _look(self, ledger: Ledger) -> None:
        recorder = self.recorder
        here = partial(in_parallel, partial(look, recorder.model, recorder.digests))
        self.on_progress(0, len(ledger.todo))
        with closing((self.looks or here)(ledger.todo)) as results:
            for done, result in enumerate(results, 1):
                store(self.folder, result.pictures if isinstance(result, Seen) else {})
                recorder.record(result)
                self.on_progress(done, len(ledger.todo))
