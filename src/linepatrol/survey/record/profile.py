"""A client's profile: its details, severities and rules, labels, columns and file names."""

import re
import unicodedata
from functools import cached_property, partial
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from linepatrol.core.settings import Settings

UNRATED = "unrated"
MOST_STRINGS = 999
LONGEST_DETAIL = 200
FIELD = re.compile(r"\{([^{}]*)\}")
"""A field in a pattern for names."""
_SHARED_FIELDS = ("client", "reference", "line", "date")
_USUAL: dict[tuple[str, str], dict[str, object]] = {
    ("critical", "Repair at once"): {"days": 2},
    ("high", "Repair within a month"): {"days": 30},
    ("medium", "Repair at the next planned outage"): {"days": 180},
    ("low", "Look again at the next inspection"): {"days": 365, "crew": False},
}


def _composed(text: str) -> str:
    """Pasted text may have its accents as separate characters, and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _pattern(own: tuple[str, ...], pattern: str) -> str:
    fields = (*own, *_SHARED_FIELDS)
    pattern = FIELD.sub(lambda field: f"{{{field[1].strip().lower()}}}", pattern)
    if set(FIELD.findall(pattern)) - set(fields) or set("{}") & set(FIELD.sub("", pattern)):
        raise ValueError(f"its fields can be {', '.join(f'{{{name}}}' for name in fields)}")
    if set("/\\") & set(pattern):
        raise ValueError("it names a file and not its folder, so it can have no slash")
    return pattern


Paper = Literal["a4", "letter"]
Text = Annotated[str, AfterValidator(_composed)]
Detail = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=LONGEST_DETAIL),
    AfterValidator(_composed),
]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=60),
    AfterValidator(_composed),
]
FilePattern = Annotated[Name, AfterValidator(partial(_pattern, ("kind",)))]
PhotoPattern = Annotated[
    Name, AfterValidator(partial(_pattern, ("photo", "tower", "time", "number")))
]


class Severity(Settings, coerce_numbers_to_str=True):
    """Work is due `days` after the flight. Without `crew`, a defect is only to be watched."""

    code: Name
    action: Text = ""
    days: int | None = Field(None, ge=0, le=36_500)
    crew: bool = True

    @model_validator(mode="before")
    @classmethod
    def _as_usual(cls, values: object) -> object:
        """A usual severity has its usual period, unless another is given."""
        if not isinstance(values, dict):
            return values
        return _USUAL.get((str(values.get("code")), str(values.get("action"))), {}) | values


class Rule(Settings, coerce_numbers_to_str=True):
    """Suggests `severity` once a string has at least so many damaged discs, and so large a share.

    With a `label`, it is for findings of that label, and counts only the discs that have it.
    """

    severity: Name
    label: Name | None = None
    damaged_discs: int = Field(0, ge=0, le=999)
    damaged_percent: float = Field(0, ge=0, le=100)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if 0 < self.damaged_percent < 1:
            raise ValueError("damaged_percent is out of 100: write 30, not 0.3")
        return self


USUAL_RULES = (
    Rule(label="broken", damaged_percent=30, severity="critical"),
    Rule(label="broken", damaged_discs=4, severity="critical"),
    Rule(label="broken", damaged_discs=2, severity="high"),
    Rule(label="broken", severity="medium"),
    Rule(label="flashover", damaged_percent=50, severity="medium"),
    Rule(label="flashover", severity="low"),
)


class Profile(Settings, coerce_numbers_to_str=True):
    """`severities` go from the gravest down. `logo` is a PNG in base 64.

    `strings` is the expected count of towers that have none. `columns` maps the findings table's
    columns to the client's titles. With no `rules`, the usual ones hold if their codes are there.
    """

    client: Text = ""
    line: Detail = ""
    contractor: Detail = ""
    pilot: Detail = ""
    aircraft: Detail = ""
    reference: Detail = ""
    logo: str = ""
    paper: Paper = "a4"
    strings: int | None = Field(None, ge=1, le=MOST_STRINGS)
    labels: tuple[Name, ...] = ("corrosion", "pollution", "nest", "other")
    severities: tuple[Severity, ...] = Field(
        tuple(Severity(code=code, action=action) for code, action in _USUAL),
        min_length=1,
        max_length=9,
    )
    rules: tuple[Rule, ...] | None = Field(None, max_length=200)
    file_names: FilePattern = "{kind}"
    photo_names: PhotoPattern = "{photo}"
    columns: dict[Name, Name] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({UNRATED, *self.codes}) <= len(self.severities):
            raise ValueError(f"severity codes must differ from each other and from '{UNRATED}'")
        for rule in self.rules or ():
            if rule.severity not in self.codes:
                raise ValueError(
                    f"a rule suggests '{rule.severity}', but the severities are"
                    f" {', '.join(self.codes)}"
                )
        if "{kind}" not in self.file_names:
            raise ValueError("file_names needs {kind}, which tells a delivery's files apart")
        if len({title.casefold() for title in self.columns.values()}) < len(self.columns):
            raise ValueError("columns must have titles that differ from each other")
        return self

    @property
    def codes(self) -> list[str]:
        return [severity.code for severity in self.severities]

    @cached_property
    def rules_in_force(self) -> list[Rule]:
        """The gravest first."""
        has_usual_codes = {rule.severity for rule in USUAL_RULES} <= set(self.codes)
        usual = USUAL_RULES if has_usual_codes else ()
        rules = usual if self.rules is None else self.rules
        return sorted(rules, key=lambda rule: self.rank(rule.severity))

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {code: rank for rank, code in enumerate(self.codes)}

    def lacks(self, code: str) -> bool:
        """Whether it is another profile's code. How grave that is can't be told."""
        return code not in self._ranks and code not in ("", UNRATED)

    def severity(self, code: str) -> Severity:
        """A code that it lacks is as the gravest. That and an unrated finding need a crew."""
        if self.lacks(code):
            return self.severities[0].model_copy(update={"code": code, "crew": True})
        return self.severities[self._ranks[code]] if code in self._ranks else _NOT_RATED

    def rank(self, code: str) -> int:
        """Lower is graver. A code that it lacks is as the gravest, and unrated comes last."""
        return 0 if self.lacks(code) else self._ranks.get(code, len(self.severities))

    def title(self, column: str, usual: str) -> str:
        """The client's title for a column, or else the `usual` one."""
        return next((t for name, t in self.columns.items() if name.casefold() == column), usual)

    def suggest(self, label: str, damaged: tuple[int, int], discs: int | None) -> str:
        """The gravest severity that a rule gives, or "".

        `damaged` counts the string's damaged discs: those with this label, and those with any.

        >>> [Profile().suggest("broken", (n, n), 14) for n in (1, 2, 5)]
        ['medium', 'high', 'critical']
        """
        for rule in self.rules_in_force:
            if rule.label and rule.label.casefold() != label.casefold():
                continue
            count = damaged[0 if rule.label else 1]
            percent = 100 * count / discs if discs else 0
            if count >= rule.damaged_discs and percent >= rule.damaged_percent:
                return rule.severity
        return ""


_NOT_RATED = Severity(code=UNRATED)
