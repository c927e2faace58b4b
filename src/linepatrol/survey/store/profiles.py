"""Reading a profile, with the logo and the catalogue that it names."""

import base64
import io
import re
from pathlib import Path

from PIL import Image

from linepatrol.core.errors import InputError
from linepatrol.core.settings import read_toml, validated
from linepatrol.core.table import read_tables, tidy
from linepatrol.photos.photo import FORMATS, Photo
from linepatrol.survey.record.catalogue import MOST_ENTRIES, Entry
from linepatrol.survey.record.profile import Profile

TITLES = {
    "component": ("component", "component type", "part", "element", "asset component"),
    "fault": ("fault", "defect", "defect type", "condition"),
    "code": ("code", "defect code", "fault code"),
    "title": ("title", "description", "defect description"),
    "action": ("action", "remedy", "recommended action"),
    "severity": ("severity", "priority"),
    "label": ("label",),
}
_NAMES = {title: name for name, titles in TITLES.items() for title in titles}


def read_profile(path: Path) -> Profile:
    values = read_toml(path)
    for key, value in values.items():
        if key.lower() == "catalogue" and isinstance(value, str):
            values[key] = read_catalogue(path.parent / value)
    profile = validated(Profile, values, path)
    if not profile.logo:
        return profile
    Photo(source := path.parent / profile.logo).view(size=(1, 1))  # names the fault, if any
    with Image.open(source, formats=FORMATS) as image:
        (logo := image.convert("RGBA")).thumbnail((600, 200))
    logo.save(encoded := io.BytesIO(), "PNG")
    return profile.model_copy(update={"logo": base64.b64encode(encoded.getvalue()).decode()})


def read_catalogue(path: Path) -> list[Entry]:
    """From each sheet that has the header. A blank component is the one above it."""
    tables = [one for one in read_tables(path, _is_header, MOST_ENTRIES) if not one.is_hidden]
    entries = []
    for table in tables:
        if table.top is None:
            continue
        source = f"{path}, sheet '{table.name}'" if table.name else str(path)
        header, component = _names(table.rows[table.top].cells), ""
        if twice := [name for name in TITLES if header.count(name) > 1]:
            raise InputError(f"{source}: two columns may be the {twice[0]}. Rename one of them.")
        for number, cells in table.rows[table.top + 1 :]:
            place = f"{source}, line {number}"
            if table.width and len(cells) > table.width:
                raise InputError(f"{place} has more cells than the header.")
            named = zip(header, map(tidy, cells), strict=False)
            row = {name: cell for name, cell in named if name and cell}
            if _is_header(cells):
                continue
            component = row.pop("component", component)
            if row:
                given = {"component": component, "fault": row.get("title", "")} | row
                entries.append(validated(Entry, given, place))
    if not entries:
        raise InputError(
            f"{path} needs a header row with the columns component and fault, and a row a defect."
        )
    return entries


def _names(cells: list[str]) -> list[str]:
    return [_NAMES.get(" ".join(re.findall(r"[^\W_]+", tidy(c).casefold())), "") for c in cells]


def _is_header(cells: list[str]) -> bool:
    return "component" in (names := _names(cells)) and bool({"fault", "title"} & {*names})
