import colorsys
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import WEATHER_KINDS, Augment
from linepatrol.robustness.weather import weathered
from linepatrol.training.augment.weathering import in_weather

GREY = np.full((400, 500, 3), 128, np.uint8)


def changed(pixels, kind, level, seed=0):
    return weathered(pixels, kind, level, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def pixels(flight):
    return Photo(flight / "DJI_0001.JPG").view()


@pytest.mark.parametrize("kind", WEATHER_KINDS)
def test_higher_levels_do_more_and_a_seed_fixes_the_result(kind, pixels):
    before = pixels.copy()
    harm = [np.abs(changed(pixels, kind, n).astype(int) - pixels).mean() for n in (1, 3, 5)]
    assert 0 < harm[0] < harm[1] < harm[2]
    assert np.array_equal(changed(pixels, kind, 3), changed(pixels, kind, 3))
    is_random = kind not in ("brightness", "jpeg")
    assert is_random != np.array_equal(changed(pixels, kind, 3), changed(pixels, kind, 3, seed=1))
    assert np.array_equal(pixels, before)


@given(st.sampled_from(WEATHER_KINDS), st.integers(1, 5), *[st.integers(1, 40)] * 2, st.booleans())
def test_any_size_keeps_its_shape_even_if_all_black_or_white(kind, level, rows, columns, white):
    plain = np.full((rows, columns, 3), 255 * white, np.uint8)
    with np.errstate(invalid="raise", divide="raise"):
        assert changed(plain, kind, level).shape == plain.shape


@pytest.mark.parametrize("seed", range(4))
def test_blur_leaves_an_object_where_its_box_is(seed):
    square = np.zeros((201, 201, 3), np.uint8)
    square[90:111, 90:111] = 255
    light = changed(square, "motion-blur", 5, seed)[..., 0].astype(float)
    centre = (np.indices(light.shape) * light).sum(axis=(1, 2)) / light.sum()
    assert centre == pytest.approx([100, 100], abs=0.5)


def test_the_levels_are_the_specified_ones(pixels):
    assert changed(GREY, "noise", 2).std() == pytest.approx(0.12 * 255, rel=0.01)
    dim = changed(GREY, "low-light", 3)
    assert (dim.mean(), dim.std()) == pytest.approx((128 * 0.52, 0.03 * 255), rel=0.01)
    assert changed(GREY, "glare", 2).max() == pytest.approx(128 + 0.4 * 255, abs=1)

    hue, saturation, value = colorsys.rgb_to_hsv(0.2, 0.4, 0.6)
    lighter = 255 * np.array(colorsys.hsv_to_rgb(hue, saturation, value + 0.3))
    colour = np.array([[[51, 102, 153]]], np.uint8)
    assert changed(colour, "brightness", 3)[0, 0] == pytest.approx(lighter, abs=0.51)

    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=15)
    assert np.abs(np.array(Image.open(file), int) - changed(pixels, "jpeg", 3)).mean() < 0.5


def test_training_uses_only_the_kinds_in_the_recipe():
    rng, augment = np.random.default_rng(0), Augment(weather=1, weather_kinds=("low-light",))
    views = [in_weather(GREY[:96, :128], rng, augment) for _ in range(20)]
    assert all(view.shape == (96, 128, 3) and view.mean() < 110 for view in views)
