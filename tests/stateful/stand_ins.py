"""What is not the record, answered from the made-up world: pixels, networks, placing, reports."""

import tempfile
from copy import copy
from itertools import combinations
from types import SimpleNamespace

import sqlalchemy as sa
from PIL import Image
from stateful.world import MODELS, SCORES, SIZE, STEEL, STRINGS, position, string_box

import linepatrol
from linepatrol.api.surveys import carry_over
from linepatrol.core.boxes import Detections
from linepatrol.datasets.drawn.tags import Shot, exif, xmp
from linepatrol.photos.files import PhotoFile
from linepatrol.photos.tags import Tags
from linepatrol.survey.exports import own_report
from linepatrol.survey.pipeline import inspection, matching
from linepatrol.survey.pipeline.locating import Proposals
from linepatrol.survey.pipeline.looking import Seen
from linepatrol.survey.record.coverage import DARK
from linepatrol.survey.record.observations import Link, LocatedString, OnDisc, Placing, key_of
from linepatrol.survey.store import previews, saying
from linepatrol.survey.store.matching import shown_boxes

_ARMS = (-6, 20), (5, 24), (-4, 31)
"""Each string's metres north of its tower, and its height."""
_METRE = 1 / 111_200


class StandIns:
    """A photo's digest is its name. `begin` forgets the photos of the world before."""

    def __init__(self, patch, scratch):
        self.photos, self.random = {}, None
        shipped, self.models = linepatrol.load_model(), []
        for number in MODELS:
            self.models.append(model := copy(shipped))
            model.number = number
        patch.setattr(type(shipped), "digest", property(lambda model: f"model {model.number}"))
        patch.setattr(inspection, "look", self._look)
        patch.setattr(matching, "link_years", lambda *_, **__: None)
        patch.setattr(carry_over, "link_years", lambda *_: None)
        patch.setattr(matching.matching, "shown_boxes", self._shown_boxes)
        patch.setattr(matching, "locate", self._locate)
        patch.setattr(matching, "overlapping", self._overlapping)
        patch.setattr(previews, "previews", lambda *_, **__: None)
        patch.setattr(own_report, "write_report", lambda _, path: path.write_text("a report"))
        patch.setattr(saying, "secrets", SimpleNamespace(token_hex=self._token))
        patch.setattr(tempfile, "tempdir", str(scratch))
        patch.setattr(sa, "create_engine", _compiling_once(sa.create_engine))

    def begin(self, random):
        self.photos, self.random = {}, random

    def save(self, photo, path):
        """The file has the photo's tags, and no more."""
        self.photos[photo.name] = photo
        path.parent.mkdir(parents=True, exist_ok=True)
        if photo.is_unreadable:
            path.write_text(photo.name)
        elif photo.is_stray:
            Image.new("RGB", (8, 8)).save(path)
        else:
            shot = Shot(photo.taken, *_camera(photo), 30, 0, -20)
            Image.new("RGB", (8, 8)).save(path, exif=exif(shot), xmp=xmp(shot))

    def _token(self, size):
        return self.random.randbytes(size).hex()

    def _look(self, model, inspected, path):
        photo = self.photos[path.stem]
        if photo.is_unreadable:
            return PhotoFile.unreadable(path, "it is no picture")
        boxes = [(string_box(string), "insulator", 0.99) for string in photo.strings]
        for thing, label in photo.reports[model.number].items():
            boxes.append((thing.box(2 * model.number), label, SCORES[label]))
        found = None if photo.name in inspected else Detections.of(*zip(*boxes, strict=True))
        tags = Tags(None if photo.is_stray else _camera(photo), photo.taken, 0, -20)
        flaw = DARK if photo.is_dark else None
        return Seen(path, photo.name, SIZE, tags, found, flaw, [flaw] * len(photo.strings), {})

    def _spots(self, photos, shown):
        for facts in photos:
            photo = self.photos[facts.digest]
            for spot in (spot for spot in facts.spots if spot.key in shown):
                yield photo, photo.thing_at(spot.box), spot

    def _shown_boxes(self, db, ids):
        self.shown = shown_boxes(db, ids)
        return self.shown

    def _locate(self, rows, _site, _batch):
        photos, shown = [photo for _, photo in rows], self.shown
        batch = key_of([(photo.digest, photo.run) for photo in photos], sorted(shown.items()))
        placed = [facts for facts in photos if self.photos[facts.digest].can_be_placed]
        made = Proposals(batch, placings={facts.digest: Placing({}, [], {}) for facts in photos})
        for tower in sorted({self.photos[facts.digest].tower for facts in placed}):
            latitude, longitude = position(tower)
            for string, (north, height) in zip(STRINGS, _ARMS, strict=True):
                where = latitude + north * _METRE, longitude, height, None, (0.0, 0.0, -0.75)
                made.strings.append(
                    LocatedString(f"{batch}/{tower}/{string}", batch, True, 10, *where)
                )
        for photo in (self.photos[facts.digest] for facts in placed):
            for index, string in enumerate(photo.strings):
                made.placings[photo.name].strings[index] = f"{batch}/{photo.tower}/{string}"
        spots = list(self._spots(placed, shown))
        for photo, (tower, string, disc), spot in spots:
            on = OnDisc(f"{batch}/{tower}/{string}", disc, disc / 10, len(placed))
            made.placings[photo.name].spots[spot.key] = OnDisc(None) if disc == STEEL else on
        made.links = _links(spots)
        return made

    def _overlapping(self, _folder, photos, shown, _located):
        spots = self._spots((facts for _, facts in photos), shown)
        yield _links([(photo, *rest) for photo, *rest in spots if photo.overlaps])


def _links(spots):
    """Matching misses some, and is never wrong."""
    links = set()
    for (here, ours, a), (there, theirs, b) in combinations(spots, 2):
        if here is not there and ours == theirs and a.label == b.label:
            links.add(Link(True, a.key, b.key))
        elif here is not there and ours[:2] == theirs[:2] and STEEL not in (ours.disc, theirs.disc):
            links.add(Link(False, a.key, b.key))
    return links


def _camera(photo):
    latitude, longitude = position(photo.tower)
    return latitude - 12 * _METRE, longitude


def _compiling_once(create_engine):
    """Every verb makes engines, and each would spend most of its time compiling the same SQL."""
    shared, dialects = sa.util.LRUCache(2000), []

    def create(*arguments, **options):
        engine = create_engine(*arguments, execution_options={"compiled_cache": shared}, **options)
        dialects[1:] = [engine.dialect]
        engine.dialect = dialects[0]
        return engine

    return create
