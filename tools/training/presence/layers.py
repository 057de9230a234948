"""Draw the layers of a presence scene: the table, the pieces, the occluders and the camera's errors."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np

from firmware.kit import sprites
from firmware.kit.art.chips import CHIP_LABELS
from firmware.kit.deck import CARD_VALUES
from tools.training.rendering import backgrounds, distractors, drawing
from tools.training.rendering.random_source import Array, RandomSource
from vision.tracking.presence import UNIT_SQUARE

Kind = Literal["card", "chip", "die"]

IMAGE_SIZE = 160
CENTRE = np.full(2, (IMAGE_SIZE - 1) / 2)
PX_PER_MM: dict[Kind, float] = {"card": 0.6, "chip": 1.04, "die": 1.4}
SPRITE_PX_PER_MM = 1.0
GAMES = ("rock-n-roll-dice", "roulette", "high-stakes", "croupier-and-his-players", "mind-robber", None)


@dataclass(frozen=True)
class Sprite:
    image: Array  # BGRA
    size: tuple[float, float]  # in scene pixels
    centre: Array
    angle: float

    @property
    def corners(self) -> Array:
        rotation = np.array(
            [[math.cos(self.angle), math.sin(self.angle)], [-math.sin(self.angle), math.cos(self.angle)]]
        )
        return np.asarray(self.centre + (UNIT_SQUARE * self.size) @ rotation)


@cache
def _load_kit_image(kind: str, label: str | None) -> Array:
    if kind == "mat":
        return sprites.render_mat(label, SPRITE_PX_PER_MM)[..., :3].copy()
    if kind == "tray":
        return sprites.render_tray(SPRITE_PX_PER_MM)[..., :3].copy()
    if kind == "chip":
        return sprites.render_chip(str(label), 1.5 * SPRITE_PX_PER_MM)
    return sprites.card(label, SPRITE_PX_PER_MM) if label else sprites.render_card_back(SPRITE_PX_PER_MM)


def _add_alpha(image: Array, corner_fraction: float) -> Array:
    """Return `image` as BGRA, with corners rounded by `corner_fraction` of its width."""
    rows, columns = image.shape[:2]
    radius = max(1, round(corner_fraction * min(rows, columns)) - 1)
    alpha = np.zeros((rows, columns), np.uint8)
    cv2.rectangle(alpha, (radius, radius), (columns - 1 - radius, rows - 1 - radius), (255,), -1)
    cv2.rectangle(alpha, (radius, radius), (columns - 1 - radius, rows - 1 - radius), (255,), 2 * radius)
    return np.dstack([image, alpha])


def sample_face(rng: RandomSource, kind: Kind, style: float, colour: Array) -> Array:
    """Return a BGRA face. Pieces with the same `style` and `colour` belong to one set."""
    if kind == "die":
        face = drawing.create_canvas(colour, 40)
        pip_colour = drawing.encode_colour(rng.sample_black() if colour.mean() > 0.25 else rng.sample_white())
        for x, y in drawing.PIP_POSITIONS[rng.randint(1, 6)]:
            drawing.draw_circle(face, 19.5 + 10 * x, 19.5 + 10 * y, 3.8, pip_colour)
        return _add_alpha(face, 0.1 + 0.25 * style)
    if kind == "chip":
        if style < 0.75:
            return _load_kit_image("chip", rng.choice(CHIP_LABELS))
        return _add_alpha(
            cv2.blur(rng.choice((distractors.render_chip_face, distractors.render_coin_face))(rng), (3, 3)), 0.5
        )
    if style < 0.35:
        return _load_kit_image("card", rng.choice(list(CARD_VALUES)))
    if style < 0.7 and rng.sample_bernoulli(0.75):
        return _add_alpha(cv2.blur(distractors.render_playing_card(rng), (2, 2)), 0.06)
    face = drawing.create_canvas(rng.sample_white())
    artwork = drawing.create_canvas(rng.sample_white() if style < 0.9 else rng.sample_colour(), 76)
    face[10:86, 10:86] = drawing.draw_clutter(rng, artwork, int(rng.sample_log_uniform(1, 30)), 30)
    return _add_alpha(cv2.blur(face, (2, 2)), 0.06)


def sample_card_back(rng: RandomSource, style: float) -> Array:
    if style < 0.35:
        return _load_kit_image("card", None)
    back = drawing.create_canvas(rng.sample_white(), 48)
    shading = 1 + rng.uniform(0, 0.3) * rng.sample_smooth_noise(42, rng.uniform(1, 4))[..., None]
    back[3:-3, 3:-3] = np.clip(drawing.create_canvas(rng.sample_saturated_colour(), 42) * shading, 0, 255)
    return _add_alpha(back, 0.06)


def sample_table(rng: RandomSource, kind: Kind) -> Array:
    if rng.sample_bernoulli(0.55):
        return backgrounds.render_background(rng, IMAGE_SIZE, rng.uniform(12, 45))
    sheet = _load_kit_image("tray", None) if kind == "die" else _load_kit_image("mat", rng.choice(GAMES))
    centre = (rng.uniform(0.05, 0.95) * sheet.shape[1], rng.uniform(0.05, 0.95) * sheet.shape[0])
    matrix = cv2.getRotationMatrix2D(centre, math.degrees(rng.sample_angle()), PX_PER_MM[kind] / SPRITE_PX_PER_MM)
    matrix[:, 2] += CENTRE - centre
    table = cv2.warpAffine(
        sheet, matrix, (IMAGE_SIZE, IMAGE_SIZE), borderValue=drawing.encode_colour(rng.sample_brown())
    )
    if rng.sample_bernoulli(0.35):
        grey_table = cv2.cvtColor(cv2.cvtColor(table, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        table = cv2.multiply(grey_table, np.array([*drawing.encode_colour(rng.sample_saturated_colour()), 0]) / 225)
    return table


def _blend(image: Array, colours: Array, alpha: Array, shadow: Array, softness: int) -> None:
    """Draw `colours` with `alpha` over `image`. `shadow` is the x offset, y offset and depth of the cast shadow."""
    shift = np.array([[1, 0, shadow[0]], [0, 1, shadow[1]]])
    shade = cv2.blur(cv2.warpAffine(alpha, shift, alpha.shape, borderMode=cv2.BORDER_REPLICATE), (softness, softness))
    transmission = cv2.multiply(255 - alpha, cv2.convertScaleAbs(shade, alpha=-shadow[2], beta=255), scale=1 / 255)
    below = cv2.multiply(image, cv2.cvtColor(transmission, cv2.COLOR_GRAY2BGR), scale=1 / 255)
    cv2.add(below, cv2.multiply(colours, cv2.cvtColor(alpha, cv2.COLOR_GRAY2BGR), scale=1 / 255), dst=image)


def draw_sprite(image: Array, sprite: Sprite, shadow: Array) -> Array:
    """Draw `sprite` into `image`, and return its alpha."""
    source = ((UNIT_SQUARE + 0.5) * sprite.image.shape[1::-1] - 0.5).astype(np.float32)
    matrix = cv2.getAffineTransform(source[:3], sprite.corners[:3].astype(np.float32))
    layer = cv2.warpAffine(sprite.image, matrix, (IMAGE_SIZE, IMAGE_SIZE))
    alpha = cv2.extractChannel(layer, 3)
    _blend(image, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), alpha, shadow, 3)
    return alpha


def get_direction(angle: float) -> Array:
    return np.array([math.cos(angle), math.sin(angle)])


def draw_occluder(rng: RandomSource, image: Array, kind: Kind, table_colour: Array, distance_mm: float) -> Array:
    """Draw an arm, a round object or a rectangular object at `distance_mm` from the centre, and return its alpha."""
    scale = PX_PER_MM[kind]
    position = CENTRE + get_direction(rng.sample_angle()) * distance_mm * scale
    is_camouflaged = rng.sample_bernoulli(0.3)
    colour = (
        table_colour * rng.uniform(0.88, 1.12)
        if is_camouflaged
        else np.array(drawing.encode_colour(rng.sample_colour())) * rng.choice((1, 1, 1, rng.uniform(0.2, 1)))
    )
    layer: Array = np.zeros((IMAGE_SIZE, IMAGE_SIZE, 4), np.uint8)
    layer[..., :3] = colour.clip(0, 255)

    def draw_stroke(start: Array, end: Array, width_mm: float, stroke_colour: Array) -> None:
        points = [tuple(point.round().astype(int).tolist()) for point in (start, end)]
        cv2.line(layer, points[0], points[1], (*stroke_colour.tolist(), 255), max(1, round(width_mm * scale)))

    angle = rng.sample_angle()
    along = get_direction(angle) * scale
    lateral = get_direction(angle + math.pi / 2) * scale
    shape = rng.random()
    if shape < 0.56:
        skin = np.array([0.62, 0.76, 1]) * rng.uniform(60, 250) * (1 + 0.05 * rng.sample_white_noise(1, 1)[0, 0])
        skin = colour if is_camouflaged and rng.sample_bernoulli(0.25) else skin
        tip = position - along * rng.choice((rng.uniform(-5, 30), rng.uniform(0, 130), rng.uniform(150, 330)))
        finger_spread = rng.uniform(0.7, 1.8)
        for offset in (-26, -9, 9, 26):
            fingertip = tip + along * rng.choice((6, 12, 45)) + lateral * offset * finger_spread
            draw_stroke(fingertip, tip + along * 75 + lateral * offset, 16, skin * rng.uniform(0.8, 1))
        draw_stroke(tip + along * 48 - lateral * 50, tip + along * 110 - lateral * 26, 19, skin * 0.92)
        draw_stroke(tip + along * 88, tip + along * 112, 72, skin)
        draw_stroke(tip + along * 112, tip + along * 200, 52, skin * 0.96)
        draw_stroke(tip + along * 205, tip + along * 700, rng.uniform(60, 110), colour)
        if rng.sample_bernoulli(0.6):
            draw_stroke(tip + along * 215 + lateral * 14, tip + along * 700 - lateral * 12, 9, colour * 0.75)
    elif shape < 0.88:
        diameter_mm = rng.choice((rng.uniform(70, 95), rng.sample_log_uniform(20, 130), rng.uniform(130, 300)))
        draw_stroke(position, position, diameter_mm, colour * rng.uniform(0.65, 1))
        draw_stroke(position, position, 0.88 * diameter_mm, rng.choice((colour, colour, colour * rng.uniform(0.2, 1))))
    else:
        corners = position + (UNIT_SQUARE * (rng.uniform(50, 200), rng.uniform(50, 110))) @ np.array([along, lateral])
        cv2.fillConvexPoly(layer, corners.round().astype(np.int32), (*colour.tolist(), 255))
    shading = 1 + rng.sample_log_uniform(0.005, 0.15) * rng.sample_smooth_noise(
        IMAGE_SIZE, rng.sample_log_uniform(4, 60)
    )
    layer = cv2.blur(layer, (rng.choice((2, 2, 3, 6)),) * 2)
    colours = cv2.convertScaleAbs(layer[..., :3] * shading[..., None])
    alpha = cv2.extractChannel(layer, 3)
    shadow = np.array([*get_direction(rng.sample_angle()) * rng.uniform(3, 35) * scale, rng.uniform(0.08, 0.45)])
    _blend(image, colours, alpha, shadow, rng.randint(7, 31))
    return alpha


def simulate_capture(rng: RandomSource, image: Array, exposure: float, noise_level: float, drift: float) -> Array:
    """Apply a change of exposure and white balance of strength `drift`, with shadows, flare, blur and noise."""
    colour_sigma = rng.choice((0.05, 0.08, 0.08, 0.22))  # automatic white balance swings far on a coloured cloth
    gains = np.exp(drift * (rng.gauss(0, 0.2) + colour_sigma * rng.sample_white_noise(1, 1)[0, 0]))
    flare = (
        drift * exposure * rng.sample_log_uniform(1, 20) * (rng.gauss(0, 1) + 0.4 * rng.sample_white_noise(1, 1)[0, 0])
    )
    field = 1 + drift * rng.uniform(0, 0.07) * rng.sample_smooth_noise(16, rng.uniform(6, 16))
    if rng.sample_bernoulli(0.25):  # the soft shadow of an arm or a head
        field *= 1 - rng.uniform(0.1, 0.5) * np.clip(
            rng.sample_smooth_noise(16, rng.uniform(5, 16)) * rng.sample_log_uniform(1, 6), 0, 1
        )
    gain_map = cv2.resize(cv2.convertScaleAbs(field[..., None] * (64 * exposure * gains)), (IMAGE_SIZE, IMAGE_SIZE))
    image = cv2.GaussianBlur(cv2.multiply(image, gain_map, scale=1 / 64), (5, 5), rng.sample_log_uniform(0.2, 0.9))
    if rng.sample_bernoulli(0.25):  # a camera's colour matrix amplifies the drift of a saturated colour
        mixing = rng.uniform(0, 0.2) * drift * rng.sample_white_noise(3, 3)[..., 0]
        image = cv2.transform(image, np.eye(3) + mixing - np.diag(mixing.sum(axis=1)))
    image = cv2.addWeighted(image, 1, rng.sample_white_noise(IMAGE_SIZE, IMAGE_SIZE), noise_level, 0, dtype=cv2.CV_8U)
    levels = (np.arange(256)[:, None] / 128) ** math.exp(drift * rng.gauss(0, 0.1)) * 128 + flare
    return cv2.LUT(image, levels.clip(0, 255).astype(np.uint8)[:, None])
