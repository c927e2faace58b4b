"""Pascal VOC: an XML file a photo, or as in CPLID, one a class. `difficult` means ignore."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from defusedxml import ElementTree

from linepatrol.core.boxes import Box, Size
from linepatrol.core.errors import InputError
from linepatrol.core.table import tidy
from linepatrol.datasets.formats.entries import (
    Entry,
    Labels,
    Stems,
    Unboxed,
    closest,
    number,
)
from linepatrol.datasets.formats.shapes import around, detections, turned_in_place
from linepatrol.datasets.sample import Dataset

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_TURNED = ("cx", "cy", "w", "h", "angle")
_CPLID_FOLDERS = ("Normal_Insulators", "Defective_Insulators")


def read(folder: Path, files: list[Path]) -> Labels:
    labels = Labels()
    photos = Stems(p for p in files if not p.parent.name.startswith("Segmentation"))
    splits = {
        line.strip(): path.stem
        for path in files
        if path.parent.parts[-2:] == ("ImageSets", "Main")
        and path.name in ("train.txt", "val.txt", "test.txt")
        for line in labels.read_text(path).splitlines()
    }
    by_photo: dict[tuple[Path, Path | None], list[tuple[Path, Element]]] = defaultdict(list)
    for path, root in xml_files(labels, files, "annotation"):
        # The name inside is often stale, so the label file's own name decides.
        photo = closest(photos[path.stem], path) or path.with_suffix(".jpg")
        a_file_a_class = path.parent.parent.name == "labels"
        by_photo[photo, None if a_file_a_class else path].append((path, root))
    for (photo, _), parts in by_photo.items():
        named = [shape for part in parts for shape in _objects(*part)]
        objects, ignored = (
            detections([(name, box) for name, box, hard in named if box and hard == is_hard])
            for is_hard in (False, True)
        )
        labels.entries.append(
            Entry(
                photo,
                parts[0][0],
                objects,
                ignored,
                [Unboxed("unknown", "an object of unknown shape", n) for n, b, _ in named if not b],
                size=_size(*parts[0]),
                split=splits.get(photo.stem) or splits.get(photo.name, ""),
                no_other_defects=photo.absolute().parent.parent.name in _CPLID_FOLDERS,
            )
        )
    return labels


def xml_files(labels: Labels, files: list[Path], tag: str) -> Iterator[tuple[Path, Element]]:
    """Those whose root is `tag`."""
    for path in (path for path in files if path.suffix.lower() == ".xml"):
        try:
            root = ElementTree.fromstring(labels.read_text(path).lstrip())
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{path} is not valid XML: {error}") from None
        if root.tag == tag:
            yield path, root


def write(dataset: Dataset) -> None:
    """A label file beside each photo."""

    def add(parent: Element, tag: str, **texts: object) -> Element:
        child = SubElement(parent, tag)
        for name, text in texts.items():
            SubElement(child, name).text = str(text)
        return child

    for sample in dataset.samples:
        root = Element("annotation")
        SubElement(root, "filename").text = "".join(filter(str.isprintable, sample.path.name))
        add(root, "size", width=sample.size[0], height=sample.size[1], depth=3)
        for difficult, objects in enumerate([sample.truth.objects, sample.truth.ignored]):
            for box, _, label in objects:
                edges = {edge: f"{value:.10g}" for edge, value in zip(_EDGES, box, strict=True)}
                add(add(root, "object", name=label, difficult=difficult), "bndbox", **edges)
        sample.path.with_suffix(".xml").write_bytes(tostring(root, "utf-8"))


def _objects(path: Path, root: Element) -> Iterator[tuple[str, Box | None, bool]]:
    """The name, box and difficulty of each object, and of each part of one."""
    for i, item in enumerate(root.iterfind("object"), 1):
        where = f"{path}: object {i}"
        for element in (item, *item.iterfind("part")):
            if not (name := tidy(element.findtext("name", ""))):
                raise InputError(f"{where} has no name.")
            difficult = element.findtext("difficult", "").strip().lower() in ("1", "true")
            yield name, _box(element, where), difficult


def _box(item: Element, where: str) -> Box | None:
    if item.find("robndbox") is not None:  # roLabelImg's, turned in radians
        x, y, w, h, angle = (_number(item, f"robndbox/{tag}", where) for tag in _TURNED)
        return turned_in_place((x - w / 2, y - h / 2, x + w / 2, y + h / 2), math.degrees(angle))
    if item.find("bndbox") is not None:
        x1, y1, x2, y2 = (_number(item, f"bndbox/{edge}", where) for edge in _EDGES)
        turn = item.find("attributes/attribute[name='rotation']")  # CVAT's, in degrees
        degrees = 0 if turn is None else _number(turn, "value", where)
        return turned_in_place((x1, y1, x2, y2), degrees)
    points = [
        [_number(point, axis, where) for axis in "xy"] for point in item.iterfind("polygon/pt")
    ]
    while item.find(f"polygon/x{len(points) + 1}") is not None:
        points.append([_number(item, f"polygon/{axis}{len(points) + 1}", where) for axis in "xy"])
    return around(points) if points else None


def _size(path: Path, root: Element) -> Size | None:
    if not root.findtext("size/width", "").strip():
        return None
    width, height = (int(_number(root, f"size/{side}", path)) for side in ("width", "height"))
    return (width, height) if width and height else None


def _number(parent: Element, tag: str, where: object) -> float:
    text = parent.findtext(tag, "")
    try:
        if math.isfinite(value := number(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"{where}: {tag} must be a number, not '{text[:40]}'.")
