"""Making a measured heat map of one detection, by any method."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.explanation.measures import Measures, measure
from linepatrol.explanation.probes import Heat, Probe, own_vantage, small_vantage
from linepatrol.explanation.rise import MASKS, d_rise
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

if TYPE_CHECKING:
    from linepatrol.explanation.gradients import Insight

BLIND = "d-rise"
"""The one method that needs nothing but a model's answers."""
METHODS = {
    BLIND: "Hot parts are those that the detection fades without.",
    "detection-cam": "Hot parts raise this detection's score in the layer that made it.",
    "grad-cam": "Hot parts have the features that this detection uses, wherever they are.",
    "eigen-cam": "Hot parts stand out to the network. It is blind to the class and to the box.",
}


@dataclass(frozen=True, eq=False)
class HeatMap:
    probe: Probe
    heat: Heat
    measures: Measures


@dataclass
class Mapper:
    """Explains the detections of `model` in `clean`, or what is left of them in a changed copy."""

    model: Model
    clean: Photo
    masks: int = MASKS
    seed: int = 0
    _insights: dict[Model, "Insight"] = field(default_factory=dict)

    def check(self, method: str, target: Detections) -> None:
        label = target.labels.tolist()[0]
        able = [single for single in self.model.singles if single.has_weights or method == BLIND]
        if not able:
            raise InputError(f"{self.model.card.name} has no weights for {method}. Use {BLIND}.")
        if not any(member.classes.resolve(label) for member in able):
            raise InputError(f"{self.model.card.name} has no class '{label}' for {method}.")

    def map(self, method: str, target: Detections, seen: Photo) -> HeatMap:
        rng = np.random.default_rng(self.seed)
        if method == BLIND:
            probe = small_vantage(self.model, self.clean, target).probe(seen)
            heat = d_rise(probe, self.masks, rng)
        else:
            from linepatrol.explanation.gradients import Insight

            vantage = own_vantage(self.model, self.clean, target)
            if vantage.model not in self._insights:
                self._insights[vantage.model] = Insight.of(vantage.model)
            probe = vantage.probe(seen)
            heat = getattr(self._insights[vantage.model], method.replace("-", "_"))(probe)
        return HeatMap(probe, heat, measure(probe, heat, rng))
