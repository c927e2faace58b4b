"""The inspection run: photos in, a survey with its report out."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from linepatrol.errors import InputError, LinepatrolError
from linepatrol.evaluation.recall import CONFIDENCE, for_recall
from linepatrol.parallel import in_parallel
from linepatrol.photos.files import VIDEO, Found, find_photos
from linepatrol.runtime.model import DEFAULT, Model, Place, load_model
from linepatrol.survey.contents import Survey, read_survey
from linepatrol.survey.database import (
    claim_survey,
    open_database,
    sole_inspector,
    store_setting,
    writing,
)
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.frame_tags import retag_frames
from linepatrol.survey.frames import frames_of
from linepatrol.survey.joining import join_sightings
from linepatrol.survey.ledger import NOT_REACHED, Ledger, absolute
from linepatrol.survey.looking import Looks, Seen, look
from linepatrol.survey.previews import store
from linepatrol.survey.profile import read_profile
from linepatrol.survey.recording import Recorder
from linepatrol.survey.towers.fit import check_fit
from linepatrol.survey.towers.listing import read_tower_list
from linepatrol.survey.towers.placing import place_photos
from linepatrol.survey.towers.register import enter_folders, enter_list

REACH = 100
Progress = Callable[[int, int], None]


def inspect(
    photos: Place | Iterable[Place],
    survey: Place,
    model: Model | Place | Sequence[Place] = DEFAULT,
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
    never inspected and are gone. The survey keeps the `towers` list and the `profile`. `say` is
    told how well that list fits the photos, before any is inspected. `on_stage` gets the progress
    of the work besides inspecting. `recall` sets the defect thresholds, with that `confidence`.
    """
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
    model, folder = model if isinstance(model, Model) else load_model(model), Path(survey)
    if not model.classes.defects:
        raise InputError(f"{model.card.name} has no defect class, so it can't inspect. Use detect.")
    if recall is not None:
        card = for_recall(model.card, recall, CONFIDENCE if confidence is None else confidence)
        model = Model(model.folder, card, model.members)
        say(card.limits[-1])
    kept = {"notice": notice, "profile": profile and read_profile(Path(profile)).model_dump()}
    tower_list, reach = (
        towers and read_tower_list(Path(towers), tower_columns, crs, encoding),
        tower_reach or REACH,
    )
    if tower_list:
        say(" ".join([check_fit(tower_list, list(listed.values()), reach), *tower_list.notes]))
    with ExitStack() as stack:
        looks = stack.enter_context(_cluster(scheduler, model, say)) if scheduler else None
        claim_survey(folder)
        stack.enter_context(sole_inspector(folder))
        is_new = not any((folder / name).exists() for name in ("report.html", "previews"))
        engine = stack.enter_context(open_database(folder, create=is_new))
        # If this run is cut short, an older report must not pass for the whole survey.
        (folder / "report.html").unlink(missing_ok=True)
        with writing(engine) as db:
            for name, value in kept.items():
                if value:
                    store_setting(db, name, value)
            if tower_list:
                enter_list(db, tower_list, reach)
        run = _Run(Recorder(engine, model), folder, looks, on_progress)
        try:
            run.look_at_all(list(listed.values()), forget_missing, on_stage)
        finally:  # what was inspected before a Ctrl-C can be reviewed by tower
            if towers_from_folders:
                with writing(engine) as db:
                    enter_folders(
                        db, inputs, {path.parent: path.parent for path in listed} | run.sources
                    )
            place_photos(engine)
        join_sightings(engine, folder, partial(on_stage, "Matching photos"))
        write_report(contents := read_survey(folder))
    return contents


def _cluster(
    address: str, model: Model, say: Callable[[str], None]
) -> AbstractContextManager[Looks]:
    if not find_spec("distributed"):
        raise LinepatrolError("--scheduler needs the cluster extra: pip install '.[cluster]'")
    from linepatrol.survey.cluster import on_cluster

    return on_cluster(address, model, say)


@dataclass
class _Run:
    """Without `looks`, it looks here. `sources` gives each folder of frames its video's."""

    recorder: Recorder
    folder: Path
    looks: Looks | None
    on_progress: Progress
    sources: dict[Path, Path] = field(default_factory=dict)

    def look_at_all(
        self, listed: list[Found], forget_missing: bool, on_stage: Callable[[str, int, int], None]
    ) -> None:
        videos = [one.path for one in listed if one.problem == VIDEO and not one.skipped]
        # Until its frames are entered, a video is listed as not inspected.
        ledger = self._look([Found(x.path, NOT_REACHED) if x.path in videos else x for x in listed])
        for video in videos:
            entries = frames_of(video, self.folder, partial(on_stage, f"Reading {video.name}"))
            self.sources |= {frame.path.parent: video.parent for frame in entries[1:]}
            self._look(entries)
            retag_frames(self.recorder.engine, video, [frame.path for frame in entries[1:]])
        ledger.tidy(forget_missing)

    def _look(self, listed: list[Found]) -> Ledger:
        recorder = self.recorder
        ledger = Ledger(recorder.engine, listed, recorder.run)
        here = partial(in_parallel, partial(look, recorder.model, recorder.digests))
        self.on_progress(0, len(ledger.todo))
        with closing((self.looks or here)(ledger.todo)) as results:
            for done, result in enumerate(results, 1):
                store(self.folder, result.pictures if isinstance(result, Seen) else {})
                recorder.record(result)
                self.on_progress(done, len(ledger.todo))
        return ledger
