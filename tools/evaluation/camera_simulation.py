"""Composite pieces onto a surface, and simulate a low-quality camera above it."""

from collections.abc import Iterable

import cv2
import numpy as np

from firmware.layouts.zones import Point
from vision.detections import ImageArray

RENDER_PX_PER_MM = 3.6
CAMERA_PX_PER_MM = 1.8


def create_cloth(width: float, height: float, colour: Iterable[int]) -> ImageArray:
    return np.full((round(height * RENDER_PX_PER_MM), round(width * RENDER_PX_PER_MM), 3), tuple(colour), np.uint8)


def place_piece(
    canvas: ImageArray, piece: ImageArray, centre: Point, degrees: float = 0, shadow_mm: float = 0.3
) -> None:
    """Composite `piece` onto `canvas` at `centre`, rotated clockwise by `degrees`, with a shadow
    offset of `shadow_mm`.
    """
    radius_px = int(np.hypot(*piece.shape[:2]) / 2 + shadow_mm * RENDER_PX_PER_MM) + 3
    x, y = centre[0] * RENDER_PX_PER_MM - 0.5, centre[1] * RENDER_PX_PER_MM - 0.5
    left, top = max(0, int(x) - radius_px), max(0, int(y) - radius_px)
    destination = canvas[top : int(y) + radius_px, left : int(x) + radius_px]
    piece_centre = (np.array(piece.shape[1::-1]) - 1) / 2
    transform = cv2.getRotationMatrix2D(piece_centre.tolist(), -degrees, 1)
    transform[:, 2] += (x - left, y - top) - piece_centre
    size = destination.shape[1::-1]
    colours = cv2.warpAffine(piece[..., :3], transform, size, borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.warpAffine(piece[..., 3].astype(np.float32) / 255, transform, size)
    shadow_gain = 1 - 0.35 * np.roll(alpha, (round(shadow_mm * RENDER_PX_PER_MM),) * 2, axis=(0, 1)) * bool(shadow_mm)
    destination[:] = destination * (shadow_gain * (1 - alpha))[..., None] + colours * alpha[..., None]


def simulate_camera(canvas: ImageArray, rng: np.random.Generator) -> ImageArray:
    """Apply defocus, uneven tinted illumination, noise and JPEG compression to `canvas`."""
    blurred_image = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.5, 1.05) * RENDER_PX_PER_MM / CAMERA_PX_PER_MM)
    image = cv2.resize(
        blurred_image,
        None,
        fx=CAMERA_PX_PER_MM / RENDER_PX_PER_MM,
        fy=CAMERA_PX_PER_MM / RENDER_PX_PER_MM,
        interpolation=cv2.INTER_AREA,
    )
    colour_temperature = rng.uniform(-0.15, 0.3)
    tint = np.array(
        [1 - colour_temperature, 1 - abs(colour_temperature) / 3, 1 + min(colour_temperature, 0)]
    ) * rng.uniform(0.55, 1.1)
    illumination = cv2.resize(rng.uniform(0.78, 1, (2, 2)).astype(np.float32), image.shape[1::-1])
    lit_image = image * illumination[..., None] * tint.astype(np.float32)
    lit_image += rng.standard_normal(lit_image.shape, np.float32) * rng.uniform(2, 5)
    _, jpeg_bytes = cv2.imencode(".jpg", np.clip(lit_image, 0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 70])
    decoded_image = cv2.imdecode(jpeg_bytes, cv2.IMREAD_COLOR)
    assert decoded_image is not None
    return decoded_image
