"""The defects that a run can't learn, for want of labels."""

from collections.abc import Sequence

from linepatrol.core.classes import Classes
from linepatrol.core.wording import counted
from linepatrol.datasets.sample import Sample

FEWEST = 10
"""Training boxes of a defect. Fewer would be learnt by heart, and cost what the model knew."""


def scarce(train: Sequence[Sample], wanted: Classes, known: Classes) -> dict[str, str]:
    """Why each such defect is left out. `known` are the starting model's classes."""
    truths = [sample.in_terms_of(wanted).truth for sample in train]
    old, reasons = wanted.matching(known).values(), {}
    for name in wanted.defects:
        boxes = sum(int(truth.objects.among([name]).sum()) for truth in truths)
        searched = sum(name in truth.labelled for truth in truths)
        if boxes < FEWEST:
            have = f"{boxes} box{'es' * (boxes != 1)}"
            reasons[name] = f"the training photos have {have} of it, and it takes {FEWEST}"
        elif name not in old and searched < min(FEWEST, len(truths)):
            reasons[name] = (
                "a new class needs photos that show where it is not, and training has"
                f" {counted(searched, 'fully checked photo')} of the {FEWEST} that it takes"
            )
    return reasons
