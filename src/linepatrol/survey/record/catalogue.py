"""The defects that an inspection can report, and the catalogue of them that ships."""

from pydantic import Field, model_validator

from linepatrol.core.settings import Settings
from linepatrol.survey.record.texts import Detail, Name, Text

MOST_ENTRIES = 2000
OTHER = "other"


class Entry(Settings, coerce_numbers_to_str=True):
    """A `fault` of a `component`. Findings name it by its `label`, as a model names its classes.

    `severity` is suggested unless a rule is for that label.
    """

    component: Name
    fault: Detail = Field(min_length=1)
    label: Text = ""
    code: Detail = ""
    title: Detail = ""
    action: Text = Field("", max_length=2000)
    severity: Detail = ""

    @model_validator(mode="after")
    def _named(self) -> "Entry":
        label = self.label.strip() or f"{self.component}: {self.fault}"
        object.__setattr__(self, "label", label)
        object.__setattr__(self, "title", self.title or label)
        return self

    @property
    def in_words(self) -> str:
        return f"{self.code} {self.title}".strip()


# Component and its code; then each entry's fault, label, severity and action. A code is its place
# here, and a label is kept in surveys, so new entries go last and none is renamed.
_OVERHEAD_LINES = {
    ("insulator", "INS"): [
        ("chipped, cracked or missing shell", "broken", "medium", ""),
        ("burn marks", "flashover", "low", ""),
        ("dirt or salt", "pollution", "low", "Wash the insulator"),
        ("rusty cap or pin", "rusty insulator pin", "medium", "Replace the corroded discs"),
        ("torn shed or bare core", "torn shed", "high", "Replace the insulator"),
        ("hangs out of line", "tilted string", "medium", "Find the cause, and plumb the string"),
    ],
    ("fitting", "FIT"): [
        ("rust", "rusty fitting", "medium", "Replace the fitting"),
        ("worn through", "worn fitting", "high", "Replace the fitting"),
        ("split pin missing or open", "missing split pin", "high", "Fit a new split pin"),
        ("nut loose or missing", "loose clamp", "high", "Tighten the clamp, or replace its nut"),
        ("horn bent or missing", "damaged arcing horn", "medium", "Replace it, and set its gap"),
        ("ring out of place", "damaged corona ring", "medium", "Refit or replace the ring"),
        ("spacer loose or broken", "damaged spacer", "high", "Replace the spacer"),
    ],
    ("damper", "DAM"): [
        ("has moved along", "slipped damper", "medium", "Refit it, and check the strands under it"),
        ("weights droop", "drooping damper", "medium", "Replace the damper"),
        ("gone, or lacks a weight", "missing damper", "medium", "Fit a new damper"),
        ("rust", "rusty damper", "low", "Replace it when a crew is there"),
    ],
    ("conductor", "CON"): [
        ("strands have parted", "broken strands", "critical", "Fit a repair sleeve, or splice"),
        ("strands have opened", "birdcaging", "high", "Fit repair rods"),
        ("arc marks", "burnt conductor", "high", "Count the damaged strands, and repair"),
        ("joint cracked or discoloured", "damaged joint", "critical", "Replace the joint"),
        ("jumper too near the steel", "displaced jumper", "high", "Restore its clearance"),
    ],
    ("earth wire", "EAR"): [
        ("strands have parted", "frayed earth wire", "high", "Fit repair rods, or splice"),
        ("rust", "rusty earth wire", "medium", "Test a sample, and plan to replace it"),
        ("bond loose or cut", "broken earth bond", "high", "Bond it again"),
    ],
    ("steelwork", "STL"): [
        ("rust", "rusty member", "medium", "Clean and paint it; replace it if it has thinned"),
        ("bent or buckled", "bent member", "high", "Replace the member"),
        ("member gone", "missing member", "critical", "Fit a new member"),
        ("bolt loose or gone", "missing bolt", "high", "Fit and tighten the bolt"),
        ("surface rust", "corrosion", "low", "Clean and paint it"),
        ("guard gone or open", "damaged climbing guard", "high", "Mend the guard"),
    ],
    ("pole", "POL"): [
        ("cracked or spalled", "cracked pole", "high", "Test the pole, and repair or replace it"),
        ("rot or holes", "decayed pole", "high", "Test the pole, and treat or replace it"),
        ("out of plumb", "leaning pole", "medium", "Set it upright"),
        ("cross-arm split or tilted", "damaged cross-arm", "high", "Replace the cross-arm"),
        ("stay slack or broken", "slack stay", "high", "Tension or replace the stay"),
    ],
    ("foundation", "FND"): [
        ("cracked or spalled", "cracked foundation", "medium", "Repair the concrete"),
        ("ground washed away", "eroded foundation", "high", "Backfill, and drain the site"),
        ("under soil or water", "buried foundation", "low", "Clear it, and check the stubs"),
    ],
    ("sign", "SGN"): [
        ("danger sign gone", "missing danger sign", "high", "Fit a new sign"),
        ("number or phase plate gone", "missing plate", "low", "Fit a new plate"),
        ("can't be read", "faded sign", "low", "Replace the sign"),
        ("marker ball or diverter damaged", "damaged marker", "medium", "Replace the marker"),
    ],
    ("foreign object", "OBJ"): [
        ("bird's nest", "nest", "medium", "Remove or move it, as the law on nesting birds allows"),
        ("kite, film or other debris", "debris", "high", "Remove it"),
    ],
    ("vegetation", "VEG"): [
        ("tree near a conductor", "tree too close", "high", "Cut it back"),
        ("growth on the structure", "climbing plants", "medium", "Clear it"),
    ],
    (OTHER, "OTH"): [("as its note says", OTHER, "medium", "")],
}
OVERHEAD_LINES = tuple(
    Entry(
        component=component,
        fault=fault,
        label=label,
        code=f"{prefix}-{number}",
        action=action,
        severity=severity,
    )
    for (component, prefix), entries in _OVERHEAD_LINES.items()
    for number, (fault, label, severity, action) in enumerate(entries, 1)
)
