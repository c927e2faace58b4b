"""An evaluation as one self-contained HTML page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.matching import RECALLS, f_score
from linepatrol.evaluation.mistakes import Pair, pairs, worst
from linepatrol.evaluation.results import Evaluation
from linepatrol.evaluation.scores import Scores
from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import FOUND, TRUE, Picture, write_page
from linepatrol.photos.photo import Photo
from linepatrol.photos.pictures import close_up

GALLERY = 12
CONFIDENCES = np.linspace(0, 1, 201)


def write_evaluation(
    path: Path, samples: Sequence[Sample], scores: Scores, evaluation: Evaluation
) -> None:
    every = pairs(scores)
    galleries = [
        [(pair, _picture(pair, samples, scores)) for pair in kind] for kind in worst(every, GALLERY)
    ]
    write_page(
        path,
        "evaluation.html",
        summary=evaluation.model_dump(),
        plots=_plots(scores),
        confusion=Counter((pair.true, pair.said) for pair in every),
        galleries=galleries,
    )


def _plots(scores: Scores) -> list[Picture]:
    judged = {name: matched for name, matched in scores.matches.items() if matched.truths.any()}
    if not judged:
        return []
    curves = {name: (RECALLS, m.precision_by_recall(scores.once)[0]) for name, m in judged.items()}
    plots = [line_plot("Precision against recall, IoU 0.5", "recall", curves, top=1)]
    values = {}
    for name, matches in judged.items():
        precision, recall = matches.at(np.append(CONFIDENCES, scores.thresholds[name]), scores.once)
        values[name] = (precision, recall, f_score(precision, recall))
    for i, title in enumerate(("Precision", "Recall", "F1")):
        lines = {name: (CONFIDENCES, three[i][:-1]) for name, three in values.items()}
        dots = {name: (scores.thresholds[name], three[i][-1]) for name, three in values.items()}
        plots.append(line_plot(title, "confidence (a dot marks the threshold)", lines, 1, dots))
    return plots


def _picture(pair: Pair, samples: Sequence[Sample], scores: Scores) -> Picture:
    """With the true and reported boxes of the mistake's role: strings would hide defects."""
    classes, sample = scores.classes, samples[pair.photo]
    role = classes.defects if (pair.said or pair.true) in classes.defects else classes.components
    said = scores.detections[pair.photo].only(role).above(scores.thresholds)
    marks = [(box, TRUE) for box, _, _ in sample.truth.objects.only(role)]
    marks += [(box, FOUND) for box, _, _ in said]
    return Picture(close_up(Photo(sample.path), pair.box, marks), "image/jpeg", sample.path.name)
