import io
import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from linepatrol.core.errors import PhotoError
from linepatrol.photos.photo import Photo

SMOOTH = Image.fromarray(np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8))
SCENE = SMOOTH.resize((803, 601), Image.Resampling.BICUBIC)


def gap(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def jpeg(**options):
    content = io.BytesIO()
    SCENE.save(content, "JPEG", **options)
    return content.getvalue()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_view_equals_the_crop_of_the_upright_photo(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo{suffix}"
    exif[ExifTags.Base.Orientation] = orientation
    SCENE.save(path, exif=exif, quality=95) if suffix != ".tif" else SCENE.save(path, exif=exif)
    with Image.open(io.BytesIO(path.read_bytes())) as stored:
        upright = ImageOps.exif_transpose(stored)
    photo, box = Photo(path), (30, 100, 430, 400)
    assert photo.size == upright.size
    for size in ((400, 300), (96, 64)):
        assert gap(photo.view(box, size), upright.resize(size, box=box)) < 2


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("CMYK", "jpg"), ("L", "jpg")])
def test_other_colour_modes_look_like_their_rgb_twin(tmp_path, mode, suffix):
    SCENE.convert(mode).save(path := tmp_path / f"photo.{suffix}", quality=95)
    assert gap(Photo(path).view(), SCENE.convert(mode).convert("RGB")) < 2


def test_sixteen_bits_do_not_turn_white(tmp_path):
    grey = np.asarray(SCENE.convert("L"))
    Image.fromarray(grey.astype(np.uint16) * 257).save(path := tmp_path / "deep.png")
    assert np.array_equal(Photo(path).view()[..., 0], grey)


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"tower 7, looks fine", "not a JPEG"),
        (jpeg()[:9000], "cut short"),
        (jpeg()[:9000] + bytes(9000), "cut short"),
        (png_header(20_000, 20_000), "300 megapixels"),
        (png_header(90_000, 90_000), "300 megapixels"),
    ],
    ids=["empty", "text", "half", "padded", "large", "huge"],
)
def test_a_bad_file_gives_its_reason(tmp_path, content, reason):
    (path := tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(PhotoError, match=rf"bad\.jpg.*{reason}"):
        Photo(path).view()


def gps(latitude, north, longitude, east):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: north, 2: latitude, 3: east, 4: longitude}
    return exif


@pytest.mark.parametrize(
    ("exif", "position"),
    [
        (gps((33, 30, 0), "S", (70, 15, 36), "W"), (-33.5, -70.26)),
        (gps((0, 0, 0), "N", (0, 0, 0), "E"), None),
        (gps((95, 0, 0), "N", (10, 0, 0), "E"), None),
        (Image.Exif(), None),
    ],
)
def test_position(tmp_path, exif, position):
    (path := tmp_path / "photo.jpg").write_bytes(jpeg(exif=exif))
    assert Photo(path).tags.position == pytest.approx(position)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@given(st.lists(st.tuples(st.integers(0, 800), st.integers(0, 255)), min_size=1, max_size=6))
def test_a_damaged_header_gives_pixels_or_a_photo_error(tmp_path_factory, changes):
    content = bytearray(jpeg(exif=gps((1, 2, 3), "N", (4, 5, 6), "E")))
    for at, value in changes:
        content[at] = value
    (path := tmp_path_factory.getbasetemp() / "damaged.jpg").write_bytes(content)
    with suppress(PhotoError):
        photo = Photo(path)
        assert photo.view(size=(64, 32)).shape == (32, 64, 3)
        assert photo.tags.position is None or abs(photo.tags.position[0]) <= 90


def test_a_dji_photo_is_read_with_its_position(shared):
    photo = Photo(shared / "samples/drone/DJI_0018.JPG")
    assert photo.tags.position == pytest.approx((46.842607, -91.994560), abs=1e-6)
    assert photo.view(size=(64, 32)).std() > 10


@pytest.mark.parametrize("suffix", ["jpg", "tif", "bmp", "webp"])
def test_a_copy_with_a_blank_half_is_refused(tmp_path, suffix):
    SCENE.save(path := tmp_path / f"photo.{suffix}", lossless=True)
    content = path.read_bytes()
    half, end = len(content) // 2, content[-2:] if suffix == "jpg" else bytes(2)
    path.write_bytes(content[:half].ljust(len(content) - 2, b"\0") + end)
    with pytest.raises(PhotoError, match="partly blank"):
        Photo(path).view()


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_a_blank_sky_is_not_taken_for_a_hole(tmp_path, options):
    sky = Image.new("RGB", (3000, 2000), "white")
    sky.paste(SCENE, (0, 1500))
    sky.save(path := tmp_path / "sky.jpg", **options)
    assert Photo(path).view(size=(30, 20))[0, 0].tolist() == [255, 255, 255]


def test_real_thermal_frames_are_told_from_visible_ones(shared):
    kinds = {"thermal": True, "drone": False, "full-size": False}
    for folder, thermal in kinds.items():
        paths = (shared / "samples" / folder).glob("*.[jJ][pP][gG]")
        assert {Photo(path).thermal for path in paths} == {thermal}


def test_a_jpeg_that_is_garbled_in_the_middle_is_not_looked_at_but_a_padded_one_is(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "photo.jpg"
    Image.fromarray(rng.integers(0, 256, (300, 400, 3), np.uint8)).save(path)
    whole, pixels = path.read_bytes(), Photo(path).view()
    path.write_bytes(whole[:-2] + bytes(500) + whole[-2:])
    assert np.array_equal(Photo(path).level(1)[0], pixels)
    path.write_bytes(whole[:30_000] + bytes(rng.integers(0, 255, 9000, np.uint8)) + whole[39_000:])
    with pytest.raises(PhotoError, match="damaged"):
        Photo(path).level(1)
