"""Rendered images of the built-in deck's cards, arranged for enrolment."""

import cv2
import numpy as np

from firmware.kit import sprites
from tools.evaluation.camera_simulation import (
    CAMERA_PX_PER_MM,
    RENDER_PX_PER_MM,
    create_cloth,
    place_piece,
    simulate_camera,
)


def render_card_grid(labels, column_count=7):
    """Render the cards `labels` on a cloth in `column_count` columns, with random offsets and rotations.

    None leaves a gap.
    """
    rng = np.random.default_rng(3)
    table_image = create_cloth(76 * column_count + 20, 320, (70, 105, 50))
    for card_index, label in enumerate(labels):
        centre = np.array(
            (48 + 76 * (card_index % column_count), 56 + 103 * (card_index // column_count))
        ) + rng.uniform(-2, 2, 2)
        degrees = rng.uniform(-3, 3) + 180 * (card_index % 3 == 2)
        if label is not None:
            place_piece(table_image, sprites.card(str(label), RENDER_PX_PER_MM), centre, degrees)
    return simulate_camera(table_image, np.random.default_rng(2))


def set_camera_image(harness, labels):
    harness.peripherals.camera_capture = render_card_grid(labels), CAMERA_PX_PER_MM


def show_cards(harness, labels, column_count=7):
    """Lay `labels`, and let the table poll the camera until it has seen them at rest."""
    harness.peripherals.camera_capture = render_card_grid(labels, column_count), CAMERA_PX_PER_MM
    for _ in range(2):
        harness.advance_time(0.3)


def lay_card_group(harness, labels):
    """Lay `labels` and press Done. Then confirm their count, or skip the check of their order, if the table asks."""
    set_camera_image(harness, labels)
    harness.select_options("Done")
    if harness.controller.snapshot.active_prompt.cursor.value in ("yes", "in-order"):
        harness.press_buttons("ok")


def save_png(path, image):
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path
