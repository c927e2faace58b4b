"""Whether defects pair with themselves in next year's survey, and with no other.

    python benchmarks/pairing.py DATA/idid/test [--every 2]

Next year's photos are copies that have lost up to 6% on each side, and are up to half a stop
lighter or darker. They keep their tags. All are of one tower, so any two could be confused.
"""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

import linepatrol
from linepatrol.core.boxes import iou
from linepatrol.photos.files import find_photos
from linepatrol.survey.record.findings import Finding


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1)
    given, rng, corners = parser.parse_args(), np.random.default_rng(0), {}
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for year in ("old", "new"):
            (scratch / year / "tower").mkdir(parents=True)
        for path in sorted(file.path for file in find_photos([given.data]))[:: given.every]:
            (scratch / "old/tower" / path.name).symlink_to(path.resolve())
            image, gain = Image.open(path), 2 ** (rng.uniform(-0.5, 0.5) / 2.2)
            cuts = (rng.uniform(0, 0.06, (2, 2)) * image.size).astype(int)
            kept = image.crop(np.r_[cuts[0], image.size - cuts[1]].tolist())
            copy = kept.point(lambda level, gain=gain: level * gain)
            tags = {key: image.info[key] for key in ("exif", "xmp") if key in image.info}
            copy.save(scratch / "new/tower" / path.name, quality=88, **tags)
            corners[path.name] = np.tile(cuts[0], 2)
        old, new = (
            linepatrol.inspect(scratch / year, scratch / f"{year} survey", towers_from_folders=True)
            for year in ("old", "new")
        )
        changes = linepatrol.compare(old.folder, new.folder).changes

    def is_same(was: Finding, now: Finding) -> bool:
        return was.label == now.label and any(
            iou(np.array([a.box]), np.array([b.box]) + corners[b.photo.name])[0, 0] > 0.2
            for a in was.sightings
            for b in now.sightings
            if a.photo.name == b.photo.name
        )

    tally = Counter[str]()
    for change in (change for change in changes if change.old):
        assert change.old
        if change.new:
            tally["with itself" if is_same(change.old, change.new) else "with another"] += 1
        else:
            is_there = any(is_same(change.old, now) for now in new.findings)
            tally[f"left {change.kind}" if is_there else "not found in the copy"] += 1
    print(dict(tally))


if __name__ == "__main__":
    main()
