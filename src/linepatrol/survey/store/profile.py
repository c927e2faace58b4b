"""A client's profile: its name and logo, its severity codes, and the labels that people may add."""

import base64
import io
import unicodedata
from pathlib import Path
from typing import Annotated, Self

import sqlalchemy as sa
from PIL import Image
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from linepatrol.core.settings import Settings, read_toml, validated
from linepatrol.photos.photo import FORMATS, Photo
from linepatrol.survey.store.database import setting

UNRATED = "unrated"
MOST_STRINGS = 999


def _composed(text: str) -> str:
    """Pasted text may have its accents as separate characters, and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


Text = Annotated[str, AfterValidator(_composed)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=60),
    AfterValidator(_composed),
]


class Severity(Settings, coerce_numbers_to_str=True):
    code: Name
    action: Text = ""


class Profile(Settings):
    """`severities` go from the gravest down. `logo` is a PNG in base 64.

    `strings` is the expected count of towers that have none.
    """

    client: Text = ""
    logo: str = ""
    strings: int | None = Field(None, ge=1, le=MOST_STRINGS)
    labels: tuple[Name, ...] = ("corrosion", "pollution", "nest", "other")
    severities: tuple[Severity, ...] = Field(
        (
            Severity(code="critical", action="Repair at once"),
            Severity(code="high", action="Repair within a month"),
            Severity(code="medium", action="Repair at the next planned outage"),
            Severity(code="low", action="Look again at the next inspection"),
        ),
        min_length=1,
        max_length=9,
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({UNRATED, *self.codes}) <= len(self.severities):
            raise ValueError(f"severity codes must differ from each other and from '{UNRATED}'")
        return self

    @property
    def codes(self) -> list[str]:
        return [severity.code for severity in self.severities]

    def action(self, code: str) -> str:
        return next((one.action for one in self.severities if one.code == code), "")

    def rank(self, code: str) -> int:
        """Lower is graver. An unrated finding comes last."""
        return self.codes.index(code) if code in self.codes else len(self.codes)


def read_profile(path: Path) -> Profile:
    profile = validated(Profile, read_toml(path), path)
    if not profile.logo:
        return profile
    Photo(source := path.parent / profile.logo).view(size=(1, 1))  # names the fault, if any
    with Image.open(source, formats=FORMATS) as image:
        (logo := image.convert("RGBA")).thumbnail((600, 200))
    logo.save(encoded := io.BytesIO(), "PNG")
    return profile.model_copy(update={"logo": base64.b64encode(encoded.getvalue()).decode()})


def stored_profile(db: sa.Connection) -> Profile:
    return Profile.model_validate(setting(db, "profile", {}))
