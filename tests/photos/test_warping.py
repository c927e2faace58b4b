import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from linepatrol.photos.photo import Photo
from linepatrol.photos.warping import glance


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One smooth scene with odd sides, in every orientation, large enough to decode scaled."""
    seeds = np.random.default_rng(0).integers(0, 256, (5, 20, 3), np.uint8)
    image = Image.fromarray(seeds).resize((4099, 803), Image.Resampling.BICUBIC)
    paths = [tmp_path_factory.mktemp("turned") / f"{n}.jpg" for n in range(1, 9)]
    for orientation, path in enumerate(paths, 1):
        (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
        image.save(path, exif=exif, quality=95, subsampling=0)
    return paths


@given(st.integers(0, 7), st.floats(0, 0.4), st.floats(0.6, 1), st.floats(0.04, 1.2))
def test_a_glance_shows_what_a_view_does(files, turn, low, high, scale):
    photo = Photo(files[turn])
    box = (*np.multiply(photo.size, low), *np.multiply(photo.size, high))
    size = tuple(max(4, round(side * (high - low) * scale)) for side in photo.size)
    assert np.abs(glance(photo, box, size) - photo.view(box, size).astype(float)).mean() < 3


@pytest.mark.parametrize("turn", range(8))
def test_a_decoded_file_is_its_pixels_whatever_was_read_before(files, turn):
    used, pixels = Photo(files[turn]), np.asarray(ImageOps.exif_transpose(Image.open(files[turn])))
    assert not np.array_equal(used.level(0.25)[0], Photo(pixels).level(0.25)[0])
    used.decode()
    assert np.array_equal(used.level(0.1)[0], Photo(pixels).level(0.1)[0])
    views = (photo.view((9, 7, 790, 700), (150, 131)) for photo in (used, Photo(pixels)))
    assert np.array_equal(*views)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 3)])
def test_a_sliver_can_be_shrunk(shape):
    photo = Photo(np.full((*shape, 3), 77, np.uint8))
    assert (glance(photo, (0, 0, *photo.size), (1, 2)) == 77).all()
