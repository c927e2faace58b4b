"""Whether a fine-tuned model beats the one that it started from, on groups new to both."""

from collections.abc import Sequence

import numpy as np

from linepatrol.core.classes import Classes
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.scores import Scores
from linepatrol.model.card import DIGEST_LENGTH
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo
from linepatrol.studies import statistics

FEWEST = 5
"""With fewer groups that show a defect, resampling them gives no honest interval."""


def verdict(old: Model, new: Model, held_out: Sequence[Sample]) -> str:
    """A group is usually a tower. Only the defects that both models look for are scored."""
    known = {d for m in (old, new) for d in f"{m.card.trained_on} {m.card.tuned_on}".split()}
    seen = {s.group for s in held_out if Photo(s.path).origin[:DIGEST_LENGTH] in known}
    samples = [s.in_terms_of(new.classes) for s in held_out if s.group not in seen]
    names = new.classes.matching(old.classes)
    specs = {name: new.classes.root[name] for name in names.values()} or new.classes.root
    shared = Classes({name: s.model_copy(update={"part_of": None}) for name, s in specs.items()})
    defective = {s.group for s in samples if len(s.truth.objects.only(shared.defects))}
    if not defective:
        return (
            f"Can't tell whether it beats {old.card.name}: no held-out tower that is new to both"
            " models has a defect. Check more towers, and export them again."
        )

    def scores(model: Model) -> Scores:
        ours, thresholds = shared.matching(model.classes), model.card.thresholds
        found = in_parallel(lambda s: model.detector(Photo(s.path)).renamed(ours), samples)
        limits = dict.fromkeys(shared.names, 1.0) | {ours[name]: thresholds[name] for name in ours}
        return Scores([s.truth for s in samples], list(found), shared, limits)

    both = scores(old), scores(new)
    before, after = (one.overall()["defect_map50"] or 0 for one in both)
    groups = np.unique([s.group for s in samples], return_inverse=True)[1].tolist()
    weights = statistics.resamples(groups)
    earlier, later = (statistics.resampled(one, "defect_map50", weights) for one in both)
    gain = statistics.percentile(after - before, later - earlier)
    facts = (
        f"Held-out towers: {len(set(groups))}, with {len(samples)} photos. Defect mAP50 is"
        f" {after:.3f} for {new.card.name} and {before:.3f} for {old.card.name}"
    )
    if len(defective) < FEWEST:
        return (
            f"{facts}.\nToo few to tell which is better: {len(defective)} of those towers have a"
            f" defect, and it takes {FEWEST}. Keep {old.card.name}, and check more towers."
        )
    if gain.low > 0:
        advice = f"The new model beats {old.card.name}."
    else:
        worse = "The new model is worse" if gain.high < 0 else "The difference may be chance"
        advice = f"{worse}. Keep {old.card.name}."
    return (
        f"{facts}: {gain.mean:+.3f} (95% interval {gain.low:+.3f} to {gain.high:+.3f}).\n{advice}"
    )
