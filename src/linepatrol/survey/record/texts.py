"""The kinds of text that a profile holds."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

LONGEST_DETAIL = 200


def _composed(text: str) -> str:
    """Pasted text may have its accents as separate characters, and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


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
