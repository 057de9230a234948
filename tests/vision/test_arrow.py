import cv2
import numpy as np
import pytest

from firmware.kit import sprites
from firmware.kit.shapes import convert_polar
from tools.evaluation.camera_simulation import RENDER_PX_PER_MM, place_piece
from vision.arrow import read_arrow


def render_spinner(degrees, offset_mm=(0, 0)):
    image = sprites.render_dial(RENDER_PX_PER_MM)[..., :3].copy()
    place_piece(
        image, sprites.render_arrow(RENDER_PX_PER_MM), (90 + offset_mm[0], 90 + offset_mm[1]), degrees, shadow_mm=2
    )
    return image


def get_pixel(radius_mm, degrees):
    return np.int32((90 + np.array(convert_polar(radius_mm, degrees))) * RENDER_PX_PER_MM)


@pytest.mark.parametrize("degrees", [0.3, 90, 133.3, 180, 271.7, 359.5])
def test_read_arrow_with_parallax_offset_returns_true_angle(degrees):
    assert read_arrow(render_spinner(degrees, offset_mm=(6, -4)), RENDER_PX_PER_MM) == pytest.approx(degrees, abs=0.15)


def test_read_arrow_ignores_bright_centre_screw():
    image = cv2.circle(render_spinner(40), get_pixel(2, 100), round(9 * RENDER_PX_PER_MM), (230, 230, 230), -1)
    assert read_arrow(image, RENDER_PX_PER_MM) == pytest.approx(40, abs=0.15)


@pytest.mark.parametrize("skin_colour", [(150, 180, 230), (30, 40, 60)])
def test_read_arrow_with_occluded_tip_returns_none(skin_colour):
    image = cv2.line(
        render_spinner(40), get_pixel(42, 45), get_pixel(90, 70), skin_colour, round(24 * RENDER_PX_PER_MM)
    )
    assert read_arrow(image, RENDER_PX_PER_MM) is None


def test_read_arrow_with_motion_blur_returns_none():
    blurred_image = np.mean([render_spinner(degrees) for degrees in range(0, 60, 5)], axis=0).astype(np.uint8)
    assert read_arrow(blurred_image, RENDER_PX_PER_MM) is None


def test_read_arrow_without_arrow_or_light_returns_none():
    assert read_arrow(sprites.render_dial(RENDER_PX_PER_MM)[..., :3].copy(), RENDER_PX_PER_MM) is None
    assert read_arrow(np.zeros((324, 324, 3), np.uint8), 1.8) is None
