"""The kinds of architecture that a card can state: how a model's graphs make a detector."""

from typing import Annotated, Literal

from pydantic import Field

from linepatrol.core.settings import Settings
from linepatrol.recipes.schema import Sampling, Strips

Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
"""A file or folder directly in the model's folder."""


class Dense(Settings):
    """One graph gives a box and scores for every cell of a view."""

    kind: Literal["dense"] = "dense"


class Following(Settings):
    """As `Dense`, with maps of the strings' centre lines and discs, to look along each."""

    kind: Literal["strips"] = "strips"
    strips: Strips


class Diffusion(Settings):
    """IDDet: the decoder turns random boxes into detections, on the encoder's features."""

    kind: Literal["diffusion"] = "diffusion"
    sampling: Sampling


class Proposals(Settings):
    """Faster R-CNN: the decoder classifies the best of the encoder's proposals."""

    kind: Literal["proposals"] = "proposals"


class Ultralytics(Settings):
    """An imported graph. `outputs` has our name for each of its classes; None drops one.

    Its output for a view is, by `layout`: centre, size and a score a class, in a column a cell;
    rows of corners, score and class; or those two kinds of row from RT-DETR, which gives centre
    and size in shares of the view.
    """

    kind: Literal["ultralytics"] = "ultralytics"
    layout: Literal["cells", "boxes", "queries", "ranked-queries"]
    size: tuple[int, int]
    any_size: bool
    stride: int
    batch: int
    half: bool
    outputs: list[str | None]


class Fusion(Settings):
    """Weighted boxes fusion of the models in these subfolders."""

    kind: Literal["fusion"] = "fusion"
    members: list[Name] = Field(min_length=2)


class Combined(Settings):
    """The model in each of these subfolders alone reports the classes listed for it."""

    kind: Literal["combined"] = "combined"
    members: dict[Name, list[str]] = Field(min_length=2)


class Examples(Settings):
    """A saved search: no graph, but what its examples look like in these `features`."""

    kind: Literal["examples"] = "examples"
    features: str


Architecture = (
    Dense | Following | Diffusion | Proposals | Ultralytics | Fusion | Combined | Examples
)
