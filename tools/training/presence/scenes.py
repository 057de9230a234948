"""Render one position on a table before a piece, with the piece, and after random changes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from tools.training.presence.layers import (
    CENTRE,
    IMAGE_SIZE,
    PX_PER_MM,
    Kind,
    Sprite,
    draw_occluder,
    draw_sprite,
    get_direction,
    sample_card_back,
    sample_face,
    sample_table,
    simulate_capture,
)
from tools.training.rendering import drawing
from tools.training.rendering.random_source import Array, RandomSource
from vision.tracking import presence
from vision.tracking.presence import UNIT_SQUARE, Presence

CHANGES_PER_SCENE = 5


class PieceScene:
    """A table with one piece at its centre and other pieces of the same set around it."""

    def __init__(self, rng: RandomSource) -> None:
        self._rng = rng
        self._kind: Kind = rng.choice(("card", "card", "card", "chip", "chip", "die"))
        self._style = rng.random()
        self._colour = rng.sample_white() if rng.sample_bernoulli(0.6) else rng.sample_colour()
        self._table = sample_table(rng, self._kind)
        if rng.sample_bernoulli(0.1):  # a black cloth, whose colour a camera's black level determines
            self._table = cv2.convertScaleAbs(self._table, alpha=rng.uniform(0.05, 0.3), beta=rng.uniform(5, 30))
        self._table_colour = np.median(self._table[::8, ::8].reshape(-1, 3), axis=0)
        shadow_length = rng.uniform(2, 12) if self._kind == "die" else rng.uniform(0, 1.2)
        self._shadow = np.array([*get_direction(rng.sample_angle()) * shadow_length, rng.uniform(0, 0.5)])
        self._exposure = (
            rng.sample_log_uniform(0.6, 1.1) if rng.sample_bernoulli(0.8) else rng.sample_log_uniform(0.2, 1.4)
        )
        self._noise_level = rng.sample_log_uniform(0.5, 10)
        glare = rng.sample_smooth_noise(IMAGE_SIZE, rng.uniform(40, 160)).clip(0, 1.5) * rng.uniform(20, 100)
        self._glare = cv2.cvtColor(glare.astype(np.uint8), cv2.COLOR_GRAY2BGR) * rng.sample_bernoulli(0.08)
        side = {"card": 88, "chip": 25, "die": 16}[self._kind] * PX_PER_MM[self._kind] * rng.uniform(0.9, 1.1)
        size = (side * rng.uniform(0.62, 0.75) if self._kind == "card" else side, side)
        self._piece = Sprite(self._sample_face(), size, CENTRE, rng.sample_angle())
        self._lower_pieces = self._sample_neighbours(can_overlap=self._kind != "die")
        if self._kind != "die" and rng.sample_bernoulli(0.15):  # on a pile
            offset = size[0] * rng.sample_log_uniform(0.04, 0.25) * get_direction(rng.sample_angle())
            angle = self._piece.angle + rng.gauss(0, 0.1) if self._kind == "card" else rng.sample_angle()
            self._lower_pieces.append(Sprite(self._sample_face(), size, CENTRE + offset, angle))
        if self._kind == "chip" and rng.sample_bernoulli(0.3):
            self._print_disc(side / 2)
        if self._kind == "card" and rng.sample_bernoulli(0.15):
            self._print_frame()
        self._footprint = draw_sprite(self._table.copy(), self._piece, self._shadow) > 128

    def render_samples(self) -> Iterator[tuple[Array, Presence]]:
        """Yield stacked crops and their label for up to `CHANGES_PER_SCENE` changes. Borderline cases are skipped."""
        rng = self._rng
        corners = self._piece.corners
        if self._kind != "card":
            corners = CENTRE + UNIT_SQUARE * self._piece.size[0] * (1.13 if self._kind == "die" else 1)
        corners = corners + rng.sample_log_uniform(0.2, 1.5) * rng.sample_white_noise(4, 1)[:, 0, :2]
        reference = self._crop(self._render_reference(), corners, 0.6)
        downscale = rng.uniform(1, 2.6)
        # The tracker also asks whether a piece that it has just read is in the background.
        is_reversed = rng.sample_bernoulli(0.08)
        background, bare = (reference, reference) if is_reversed else self._render_backgrounds(corners, downscale)
        for _ in range(CHANGES_PER_SCENE):
            image, label = self._render_change()
            if label is not None:
                jitter = rng.sample_log_uniform(0.1, 0.9) * rng.sample_white_noise(1, 1)[0, 0, :2]
                current = self._crop(image, corners + jitter, rng.choice((0.2, 0.4, 1, 1, 2)), downscale**is_reversed)
                yield presence.stack_crops(reference, background, bare, current), label

    def _print_disc(self, radius: float) -> None:
        """Print a numbered disc of about `radius` under the piece, as on a betting layout."""
        rng = self._rng
        x, y = CENTRE + rng.uniform(0, 0.4) * radius * rng.sample_white_noise(1, 1)[0, 0, :2]
        colours = [drawing.encode_colour(rng.choice((rng.sample_colour, rng.sample_white))()) for _ in range(2)]
        drawing.draw_circle(self._table, x, y, radius * rng.uniform(0.7, 1.5), colours[0])
        drawing.draw_random_text(rng, self._table, x, y, 0.7 * radius, rng.randint(1, 2), colours[1])

    def _print_frame(self) -> None:
        """Print the outline of a slot, with a caption, under the piece."""
        rng = self._rng
        centre = CENTRE + rng.uniform(0, 4) * rng.sample_white_noise(1, 1)[0, 0, :2]
        frame = replace(self._piece, centre=centre, angle=self._piece.angle + rng.gauss(0, 0.05))
        corners = centre + (frame.corners - centre) * rng.uniform(0.97, 1.15)
        colour = drawing.encode_colour(rng.sample_colour())
        cv2.polylines(self._table, [corners.round().astype(np.int32)], True, colour, rng.randint(1, 2), cv2.LINE_AA)
        drawing.draw_random_text(rng, self._table, centre[0], centre[1], rng.uniform(3, 12), rng.randint(0, 4), colour)

    def _sample_face(self) -> Array:
        return sample_face(self._rng, self._kind, self._style, self._colour)

    def _sample_neighbours(self, can_overlap: bool) -> list[Sprite]:
        rng, piece = self._rng, self._piece
        neighbours = []
        for _ in range(rng.choice((0, 0, 1, 1, 2, 3, 4))):
            distance = piece.size[0] * (rng.sample_log_uniform(0.2, 2) if can_overlap else rng.uniform(1.3, 3))
            if rng.sample_bernoulli(0.5):  # in a row
                direction = piece.angle + rng.choice((0, math.pi)) + rng.gauss(0, 0.1)
                angle = piece.angle + rng.gauss(0, 0.04)
            else:
                direction, angle = rng.sample_angle(), rng.sample_angle()
            face = piece.image if rng.sample_bernoulli(0.15) else self._sample_face()
            neighbours.append(Sprite(face, piece.size, CENTRE + distance * get_direction(direction), angle))
        return neighbours

    def _draw(self, pieces: Sequence[Sprite]) -> Array:
        image = self._table.copy()
        for piece in pieces:
            draw_sprite(image, piece, self._shadow)
        return image

    def _render_backgrounds(self, corners: Array, downscale: float) -> tuple[Array, Array]:
        """Return the crops from before the piece and from before any piece. Both may show the first frame's pieces."""
        rng = self._rng
        pieces = [piece for piece in self._lower_pieces if rng.sample_bernoulli(0.9)]
        pieces += [self._piece] * rng.sample_bernoulli(0.18)
        background = self._crop(self._render_background(pieces), corners, 1, downscale)
        if rng.sample_bernoulli(0.7 if not pieces or pieces[-1] is self._piece else 0.12):
            return background, background
        bare_image = self._render_background(self._sample_neighbours(True) if rng.sample_bernoulli(0.1) else [])
        return background, self._crop(bare_image, corners, 1, downscale)

    def _render_background(self, pieces: Sequence[Sprite]) -> Array:
        """Render a background image with `pieces`, which may be stale."""
        rng = self._rng
        if rng.sample_bernoulli(0.03):
            return sample_table(rng, self._kind)
        image = self._draw(pieces)
        if rng.sample_bernoulli(0.12):
            draw_occluder(rng, image, self._kind, self._table_colour, rng.uniform(0, 80))
        if rng.sample_bernoulli(0.3):  # its cells were stored at different times
            earlier_image = simulate_capture(rng, self._draw(self._sample_neighbours(True)), 1, 0, drift=0.7)
            is_earlier = rng.sample_smooth_noise(IMAGE_SIZE, rng.uniform(15, 60)) > rng.uniform(0, 1)
            image[is_earlier] = earlier_image[is_earlier]
        return image

    def _render_reference(self) -> Array:
        rng = self._rng
        upper_pieces = self._sample_neighbours(self._kind != "die")[:2] if rng.sample_bernoulli(0.25) else []
        image = self._draw([*self._lower_pieces, self._piece, *upper_pieces])
        if rng.sample_bernoulli(0.5):
            occluded_image = image.copy()
            alpha = draw_occluder(rng, occluded_image, self._kind, self._table_colour, rng.uniform(15, 110))
            if self._get_coverage(alpha) < 0.4:
                return occluded_image
        return image

    def _get_coverage(self, alpha: Array) -> float:
        return float(alpha[self._footprint].mean()) / 255

    def _render_change(self) -> tuple[Array, Presence | None]:
        rng, piece, kind = self._rng, self._piece, self._kind
        keep_probability = rng.choice((1, 1, 0.6, 0, 0))
        pieces = [lower for lower in self._lower_pieces if rng.sample_bernoulli(keep_probability)]
        shift = get_direction(rng.sample_angle()) * rng.sample_log_uniform(2.2, 12)
        rotation = rng.gauss(0, 0.06) if kind == "card" else rng.choice((0, rng.sample_angle()))
        shifted_piece = replace(piece, centre=CENTRE + shift, angle=piece.angle + rotation)
        upper_pieces = self._sample_neighbours(kind != "die") if rng.sample_bernoulli(0.4) else []
        (change,) = rng.choices(("none", "removed", "shifted", "flipped", "stacked"), (48, 34, 8, 3, 7))
        if change == "shifted":
            pieces.append(shifted_piece)
        elif change == "flipped" and kind == "card":
            pieces.append(replace(piece, image=sample_card_back(rng, self._style)))
        elif change == "stacked" and kind != "die":
            face = rng.choice((piece.image, self._sample_face(), sample_card_back(rng, self._style)))
            upper_pieces = [replace(shifted_piece, image=face if kind == "card" else self._sample_face())]
            if kind == "card" and rng.sample_bernoulli(0.15):
                upper_pieces = [replace(piece, image=self._sample_face())]
        is_present = change in ("none", "stacked")
        image = self._table.copy()
        lower_alphas = [draw_sprite(image, lower, self._shadow) for lower in pieces + [piece] * is_present]
        alphas = [draw_sprite(image, upper, self._shadow) for upper in upper_pieces]
        if rng.sample_bernoulli(0.6):
            distance_mm = rng.choice((rng.uniform(0, 30), rng.uniform(20, 130)))
            alphas.append(draw_occluder(rng, image, kind, self._table_colour, distance_mm))
        coverage = self._get_coverage(np.max(alphas, axis=0)) if alphas else 0.0
        if coverage > 0.3 and self._is_invisible(image, np.max(alphas, axis=0)):
            return image, None
        if is_present:
            return image, Presence.PRESENT if coverage < 0.2 else Presence.COVERED if coverage > 0.3 else None
        max_coverage = 0.3 if change == "shifted" else 0.72
        if coverage >= max_coverage:
            return image, Presence.COVERED if coverage > 0.85 else None
        hidden_fraction = self._get_coverage(np.max(alphas + lower_alphas, axis=0)) if alphas + lower_alphas else 0.0
        return image, Presence.EMPTY if change != "shifted" and hidden_fraction < 0.72 else Presence.REMOVED

    def _is_invisible(self, image: Array, alpha: Array) -> bool:
        """Return whether the occluder `alpha` fills most of the image, with a colour that the table could drift to."""
        colours = np.median(image[::8, ::8].reshape(-1, 3), axis=0), self._table_colour
        colour_change = np.subtract(*np.log(np.add(colours, presence.MIN_TABLE_LEVEL)))
        return bool(alpha[::4, ::4].mean() > 0.7 * 255 and np.abs(colour_change).max() < 0.3)

    def _crop(self, image: Array, corners: Array, drift: float, downscale: float = 1.0) -> Array:
        image = simulate_capture(self._rng, cv2.add(image, self._glare), self._exposure, self._noise_level, drift)
        if self._kind == "card" and self._rng.sample_bernoulli(0.1):  # recording software draws outlines and captions
            colour = drawing.encode_colour(self._rng.sample_saturated_colour())
            cv2.polylines(image, [corners.round().astype(np.int32)], True, colour, self._rng.randint(1, 2))
            drawing.draw_random_text(
                self._rng, image, CENTRE[0], CENTRE[1], self._rng.uniform(3, 6), self._rng.randint(0, 6), colour
            )
        soft_image = cv2.GaussianBlur(image, (0, 0), 0.6 * downscale)
        span = presence.CARD_CONTEXT_SPAN if self._kind == "card" else presence.ROUND_CONTEXT_SPAN
        detail = presence.extract_crop(soft_image if downscale > 1 else image, corners, presence.DETAIL_SPAN)
        return np.stack([detail, presence.extract_crop(soft_image, corners, span)])


def render_dataset(seed: int, scene_count: int) -> tuple[Array, Array]:
    """Return the stacked crops and the labels of `scene_count` scenes."""
    cv2.setNumThreads(1)
    rng = RandomSource(seed)
    samples = [sample for _ in range(scene_count) for sample in PieceScene(rng).render_samples()]
    return np.stack([stack for stack, _ in samples]), np.array([int(label) for _, label in samples])
