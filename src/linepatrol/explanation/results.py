"""What `explain` gives. The names are those of `explanation.json`, and files are in its folder."""

from collections.abc import Sequence

from linepatrol.core.boxes import Box
from linepatrol.evaluation.results import Result
from linepatrol.explanation.clouds import Filters
from linepatrol.explanation.measures import SHARES


class MapResult(Result):
    """A heat map of one detection in one `scene`: clean, attacked or defended."""

    method: str
    file: str
    scene: str
    score: float
    reported: bool
    clean_score: float
    blank: bool
    points: bool
    """Whether its hottest point is in the box. `chance` is how often a random one would be."""
    chance: float
    deletion: list[float]
    random_deletion: list[float]
    deletion_area: float | None
    random_deletion_area: float | None


class CloudResult(Result):
    """`points` is how many were kept, and `removed` the share that was not."""

    points: int
    removed: float
    npy: str
    ply: str


class ExplainedDetection(Result):
    label: str
    score: float
    box: Box
    maps: list[MapResult]
    stride: int
    clouds: dict[str, CloudResult]


class Explanation(Result):
    """One photo's explained `detections`. `left_out` counts those past `top`."""

    photo: str
    model: str
    attack: str | None
    seed: int
    filters: Filters
    left_out: int
    deleted_shares: Sequence[float] = SHARES
    detections: Sequence[ExplainedDetection] = ()
