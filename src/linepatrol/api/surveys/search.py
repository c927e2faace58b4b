"""`search`: more findings like the confirmed ones of a label."""

from pathlib import Path

from linepatrol.api.review.opening import open_survey
from linepatrol.api.review.searching import TOP, Searched, find_more
from linepatrol.core.progress import OnProgress, Progress, quiet
from linepatrol.model.loading import Place


def search(
    survey: Place,
    label: str,
    *,
    top: int = TOP,
    save: Place | None = None,
    backbone: Place | None = None,
    download: bool = False,
    on_progress: OnProgress = quiet,
) -> Searched:
    """Add unreviewed findings that look like the confirmed ones of a label.

    They replace the last search's that no one has decided on. The first search describes every
    photo, which is slow and resumes; later ones take seconds.

    Args:
        top: The most proposals that wait for a decision.
        save: A new folder for what was learnt, which `inspect` takes as a model.
        backbone: A folder with DINOv2's model.safetensors.
        download: Get DINOv2 from the Hugging Face Hub, unless it is on this computer.

    Example:
        print(linepatrol.search("survey", "nest", save="nests"))
        linepatrol.inspect("next-flight", "next-survey", "nests")
    """
    with open_survey(survey) as opened:
        searched = find_more(
            opened,
            label,
            top=top,
            save=Path(save) if save else None,
            backbone=Path(backbone) if backbone else None,
            download=download,
            on_progress=on_progress,
        )
        on_progress(Progress("reporting", 0, 1, "drawing the report's pictures"))
    return searched
