"""CVAT's own XML, as "CVAT for images" writes it: one file for all photos."""

from pathlib import Path
from xml.etree.ElementTree import Element

from linepatrol.core.boxes import Box
from linepatrol.core.errors import InputError
from linepatrol.core.table import tidy
from linepatrol.datasets.formats.entries import (
    Entry,
    Labels,
    Stems,
    Unboxed,
    number,
    split_named,
    tag,
)
from linepatrol.datasets.formats.shapes import (
    around,
    around_ellipse,
    detections,
    in_several_folders,
    photo_named,
    turned_in_place,
)
from linepatrol.datasets.formats.voc import xml_files

_SHAPES = ("box", "polygon", "ellipse", "mask")
_MARKS = ("points", "polyline", "skeleton")


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path, root in xml_files(labels, files, "annotations"):
        if root.find("track") is not None:
            raise InputError(f"{path} has video tracks. Export it as 'CVAT for images'.")
        declared = root.iterfind("meta//labels/label")
        labels.declared |= {
            tidy(one.findtext("name", "")) for one in declared if one.findtext("type") != "tag"
        } - {""}
        by_folder = in_several_folders(one.get("name", "") for one in root.iterfind("image"))
        for image in root.iterfind("image"):
            name = image.get("name", "")
            try:
                shapes = [
                    (tidy(one.attrib["label"]), _box(one)) for one in image if one.tag in _SHAPES
                ]
                size = int(image.attrib["width"]), int(image.attrib["height"])
            except KeyError as error:
                raise InputError(
                    f"{path}: image '{name}' has a shape or size with no {error}."
                ) from None
            except ValueError as error:
                raise InputError(f"{path}: image '{name}' has a bad number: {error}.") from None
            split = split_named(image.get("subset", ""))
            photo = photo_named(name, path, photos, by_folder)
            unboxed = [_unboxed(one) for one in image if one.tag not in _SHAPES]
            labels.entries.append(
                Entry(photo, path, detections(shapes), unboxed=unboxed, size=size, split=split)
            )
    return labels


def _unboxed(shape: Element) -> Unboxed:
    label = tidy(shape.get("label", ""))
    if shape.tag == "tag":
        return tag(label)
    return Unboxed("mark" if shape.tag in _MARKS else "unknown", f"a <{shape.tag}>", label)


def _box(shape: Element) -> Box:
    def numbers(*names: str) -> list[float]:
        return [number(shape.attrib[name]) for name in names]

    if shape.tag == "polygon":
        pairs = (pair.split(",") for pair in shape.attrib["points"].split(";"))
        return around([(float(x), float(y)) for x, y in pairs])
    if shape.tag == "mask":
        x, y, width, height = numbers("left", "top", "width", "height")
        return x, y, x + width, y + height
    degrees = number(shape.get("rotation", "0"))
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        return around_ellipse(x, y, across, down, degrees)
    x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
    return turned_in_place((x1, y1, x2, y2), degrees)
