"""What every report must say, whatever its format."""

from typing import Any

from linepatrol.survey.results.contents import Survey, defect_labels

MARK = "linepatrol export"
"""In each export, so that it can be told from a user's own file."""


def standing(survey: Survey) -> str:
    if count := survey.unreviewed:
        return (
            f"Draft. Findings still to be checked by a person: {count} of {len(survey.findings)}."
        )
    if survey.findings or survey.rejected:
        return f"A person has checked every finding. Rejected, and left out: {survey.rejected}."
    return "There is no finding for a person to check."


def gaps(survey: Survey) -> list[str]:
    """What was not seen."""
    counts = {
        "Photos not inspected": len(survey.not_inspected),
        "Photos with no string seen": len(survey.no_string),
        "Photos too poor to judge": len(survey.too_poor),
        "Photos with no tower": sum(one.tower_id is None for one in survey.outcomes),
        "Towers to fly again": len(survey.refly),
        "Towers not verified": len(survey.unverified),
        "Thermal frames, not inspected for heat": len(survey.thermal),
        "Findings that only an earlier model made, not shown": survey.superseded,
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]


def scope(models: list[dict[str, Any]]) -> list[str]:
    """Which defects and materials the models do not cover."""
    if not (covered := defect_labels(models)):
        return ["No photo has been inspected."]
    names = " and ".join(model["name"] for model in models)
    return [
        f"The model ({names}) looks only for: {', '.join(covered)}. Any other defect is in this"
        " report only if a person drew it. Insulators of a material or design that it was not"
        " trained on are not covered. 'No defect seen' is not proof of health.",
        *dict.fromkeys(limit for model in models for limit in model["limits"]),
    ]


def everything(survey: Survey) -> list[str]:
    lines = [
        survey.notice,
        standing(survey),
        *gaps(survey),
        str(survey.audit or ""),
        *scope(survey.models),
    ]
    return list(filter(None, lines))
