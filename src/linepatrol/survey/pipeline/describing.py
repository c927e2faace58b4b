"""The first pass of a search: each photo's features are computed once, and kept in the survey."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from linepatrol.core.boxes import Pixels
from linepatrol.core.errors import LinepatrolError, PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, Progress, tracked
from linepatrol.inference.patches import Extractor, Grids, describe, views_of
from linepatrol.photos.photo import unchanged
from linepatrol.survey.record.survey import Unread
from linepatrol.survey.store.features import features_file, read_features, store_features
from linepatrol.survey.store.searches import ToSearch


@dataclass(frozen=True)
class Backbone:
    """The `folder` that has the network's weights, or whether to `download` them if need be."""

    folder: Path | None = None
    download: bool = False

    def load(self) -> Extractor:
        if not all(map(find_spec, ("torch", "timm", "safetensors"))):
            raise LinepatrolError("A search needs the train extra: pip install '.[train]'")
        from linepatrol.nets.patches import PatchNet, find_weights

        return PatchNet(find_weights(self.folder, self.download))


class Features:
    """The network is loaded only if a photo has none yet. `unread` are those that can get none."""

    def __init__(self, folder: Path, backbone: Backbone) -> None:
        self.folder, self.backbone = folder, backbone
        self.unread: dict[str, Unread] = {}

    def fill(self, photos: Sequence[ToSearch], on_progress: OnProgress) -> None:
        hopeful = (photo for photo in photos if photo.digest not in self.unread)
        if todo := [p for p in hopeful if not features_file(self.folder, p.digest).exists()]:
            on_progress(Progress("describing", 0, len(todo)))
            # Only decoding is spread over threads, since the network has its own.
            with closing(in_parallel(self._views, todo)) as decoded:
                each = zip(todo, decoded, strict=True)
                for photo, views in tracked(each, "describing", len(todo), on_progress):
                    self._store(photo, views)

    def of(self, photo: ToSearch) -> Grids | None:
        if photo.digest in self.unread:
            return None
        grids = read_features(self.folder, photo.digest, photo.size)
        return grids or self._store(photo, self._views(photo))

    @cached_property
    def _extractor(self) -> Extractor:
        return self.backbone.load()

    def _views(self, photo: ToSearch) -> list[Pixels] | None:
        try:
            return views_of(unchanged(photo.path, photo.digest))
        except PhotoError as error:
            self.unread[photo.digest] = Unread(photo.path, error.reason)
            return None

    def _store(self, photo: ToSearch, views: list[Pixels] | None) -> Grids | None:
        if not views:
            return None
        store_features(self.folder, photo.digest, grids := describe(views, self._extractor))
        return grids
