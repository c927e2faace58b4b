"""What every export must say, whatever its format."""

from linepatrol.core.wording import counted
from linepatrol.survey.record.catalogue import OTHER
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.looked_for import components
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.survey import Survey, defect_labels

MARK = "linepatrol export"
"""In each export, so that it can be told from a user's own file."""
NAMED = 15
_DETAILS = {"flown": "Flown on"}


def details(survey: Survey) -> list[tuple[str, str]]:
    """Each with its title, the empty ones too."""
    return [(_DETAILS.get(name, name.title()), text) for name, text in vars(survey.details).items()]


def title(survey: Survey) -> str:
    """It names the component only if the inspection was of one."""
    covered = [one.name for one in components(survey) if one.looked_for or one.orders]
    what = covered[0] if len(covered) == 1 and covered != [OTHER] else "overhead line"
    return f"{what[0].upper()}{what[1:]} inspection report"


def subject(survey: Survey) -> str:
    """What it is about. The folder's name is the operator's own, and nothing for a client."""
    line, flown = survey.details.line, survey.details.flown
    return line or (f"Flight of {flown}" if flown else "Overhead line")


def position(thing: Tower | Finding) -> str:
    if not thing.position_of:
        return ""
    whose = " (the camera's)" if thing.position_of == "camera" else ""
    return f"{thing.latitude:.6f}, {thing.longitude:.6f}{whose}"


def unknown_codes(survey: Survey) -> str:
    """Which open defects have another profile's severity, if any."""
    codes = [
        d.rating for d in survey.defects if survey.profile.lacks(d.rating) and not d.repaired_on
    ]
    if not codes:
        return ""
    return (
        f"Defects with a severity that the profile lacks ({', '.join(sorted(set(codes)))}) count as"
        f" {survey.profile.codes[0]}, the gravest: {len(codes):,}."
    )


def standing(survey: Survey) -> str:
    """Whether it is a draft, and why."""
    total = sum(not defect.is_carried for defect in (*survey.findings, *survey.left_out))
    if not survey.is_draft:
        if total or survey.rejected:
            return f"A person has checked every finding. Rejected, and left out: {survey.rejected}."
        return "There is no finding for a person to check."
    said = ["Draft."]
    if survey.not_inspected:
        said.append(f"Photos not inspected: {len(survey.not_inspected)} of {survey.photos}.")
    elif not survey.outcomes:
        said.append("No photo has been inspected yet.")
    elif survey.is_unfinished:
        said.append("An inspection has not ended. Run it again to resume it.")
    if count := survey.unreviewed:
        said.append(f"Findings still to be checked by a person: {count} of {total}.")
    return " ".join(said)


def selection(survey: Survey) -> str:
    """What `severity` has left out, if it was given."""
    if not survey.least_severity:
        return ""
    return (
        f"Only open defects of severity {survey.least_severity} or graver, and unrated ones, are"
        f" listed. Left out: {len(survey.left_out)}."
    )


def incomplete(missing: int) -> list[str]:
    """The first line of a folder's README, if any photos could not be copied into it."""
    return [f"This folder is not complete. Photos missing: {missing:,}."] if missing else []


def gaps(survey: Survey) -> list[str]:
    """What was not seen."""
    counts = {
        "Photos not inspected": len(survey.not_inspected),
        "Photos with no string seen": len(survey.no_string),
        "Photos too poor to judge": len(survey.too_poor),
        "Photos with no tower": sum(photo.tower_id is None for photo in survey.outcomes),
        "Photos taken out of the survey": len(survey.removed),
        "Towers to fly again": len(survey.refly),
        "Towers not verified": len(survey.unverified),
        "Towers with strings that wait for a person's look": len(survey.waiting),
        "Thermal frames, not inspected for heat": len(survey.thermal),
        "Findings that only an earlier model made, not shown": survey.superseded,
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]


def not_covered(survey: Survey) -> list[str]:
    """A few sentences for the client. `inspect` knows a folder of exported photos by the first."""
    titles = (survey.profile.entry(label).title for label in defect_labels(survey.models))
    return [
        f"The model looks only for: {', '.join(titles) or 'nothing yet'}; heat is not measured, and"
        " other defects are listed only where a person has marked them.",
        *filter(None, [_not_looked_for(survey), _unseen(survey), _waiting(survey)]),
        "Damage that is small, hidden from the camera or on an unusual insulator can be missed, so"
        " a tower with no finding is not proven sound.",
    ]


def _not_looked_for(survey: Survey) -> str:
    names = [one.name for one in components(survey) if not one.is_looked_over and one.name != OTHER]
    names[NAMED:] = [f"and {len(names) - NAMED:,} more"] * (len(names) > NAMED)
    return f"No one has looked over these components: {', '.join(names)}." if names else ""


def _unseen(survey: Survey) -> str:
    if not survey.judged:
        return "Nothing is known of any tower from this flight, since no photo could be judged."
    towers, parts = sum(survey.states.values()), []
    if refly := len(survey.refly):
        parts.append(f"{refly:,} of {counted(towers, 'tower')} must be flown again")
    unverified = [t.expected == 0 for t in survey.unverified if not (t.waiting and t.expected)]
    if strung := unverified.count(False):
        parts.append(f"at {counted(strung, 'tower')} not every string is known to be seen")
    if bare := unverified.count(True):
        parts.append(f"no one has signed off {counted(bare, 'structure')} with no strings")
    if lost := len(survey.not_inspected) + len(survey.no_string) + len(survey.too_poor):
        parts.append(f"{lost:,} of {counted(survey.photos, 'photo')} could not be judged")
    if unplaced := sum(photo.tower_id is None for photo in survey.outcomes):
        parts.append(f"{counted(unplaced, 'photo')} could not be placed at a tower")
    if not parts and survey.waiting:
        return ""
    if not parts:
        is_strung = all(tower.expected != 0 for tower in survey.towers)
        what = "The strings of every tower were" if is_strung else "Every structure was"
        return f"{what} seen, but only from the sides that the photos show."
    sentence = ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"{sentence[0].upper()}{sentence[1:]}."


def _waiting(survey: Survey) -> str:
    if not (towers := survey.waiting):
        return ""
    kinds = sorted({kind for tower in towers for kind in tower.covered.waiting})
    return (
        f"It is not known how well the model finds damage on {' or '.join(kinds)} insulators, so"
        f" {counted(len(towers), 'tower')} can't be cleared until a person has looked along those."
    )


def model_names(survey: Survey) -> str:
    return "; ".join(f"{model['name']}, version {model['version']}" for model in survey.models)


def everything(survey: Survey) -> list[str]:
    lines = [
        *(survey.notice, standing(survey), selection(survey), unknown_codes(survey)),
        *(f"{title}: {text}" for title, text in details(survey) if text),
        *not_covered(survey),
        *(
            f"Looked for on {one.name}: by {'; by '.join(one.looked_for)}."
            for one in components(survey)
            if one.looked_for
        ),
        *(*gaps(survey), str(survey.audit or "")),
        f"Model: {model_names(survey)}." if survey.models else "",
    ]
    return list(filter(None, lines))
