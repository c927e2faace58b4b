"""The forms that several requests share."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

Id = Annotated[int, Field(ge=0, lt=2**63)]
Typed = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4000, pattern="^[^\0]*$")
]
"""A path or a setting, as a person typed it."""
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
SURVEY = "/api/surveys/{key}"


class Signed(BaseModel, extra="forbid"):
    who: Name
