"""The placemarks of a KML or KMZ file, folder by folder.

GDAL's reader keeps neither the folders above a folder nor the table in a description.
"""

import html
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement
from xml.sax import SAXException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml.expatreader import create_parser

from linepatrol.core.errors import InputError
from linepatrol.core.table import Limit, Row, Table, tidy
from linepatrol.core.text import decode, encoding_of, is_unicode
from linepatrol.survey.towers.lists.geometry import Kind, Part, Point, Shape, shape_of
from linepatrol.survey.towers.lists.layers import DAMAGED_ARCHIVE, Sheet

Folders = tuple[str, ...]
Placemark = tuple[dict[str, str], Shape | None]
MAX_DEPTH = 100
_CELL = r"<t[dh]\b[^<>]*>((?:[^<]|<(?!/?t[dhr]\b|table))*+)</t[dh]>\s*"
_PAIR = re.compile(rf"(?i)<tr\b[^<>]*>\s*{_CELL}{_CELL}</tr>")
_KINDS: dict[str, Kind] = {"Point": "point", "LineString": "line", "LinearRing": "area"}


def read_kml(path: Path, limit: Limit, encoding: str | None) -> list[Sheet]:
    reader, guessed = _Reader(limit), ""
    try:
        documents = _documents(path)
        limit.count(sum(content.count(b"<Placemark") for content in documents.values()), 0)
        for content in documents.values():
            read_as = encoding or encoding_of(content, is_xml=True)
            guessed = guessed if encoding or is_unicode(read_as) else read_as
            # With no namespaces, since ArcGIS uses a prefix that it does not declare.
            parser, text = create_parser(), decode(content, read_as, path).lstrip()
            parser.setContentHandler(reader)
            for at in range(0, len(text), 2**20):
                parser.feed(text[at : at + 2**20])
            parser.close()
    except (*DAMAGED_ARCHIVE, SAXException) as error:
        raise InputError(f"{path} can't be read as a map file: {error}") from None
    for link in reader.links:
        if PurePosixPath(link).name not in {PurePosixPath(name).name for name in documents}:
            raise InputError(
                f"{path} links to '{link[:100]}', which may hold towers and is not fetched. Save"
                " the places themselves in the file, or remove the link."
            )
    names = _line_names(
        [place for place, placemarks in reader.folders.items() if _has_tower(placemarks)]
    )
    return [
        _sheet(names.get(place) or " / ".join(place[-1:]), placemarks, guessed)
        for place, placemarks in reader.folders.items()
    ]


def _documents(path: Path) -> dict[str, bytes]:
    if path.suffix.lower() == ".kml":
        return {path.name: path.read_bytes()}
    with zipfile.ZipFile(path) as archive:
        return {
            name: archive.read(name)
            for name in archive.namelist()
            if name.lower().endswith(".kml") and not PurePosixPath(name).name.startswith("._")
        }


class _Reader(ContentHandler):
    """Holds only the placemark that it is in, so that a large file takes little memory."""

    def __init__(self, limit: Limit) -> None:
        self.limit = limit
        self.folders: dict[Folders, list[Placemark]] = defaultdict(list)
        self.links: list[str] = []
        self._open, self._text = [Element("")], list[str]()

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if len(self._open) > MAX_DEPTH:
            raise ValueError(f"it is nested over {MAX_DEPTH} deep")
        self._open.append(SubElement(self._open[-1], name.rpartition(":")[2], dict(attrs.items())))
        if self._open[-2].tag != "description":  # which may hold bare HTML
            self._text = []

    def characters(self, content: str) -> None:
        self._text.append(content)

    def endElement(self, name: str) -> None:
        element = self._open.pop()
        element.text = "".join(self._text).strip()
        if self._open[-1].tag != "description":
            self._text = []
        if element.tag == "NetworkLink":
            self.links.append(element.findtext(".//href", ""))
        elif element.tag == "Placemark":
            above = (ancestor for ancestor in self._open if ancestor.tag in ("Folder", "Document"))
            place = tuple(filter(None, (tidy(ancestor.findtext("name", "")) for ancestor in above)))
            self.limit.count(0, len(cells := _cells(element)))
            try:
                self.folders[place].append((cells, shape_of(list(_parts(element)))))
            except ValueError:
                raise ValueError(f"placemark '{cells['Name']}' has bad coordinates") from None
        if element.tag in ("Placemark", "Style", "StyleMap"):
            del self._open[-1][-1]


def _cells(placemark: Element) -> dict[str, str]:
    def plain(markup: str) -> str:
        text = html.unescape(re.sub(r"<[^<>]*>", " ", markup)).strip()
        return "" if text == "<Null>" else text

    description = placemark.findtext("description", "")
    table = {plain(title): plain(value) for title, value in _PAIR.findall(description)}
    table |= {
        datum.get("name", ""): datum.findtext("value", "") for datum in placemark.iter("Data")
    }
    table |= {datum.get("name", ""): datum.text or "" for datum in placemark.iter("SimpleData")}
    name = placemark.findtext("name") or table.get("Name", "")
    cells = {"Name": name, "description": "" if _PAIR.search(description) else description}
    return cells | {title: text for title, text in table.items() if not cells.get(title)}


def _parts(placemark: Element) -> Iterator[Part]:
    def point(x: str, y: str) -> Point:
        return float(x), float(y)

    for descendant in placemark.iter():
        if descendant.tag in _KINDS:
            listed = re.sub(
                r"\s*,\s*", ",", " ".join(descendant.findtext("coordinates", "").split())
            )
            vertices = [vertex.rstrip(",").split(",") for vertex in listed.split()]
            if any(len(vertex) not in (2, 3) for vertex in vertices):
                raise ValueError(listed)
            yield _KINDS[descendant.tag], [point(*vertex[:2]) for vertex in vertices]
        elif descendant.tag == "Location":  # of a 3D model
            yield (
                "point",
                [point(descendant.findtext("longitude", ""), descendant.findtext("latitude", ""))],
            )
        elif descendant.tag == "coord":  # of a track
            x, y, *_ = (descendant.text or "").split()
            yield "line", [point(x, y)]


def _has_tower(placemarks: list[Placemark]) -> bool:
    return any(shape and shape.point for _, shape in placemarks)


def _line_names(places: list[Folders]) -> dict[Folders, str]:
    """The deepest folder that is only this one's, or else all that set it apart.

    >>> [*_line_names([("Grid", "North", "Structures"), ("Grid", "South", "Structures")]).values()]
    ['North', 'South']
    """
    uses = Counter(name for place in places for name in set(place))
    return {
        place: next((name for name in reversed(place) if uses[name] == 1), "")
        or " / ".join(name for name in place if uses[name] < len(places))
        for place in places
    }


def _sheet(name: str, placemarks: list[Placemark], guessed: str) -> Sheet:
    titles = list({title: None for cells, _ in placemarks for title in cells if cells[title]})
    rows, shapes = [Row(0, titles)], {}
    for number, (cells, shape) in enumerate(placemarks, 1):
        rows.append(Row(number, [cells.get(title, "") for title in titles]))
        shapes[number] = shape
    return Sheet(Table(name, rows, 0, guessed=guessed), shapes, "EPSG:4326")
