"""CVAT's own XML, as "CVAT for images" writes it: one file for all photos."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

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
from linepatrol.datasets.sample import Dataset

_SHAPES = ("box", "polygon", "ellipse", "mask")
_EDGES = ("xtl", "ytl", "xbr", "ybr")
_MARKS = ("points", "polyline", "skeleton")


def read(folder: Path, files: list[Path]) -> Labels:
    labels, photos = Labels(), Stems(files)
    for path, root in xml_files(labels, files, "annotations"):
        if root.find("track") is not None:
            raise InputError(f"{path} has video tracks. Export it as 'CVAT for images'.")
        declared = root.iterfind("meta//labels/label")
        labels.declared |= {
            tidy(label.findtext("name", ""))
            for label in declared
            if label.findtext("type") != "tag"
        } - {""}
        by_folder = in_several_folders(image.get("name", "") for image in root.iterfind("image"))
        for image in root.iterfind("image"):
            name = image.get("name", "")
            try:
                shapes = [
                    (tidy(shape.attrib["label"]), _box(shape))
                    for shape in image
                    if shape.tag in _SHAPES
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
            unboxed = [_unboxed(shape) for shape in image if shape.tag not in _SHAPES]
            labels.entries.append(
                Entry(photo, path, detections(shapes), unboxed=unboxed, size=size, split=split)
            )
    return labels


def write(dataset: Dataset) -> None:
    """An `annotations.xml` beside each split's `images`. The format has no ignore regions."""
    for samples in dataset.splits.values():
        root = Element("annotations")
        SubElement(root, "version").text = "1.1"
        declared = SubElement(SubElement(SubElement(root, "meta"), "task"), "labels")
        for name in dataset.declared:
            SubElement(label := SubElement(declared, "label"), "name").text = name
            SubElement(label, "attributes")
        for i, sample in enumerate(samples):
            name = "".join(filter(str.isprintable, sample.path.name))
            width, height = map(str, sample.size)
            image = SubElement(root, "image", id=str(i), name=name, width=width, height=height)
            for box, _, label_name in sample.truth.objects:
                edges = {edge: f"{value:.10g}" for edge, value in zip(_EDGES, box, strict=True)}
                SubElement(image, "box", edges, label=label_name, occluded="0", z_order="0")
        indent(root)
        samples[0].path.parent.with_name("annotations.xml").write_bytes(
            tostring(root, "utf-8", xml_declaration=True)
        )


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
    x1, y1, x2, y2 = numbers(*_EDGES)
    return turned_in_place((x1, y1, x2, y2), degrees)
