"""Make a data set in which strings are small in the frame, as in real flights.

Each photo of a labelled split is set on a 20-megapixel frame of ground from photos with no
defect, so that its longest string spans a given share of the frame's width.

    python benchmarks/far_strings.py IDID/val GROUND_PHOTOS OUT --share 0.1
    linepatrol evaluate OUT
"""

import argparse
import json
from pathlib import Path

import numpy as np
from PIL import Image

from linepatrol.boxes import sides
from linepatrol.datasets.load import load_dataset
from linepatrol.photos.files import find_photos
from linepatrol.photos.photo import Photo

FRAME = (5472, 3648)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("split", "ground", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--share", type=float, default=0.1)
    options = parser.parse_args()
    dataset, rng = load_dataset(options.split), np.random.default_rng(0)
    grounds = [Photo(found.path).view(size=FRAME) for found in find_photos([options.ground])]
    options.output.mkdir(parents=True)
    images, annotations = [], []
    for number, sample in enumerate(dataset.samples, 1):
        scale = options.share * FRAME[0] / sides(sample.truth.objects.boxes).max()
        scale = min(scale, *(np.array(FRAME) / sample.size))
        size = np.floor(np.array(sample.size) * scale).astype(int)
        corner = rng.integers(np.array(FRAME) - size + 1)
        frame = Image.fromarray(grounds[number % len(grounds)])
        patch = Photo(sample.path).view(size=tuple(size.tolist()))
        frame.paste(Image.fromarray(patch), tuple(corner.tolist()))
        frame.save(options.output / sample.path.name, quality=90)
        images.append({"id": number, "file_name": sample.path.name})
        for crowd, found in enumerate((sample.truth.objects, sample.truth.ignored)):
            for box, label in zip(found.boxes * scale, found.labels.tolist(), strict=True):
                bbox = [*(box[:2] + corner).tolist(), *sides(box).tolist()]
                annotations.append(
                    {"image_id": number, "category_id": label, "bbox": bbox, "iscrowd": crowd}
                )
    categories = [{"id": name, "name": name} for name in dataset.labels]
    coco = {"images": images, "categories": categories, "annotations": annotations}
    (options.output / "_annotations.coco.json").write_text(json.dumps(coco))


if __name__ == "__main__":
    main()
