"""A one-stage detector that also maps strings, so that inference can follow each."""

import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.model.architecture import Following
from linepatrol.nets.base import Export, Graph, as_images, full_precision
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.layers.head import Prediction
from linepatrol.nets.layers.string_maps import LINE, WIDTH, MapHead, TraitHead, map_loss, trait_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe

GAINS = (1.0, 0.5, 0.25)
"""Of the line, disc and shape terms, times the recipe's `loss.maps`."""
TRAIT_GAIN = 0.5


class FollowingNet(OneStage):
    terms: tuple[str, ...] = (*OneStage.terms, "line", "disc", "shape")

    def __init__(self, recipe: Recipe, classes: int, download: bool = False) -> None:
        super().__init__(recipe, classes, download)
        self.architecture = Following(strips=recipe.strips)
        self.maps = MapHead(self.neck.widths[0])
        self.traits = TraitHead(self.neck.widths[0]) if recipe.net.traits else None
        self.terms += ("kind", "sight") * recipe.net.traits

    def loss_at(self, levels: list[Tensor], prediction: Prediction, targets: Targets) -> Tensor:
        maps, gain = self.maps(levels[0]).float(), self.box_loss.settings.maps
        with full_precision(maps):
            terms = zip(GAINS, map_loss(maps, targets.maps), strict=True)
            own = torch.stack([gain * share * term for share, term in terms])
        if self.traits:
            traits = self.traits(levels[0]).float()
            with full_precision(traits):
                own = torch.cat([own, gain * TRAIT_GAIN * trait_loss(traits, targets.maps)])
        return torch.cat([super().loss_at(levels, prediction, targets), own])

    def presence(self, image: Tensor, labelled: Tensor) -> Tensor:
        """A centre line alone can give a string, so it counts too."""
        levels = self.levels(image)
        boxed = functional.softplus(self.head(levels).class_logits[0]) * labelled
        return boxed.sum() + functional.softplus(self.maps(levels[0])[:, LINE]).sum() / 16

    def detect(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """Also gives the maps (B, 5 or 11, H / 4, W / 4) that `tracing.Maps` describes."""
        levels = self.levels(as_images(pixels))
        prediction, maps = self.head(levels), self.maps(levels[0])
        readable = [maps[:, :WIDTH].sigmoid(), maps[:, WIDTH:]]
        if self.traits:
            readable.append(self.traits.probabilities(levels[0]))
        return prediction.boxes(), prediction.class_logits.sigmoid(), torch.cat(readable, 1)

    def exports(self) -> dict[str, Export]:
        return {"detector": Export.of_view(Graph(self, self.detect), "boxes", "scores", "maps")}
