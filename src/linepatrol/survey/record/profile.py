"""A client's profile: its details, severities and rules, labels, columns and file names."""

import re
from collections import Counter
from functools import cached_property, partial
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from linepatrol.core.settings import Settings
from linepatrol.survey.record.catalogue import MOST_ENTRIES, OTHER, OVERHEAD_LINES, Entry
from linepatrol.survey.record.texts import Detail, Name, Text

UNRATED = "unrated"
MOST_STRINGS = 999
UNCOUNTED = 12
"""A string whose discs are not counted is taken to have so many, for rules by share."""
FIELD = re.compile(r"\{([^{}]*)\}")
"""A field in a pattern for names."""
_SHARED_FIELDS = ("client", "reference", "line", "date")
_USUAL: dict[tuple[str, str], dict[str, object]] = {
    ("critical", "Repair at once"): {"days": 2},
    ("high", "Repair within a month"): {"days": 30},
    ("medium", "Repair at the next planned outage"): {"days": 180},
    ("low", "Look again at the next inspection"): {"days": 365, "crew": False},
}


def _pattern(own: tuple[str, ...], pattern: str) -> str:
    fields = (*own, *_SHARED_FIELDS)
    pattern = FIELD.sub(lambda field: f"{{{field[1].strip().lower()}}}", pattern)
    if set(FIELD.findall(pattern)) - set(fields) or set("{}") & set(FIELD.sub("", pattern)):
        raise ValueError(f"its fields can be {', '.join(f'{{{name}}}' for name in fields)}")
    if set("/\\") & set(pattern):
        raise ValueError("it names a file and not its folder, so it can have no slash")
    return pattern


Paper = Literal["a4", "letter"]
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
    A `catalogue` takes the place of the one that ships, and `labels` are offered beside either.
    """

    client: Text = ""
    line: Detail = ""
    contractor: Detail = ""
    pilot: Detail = ""
    aircraft: Detail = ""
    reference: Detail = ""
    logo: str = ""
    paper: Paper = "a4"
    strings: int | None = Field(None, ge=0, le=MOST_STRINGS)
    catalogue: tuple[Entry, ...] | None = Field(None, min_length=1, max_length=MOST_ENTRIES)
    labels: tuple[Name, ...] = ()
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
        labels = Counter(entry.label.casefold() for entry in self.catalogue or ())
        for entry in self.catalogue or ():
            if labels[entry.label.casefold()] > 1:
                raise ValueError(f"the catalogue has '{entry.label}' twice")
            if entry.severity and not self._code_like(entry.severity):
                raise ValueError(
                    f"the catalogue gives '{entry.label}' the severity '{entry.severity}', but the"
                    f" severities are {', '.join(self.codes)}"
                )
        if "{kind}" not in self.file_names:
            raise ValueError("file_names needs {kind}, which tells a delivery's files apart")
        if len({title.casefold() for title in self.columns.values()}) < len(self.columns):
            raise ValueError("columns must have titles that differ from each other")
        return self

    @property
    def codes(self) -> list[str]:
        return [severity.code for severity in self.severities]

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.catalogue or OVERHEAD_LINES

    @property
    def components(self) -> list[str]:
        return list(dict.fromkeys(entry.component for entry in self.entries))

    @property
    def of_strings(self) -> str:
        """The component that strings are."""
        return self.entry("broken").component

    def entry(self, label: str) -> Entry:
        """For any label. One that the catalogue lacks has no code."""
        if own := self._entries.get(label.casefold()):
            return own
        changes = {"label": label, "title": label, "code": ""}
        return _SHIPPED.get(label.casefold(), _SHIPPED[OTHER]).model_copy(update=changes)

    @cached_property
    def rules_in_force(self) -> list[Rule]:
        """The gravest first."""
        usual = USUAL_RULES if self._has_usual_codes else ()
        rules = usual if self.rules is None else self.rules
        return sorted(rules, key=lambda rule: self.rank(rule.severity))

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.label.casefold(): entry for entry in self.entries}

    @property
    def _has_usual_codes(self) -> bool:
        return {code for code, _ in _USUAL} <= set(self.codes)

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
        """The gravest severity that a rule gives; with no rule for the label, its entry's; or "".

        `damaged` counts the string's damaged discs: those with this label, and those with any.

        >>> [Profile().suggest("broken", (n, n), 14) for n in (1, 2, 5)]
        ['medium', 'high', 'critical']
        """
        rules = [
            r for r in self.rules_in_force if (r.label or label).casefold() == label.casefold()
        ]
        codes = [] if any(rule.label for rule in rules) else [self._usual_for(label)]
        for rule in rules:
            count = damaged[0 if rule.label else 1]
            percent = 100 * count / (discs or max(count, UNCOUNTED))
            if count >= rule.damaged_discs and percent >= rule.damaged_percent:
                codes.append(rule.severity)
        return min(codes, key=self.rank, default="")

    def _usual_for(self, label: str) -> str:
        """The shipped severities mean nothing among other codes, and `rules = []` is for none."""
        entry = self.entry(label)
        if self.catalogue and label.casefold() in self._entries:
            return self._code_like(entry.severity) or self.codes[(len(self.codes) - 1) // 2]
        return entry.severity if self._has_usual_codes and self.rules != () else ""

    def _code_like(self, text: str) -> str:
        return next((code for code in self.codes if code.casefold() == text.casefold()), "")


_SHIPPED = {entry.label: entry for entry in OVERHEAD_LINES}
_NOT_RATED = Severity(code=UNRATED)
