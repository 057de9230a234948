"""Timing of chip reading, arrow reading and loading the built-in deck."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2

from firmware.kit import sprites
from firmware.kit.art.chips import CHIP_LABELS
from firmware.kit.built_in_deck import load_built_in_deck
from firmware.kit.games import OVERLAYS
from firmware.kit.pdfs import build_kit_zip
from firmware.layouts.floor import CHIP_DIAMETER_MM
from tools.benchmark.metric import Metric, measure_cpu_ms
from tools.evaluation.camera_simulation import CAMERA_PX_PER_MM
from tools.evaluation.evaluate_kit import render_chip_scene, render_spinner_scene
from tools.evaluation.print_simulation import SimulatedPrinter
from vision.arrow import read_arrow
from vision.chips import ChipReader
from vision.detections import ImageArray


def _format_hough_baseline(image: ImageArray) -> str:
    def find_circles() -> object:
        grey_image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        return cv2.HoughCircles(grey_image, cv2.HOUGH_GRADIENT, 1, 10, param2=20, minRadius=18, maxRadius=24)

    return f"Hough circles, which name nothing: {measure_cpu_ms(find_circles, 9):.1f} ms"


def collect_metrics() -> Iterator[Metric]:
    printer = SimulatedPrinter(seed=0)
    reader = ChipReader(sprites.render_chip_faces(), CHIP_DIAMETER_MM)
    field_image = render_chip_scene(printer, CHIP_LABELS[:15], spacing_mm=CHIP_DIAMETER_MM, is_on_cards=False)[0]
    two_chip_crop = field_image[18:144, 18:144].copy()
    yield Metric(
        "two chips in a 70 mm crop",
        measure_cpu_ms(lambda: reader.read(two_chip_crop, CAMERA_PX_PER_MM), 9),
        "ms",
        _format_hough_baseline(two_chip_crop),
    )
    yield Metric(
        "30 chips on the field",
        measure_cpu_ms(lambda: reader.read(field_image, CAMERA_PX_PER_MM), 5),
        "ms",
        _format_hough_baseline(field_image),
    )
    dial_image = render_spinner_scene(printer, 100)
    yield Metric("the spinner's arrow", measure_cpu_ms(lambda: read_arrow(dial_image, CAMERA_PX_PER_MM), 9), "ms")
    with tempfile.TemporaryDirectory() as data_directory:
        baseline = (
            "drawing and learning it, which is done once: "
            f"{measure_cpu_ms(lambda: load_built_in_deck(Path(data_directory))):.0f} ms"
        )
        yield Metric(
            "loading the built-in deck",
            measure_cpu_ms(lambda: load_built_in_deck(Path(data_directory)), 3),
            "ms",
            baseline,
            max_value=500,
        )
    yield Metric("making the whole print kit", measure_cpu_ms(lambda: build_kit_zip(OVERLAYS)) / 1000, "s")
