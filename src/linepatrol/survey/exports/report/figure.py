"""A picture with its caption."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image


@dataclass(frozen=True)
class Figure:
    """A JPEG: a file in the survey's folder, or its bytes where that can't be written to."""

    source: Path | bytes
    caption: str

    def read(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()

    def size(self) -> tuple[int, int]:
        with Image.open(io.BytesIO(self.read())) as image:
            return image.size
