"""Card reading time on live-table inputs with a known card size: small rendered crops, and a real printed cloth."""

import runpy
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from firmware.kit import sprites
from firmware.kit.built_in_deck import render_card_images
from firmware.layouts.floor import CARD_HEIGHT_MM, CARD_WIDTH_MM
from firmware.storage.images import load_image
from hal.camera.video import read_video_frames
from tools.benchmark.metric import Metric, get_shared_path, measure_cpu_ms
from tools.evaluation.camera_simulation import (
    CAMERA_PX_PER_MM,
    RENDER_PX_PER_MM,
    create_cloth,
    place_piece,
    simulate_camera,
)
from vision.cards import CardReader, Gallery

_CLOTH_REGION = np.s_[:640, 582:1722]  # in a recording that is composited onto the mat
_CLOTH_CARD_SIZE_PX = 120, 167


def collect_metrics() -> Iterator[Metric]:
    reader = CardReader(Gallery.learn(render_card_images()))
    card_size_px = (CARD_WIDTH_MM * CAMERA_PX_PER_MM, CARD_HEIGHT_MM * CAMERA_PX_PER_MM)
    for description, card_count in (("one card", 1), ("a row of six, 20 mm of each showing", 6)):
        table_image = create_cloth(80 + 20 * card_count, 125, (70, 105, 50))
        for card_index in range(card_count):
            place_piece(
                table_image,
                sprites.card(str(5 + 7 * card_index), RENDER_PX_PER_MM),
                (50 + 20 * card_index, 62 + card_index % 2),
                card_index % 3 - 1,
            )
        crop = simulate_camera(table_image, np.random.default_rng(1))
        confident_count = sum(card.is_confident for card in reader.read(crop, card_size_px))
        baseline = f"size not given: {measure_cpu_ms(partial(reader.read, crop), 5):.0f} ms"
        yield Metric(
            f"{description} ({confident_count} sure)",
            measure_cpu_ms(partial(reader.read, crop, card_size_px), 5),
            "ms",
            baseline,
        )
    yield _measure_printed_cloth()


def _measure_printed_cloth() -> Metric:
    deck_directory = get_shared_path("footage/baccarat-deck")
    reader = CardReader(Gallery.learn({path.stem: load_image(path) for path in sorted(deck_directory.iterdir())}))
    sift_matcher = runpy.run_path(str(get_shared_path("baseline.py")))["SiftDeck"](deck_directory)
    frames = islice(read_video_frames(get_shared_path("footage/baccarat-1-on-the-mat.mp4")), 0, None, 15)
    crops = [frame.full()[_CLOTH_REGION].copy() for frame in frames]
    reader_ms = statistics.median(measure_cpu_ms(partial(reader.read, crop, _CLOTH_CARD_SIZE_PX)) for crop in crops)
    sift_ms = statistics.median(measure_cpu_ms(partial(sift_matcher, crop)) for crop in crops)
    return Metric(
        f"1140 x 640 px of a dealer's cloth, median of {len(crops)}", reader_ms, "ms", f"SIFT: {sift_ms:.0f} ms"
    )
