"""Detect and classify every card in an image, topmost first."""

import math
from statistics import median

import numpy as np

from vision.cards.alignment import CandidateCrop
from vision.cards.classifier import CardClassifier, Classification
from vision.cards.corner_detector import NOMINAL_CARD_SIZE_PX, CornerDetector
from vision.cards.corners import CornerSet
from vision.cards.gallery import Gallery
from vision.cards.normalisation import HEIGHT, WIDTH, resize_upright
from vision.cards.outlines import Outline, get_image_outline, orient_upright
from vision.cards.search import CardSearch
from vision.cards.source_image import SourceImage
from vision.detections import NO_CARD_HINTS, CardDetection, CardHints, ImageArray

_INITIAL_PIXEL_COUNT = 20_000  # Of the detector's input.
_MAX_PIXEL_COUNT = 400_000
_MIN_CARD_WIDTH_PX = 16  # A narrower card is unreadable, and upscaling the image for it would exhaust memory.
_MIN_COARSE_CARD_SIZE_PX = 32  # In the detector's input, at every scale but the last.
_MIN_FINAL_CARD_SIZE_PX = 46  # In the detector's input. Smaller unexplained corners are detected again, enlarged.
_SCALE_STEP = 1.45
_MIN_REMAINING_CORNER_COUNT = 2  # That suggest an undetected card.
_TYPICAL_ASPECT_RATIO = 1.45
_MIN_FORESHORTENING = 1.3  # Above this ratio a view is oblique.


class CardReader:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._detect_corners = CornerDetector()
        self._classifier = CardClassifier(gallery.references, float(gallery.neighbour_logit))
        self._duplicate_indices = set(gallery.twin_cards.ravel().tolist())

    def read(
        self, picture: ImageArray, card_size: tuple[float, float] | None = None, hints: CardHints = NO_CARD_HINTS
    ) -> list[CardDetection]:
        """Return the cards in `picture`. `card_size` is their short and long edge in pixels, if known."""
        if card_size and min(card_size) < _MIN_CARD_WIDTH_PX:
            return []
        source = SourceImage(picture, bool(self.gallery.dark_paper))
        search = CardSearch(source, self._classifier, card_size, hints)
        if card_size:
            search.find_cards(self._detect_corners(source, NOMINAL_CARD_SIZE_PX / math.sqrt(math.prod(card_size))))
        else:
            scale, max_scale = (
                min(1, math.sqrt(pixel_count / picture[..., 0].size))
                for pixel_count in (_INITIAL_PIXEL_COUNT, _MAX_PIXEL_COUNT)
            )
            if hints.min_size:
                corners = self._search_near_scale(search, source, min(max_scale, NOMINAL_CARD_SIZE_PX / hints.min_size))
            else:
                corners = self._search_coarse_to_fine(search, source, scale, max_scale)
            if any(map(search.is_plausible_size, corners.get_unexplained_sizes(source))):
                self._search_foreshortened(search, source, max_scale)
        return [
            *(CardDetection("", False, tuple(map(tuple, outline.tolist()))) for outline in search.skipped_outlines),
            *(self._build_foreign_detection(source, outline) for outline in search.get_foreign_outlines()),
            *map(self._build_detection, search.classifications),
        ]

    def get_nearest_labels(self, card_image: ImageArray, label_count: int = 5) -> list[str]:
        """Return the `label_count` labels nearest to `card_image`, nearest first, with no distance limit."""
        source = SourceImage(resize_upright(card_image), bool(self.gallery.dark_paper))
        return self._rank_labels(CandidateCrop(source, get_image_outline(WIDTH, HEIGHT)))[:label_count]

    def _rank_labels(self, crop: CandidateCrop) -> list[str]:
        distances = self.gallery.references.compute_distances(crop.features, crop.visibility_mask)
        return [self.gallery.labels[card_index] for card_index in np.argsort(distances.reshape(-1, 2).min(axis=1))]

    def _search_near_scale(self, search: CardSearch, source: SourceImage, scale: float) -> CornerSet:
        """Search at `scale`, and at a larger one if the corners of a card remain. Return the last corners."""
        for scale_ratio in (1, _SCALE_STEP):
            corners = self._detect_corners(source, scale_ratio * scale)
            search.find_cards(corners)
            if sum(map(search.is_plausible_size, corners.get_unexplained_sizes(source))) < _MIN_REMAINING_CORNER_COUNT:
                break
        return corners

    def _search_coarse_to_fine(
        self, search: CardSearch, source: SourceImage, scale: float, max_scale: float
    ) -> CornerSet:
        """Search at increasing scales and return the last corners.

        Large cards come first, because their pips resemble small cards.
        """
        corners = self._detect_corners(source, scale)
        while 1.2 * scale < max_scale:
            search.find_distinct_cards(corners, _MIN_COARSE_CARD_SIZE_PX / scale)
            remaining_sizes = [size for size in corners.get_unexplained_sizes(source) if search.is_plausible_size(size)]
            size = median(remaining_sizes) if len(remaining_sizes) >= _MIN_REMAINING_CORNER_COUNT else None
            if search.card_sizes and (size is None or size * scale > _MIN_FINAL_CARD_SIZE_PX):
                break
            scale = min(max(0.9 * NOMINAL_CARD_SIZE_PX / size, _SCALE_STEP * scale) if size else 2 * scale, max_scale)
            corners = self._detect_corners(source, scale)
        search.find_cards(corners)
        return corners

    def _search_foreshortened(self, search: CardSearch, source: SourceImage, max_scale: float) -> None:
        """Estimate foreshortening from the detected cards and search a stretched image for the more distant ones."""
        if complete_outlines := [
            classification.outline
            for classification in search.classifications
            if classification.is_confident and classification.is_complete
        ]:
            spans = [
                np.hypot(short_edge, long_edge / _TYPICAL_ASPECT_RATIO)
                for short_edge, long_edge in (outline[[1, 3]] - outline[0] for outline in complete_outlines)
            ]
            x_span, y_span = np.min(spans, axis=0).tolist()
            if not 1 / _MIN_FORESHORTENING < x_span / y_span < _MIN_FORESHORTENING:
                stretch = (x_span / y_span) ** 0.75
                scale = NOMINAL_CARD_SIZE_PX / math.sqrt(x_span * y_span)
                search.find_cards(self._detect_corners(source, min(scale, max_scale), (1 / stretch, stretch)))

    def _build_detection(self, classification: Classification) -> CardDetection:
        card_index = classification.card_index
        quarter_turn_count = 2 * (classification.match.face_index % 2) + int(self.gallery.sideways[card_index])
        return CardDetection(
            self.gallery.labels[card_index],
            classification.is_confident and card_index not in self._duplicate_indices,
            tuple(map(tuple, np.roll(classification.outline, -quarter_turn_count, axis=0).tolist())),
            tuple(self.gallery.labels[index] for index in classification.alternative_indices),
            classification.visible_fraction,
            classification.is_unknown,
        )

    def _build_foreign_detection(self, source: SourceImage, outline: Outline) -> CardDetection:
        outline = orient_upright(outline)
        label, *alternative_labels = self._rank_labels(CandidateCrop(source, outline))[:4]
        corners = tuple(map(tuple, outline.tolist()))
        return CardDetection(label, False, corners, tuple(alternative_labels), is_unknown=True)
