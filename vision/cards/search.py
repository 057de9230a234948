"""Greedy search: classify the best candidate, mask it out, and repeat on the rest of the image."""

from dataclasses import replace

import numpy as np

from vision.cards.borderless import find_borderless_outlines
from vision.cards.boundary import get_size_error, has_card_boundary, is_outline_supported
from vision.cards.classifier import COMPLETE_FRACTION, CardClassifier, Classification
from vision.cards.corners import MIN_CANDIDATE_SCORE, CornerSet, OutlineCandidate
from vision.cards.foreign import is_foreign_face
from vision.cards.matching import MIN_VISIBLE_FRACTION
from vision.cards.outlines import (
    Outline,
    Size,
    build_unit_grid,
    get_corner_offset,
    get_max_overlap,
    get_outline_size,
    get_overlap_fraction,
)
from vision.cards.source_image import SourceImage
from vision.detections import CardHints
from vision.geometry.regions import compute_corner_weights

_EXACT_OUTLINE_SCORE = 3.5  # The maximum is 4, one per corner.
_DISTINCT_OUTLINE_SCORE = 1.9
_MIN_SKIPPED_SCORE = 1.2  # More than one corner, so that the outline is not a guess.
_MAX_FAILURE_COUNT = 6  # Plus one per detected card, because a full table also has card backs and chips.
_MAX_LOCAL_FAILURE_COUNT = 3  # Of outlines that mostly cover the same region.
_LOCAL_OVERLAP_FRACTION = 0.6
_MIN_REMAINING_ATTEMPTS = 4  # After each detected card.
_OUTLINE_TOLERANCE = 0.06  # As a fraction of the edges.
_SIZE_RATIO_RANGE = 0.5, 1.5  # Relative to the smallest and the largest confident card.
_FOREIGN_SIZE_TOLERANCE = 0.2  # Other decks have other sizes.
_MAX_FOREIGN_OVERLAP = 0.3  # With any other reported card, as a fraction of either.
_CARD_FRACTION_RANGE = 0.3, 0.8  # Of the unexplained part of an outline. Its score falls to 0 within this range.
_MIN_OVERLAP_FRACTION = 0.02  # Of a card's area.
_SAMPLE_WEIGHTS = compute_corner_weights(*build_unit_grid(6, 6).reshape(-1, 2).T)


class CardSearch:
    def __init__(
        self, source: SourceImage, classifier: CardClassifier, card_size: Size | None, hints: CardHints
    ) -> None:
        self._hints = hints
        self._source = source
        self._classifier = classifier
        self._card_size = card_size
        self.classifications: list[Classification] = []  # Topmost first.
        self.skipped_outlines: list[Outline] = []  # Masked out without a classification.
        self.card_sizes: list[float] = []  # Of the confident classifications.
        # Not masked out yet, because another card may be found on top.
        self._deferred_classifications: list[Classification] = []
        self._retry_candidates: list[OutlineCandidate] = []  # Deferred outlines on which a card was found.
        self._visited_outlines: list[Outline] = []
        self._foreign_outlines: list[Outline] = []
        self._failed_outlines: list[Outline] = []  # Of the current corners.
        self._failure_count = 0
        for outline in hints.known_outlines:
            source.mask_polygon(outline)

    def find_cards(self, corners: CornerSet) -> None:
        """Try every candidate of `corners`, and accept the deferred classifications when no other card is found."""
        self._reset_failures()
        while self._find_by_corners(corners) or self._find_by_artwork(corners) or self._accept_best_deferred():
            pass

    def find_distinct_cards(self, corners: CornerSet, min_size: float) -> None:
        """Try only the candidates of at least `min_size` that have two or more clear corners."""
        self._reset_failures()
        while self._find_by_corners(corners, min_size, _DISTINCT_OUTLINE_SCORE):
            pass

    def get_foreign_outlines(self) -> list[Outline]:
        """Return the outlines of face-up cards that resemble no enrolled card.

        They are never masked out, because a sheet of paper with enrolled cards on it can look like one.
        """
        outlines = [classification.outline for classification in self.classifications]
        for outline in self._foreign_outlines:
            overlaps = (
                max(get_overlap_fraction(outline, other), get_overlap_fraction(other, outline)) for other in outlines
            )
            if self.is_plausible_size(get_outline_size(outline)) and max(overlaps, default=0) < _MAX_FOREIGN_OVERLAP:
                outlines.append(outline)
        return outlines[len(self.classifications) :]

    def is_plausible_size(self, size: float) -> bool:
        min_ratio, max_ratio = _SIZE_RATIO_RANGE
        if not self.card_sizes:
            return size > min_ratio * self._hints.min_size
        return min_ratio * min(self.card_sizes) < size < max_ratio * max(self.card_sizes)

    def _reset_failures(self) -> None:
        self._failure_count = 0
        self._failed_outlines = []

    def _get_failure_limit(self) -> int:
        return _MAX_FAILURE_COUNT + len(self.classifications)

    def _find_by_corners(self, corners: CornerSet, min_size: float = 0, min_score: float = MIN_CANDIDATE_SCORE) -> bool:
        """Evaluate the candidate outlines of `corners` in order of score, and return whether any was explained."""
        is_ranking_outdated = False
        for outline, score in self._rank_candidates(corners, min_size):
            is_exact = score > _EXACT_OUTLINE_SCORE
            # An exact outline shares no corner with another, so only the other scores become outdated.
            is_outdated = is_ranking_outdated and not is_exact
            if is_outdated or score < min_score or self._failure_count >= self._get_failure_limit():
                break
            if self._hints.should_skip(outline):
                is_ranking_outdated |= score > _MIN_SKIPPED_SCORE and self._skip_outline(outline)
            elif self._try_outline(corners, outline, is_exact):
                is_ranking_outdated = True
            elif is_exact:  # For example a card back: no other outline of these corners would match.
                corners.discard_corners(outline)
                is_ranking_outdated = True
                self._record_foreign_outline(outline)
        return is_ranking_outdated

    def _skip_outline(self, outline: Outline) -> bool:
        """Mask out `outline` without classifying it, and return whether that explains any more of the image."""
        if get_max_overlap(outline, self.skipped_outlines) > COMPLETE_FRACTION:
            return False
        self.skipped_outlines.append(outline)
        self._source.mask_polygon(outline)
        return True

    def _record_foreign_outline(self, outline: Outline) -> None:
        has_card_size = not self._card_size or get_size_error(outline, self._card_size) < _FOREIGN_SIZE_TOLERANCE
        if has_card_size and is_foreign_face(self._source, outline):
            self._foreign_outlines.append(outline)

    def _rank_candidates(self, corners: CornerSet, min_size: float) -> list[tuple[Outline, float]]:
        detected_outlines = [item.outline for item in self.classifications]
        candidates = [
            *corners.generate_candidates(self._source, detected_outlines, self._card_size),
            *self._retry_candidates,
        ]
        candidates = [
            candidate
            for candidate in candidates
            if (size := get_outline_size(candidate.outline)) > min_size and self.is_plausible_size(size)
        ]
        if not candidates:
            return []
        outlines, scores, visible_fractions = map(np.array, zip(*candidates, strict=True))
        sample_points = _SAMPLE_WEIGHTS @ outlines
        is_unexplained = self._source.sample_visibility(sample_points)
        unexplained_fractions = is_unexplained.mean(axis=1)
        card_fractions = (corners.coverage.sample_fractions(sample_points) * is_unexplained).mean(axis=1)
        scores *= np.interp(card_fractions / (unexplained_fractions + 1e-6), _CARD_FRACTION_RANGE, (0, 1))
        # If more is unexplained than the detector estimates as visible, a card on top is still undetected.
        scores *= (1 - np.clip(unexplained_fractions - visible_fractions - 0.15, 0, 0.5)) * (
            unexplained_fractions >= MIN_VISIBLE_FRACTION
        )
        return sorted(zip(outlines, scores.tolist(), strict=True), key=lambda item: -item[1])

    def _find_by_artwork(self, corners: CornerSet) -> bool:
        outlines = (
            find_borderless_outlines(self._source, self._classifier.references, self._card_size)
            if self._card_size
            else []
        )
        return any(
            self._skip_outline(outline) if self._hints.should_skip(outline) else self._try_outline(corners, outline)
            for outline in outlines[:2]
        )

    def _accept_best_deferred(self) -> bool:
        """Accept the best deferred classification, once no more cards can be found on top of it."""
        if not self._deferred_classifications:
            return False
        self._accept_classification(
            max(
                self._deferred_classifications,
                key=lambda item: (
                    item.is_confident,
                    item.has_supported_outline,
                    item.visible_fraction * item.aligned_card.correlation**4,
                ),
            )
        )
        return True

    def _try_outline(self, corners: CornerSet, outline: Outline, is_exact: bool = False) -> bool:
        """Classify `outline` and return whether a card was accepted."""
        if self._visited_outlines and get_corner_offset(outline, np.array(self._visited_outlines)) < _OUTLINE_TOLERANCE:
            return False
        overlaps = (get_overlap_fraction(outline, other) for other in self._failed_outlines)
        if not is_exact and sum(overlap > _LOCAL_OVERLAP_FRACTION for overlap in overlaps) >= _MAX_LOCAL_FAILURE_COUNT:
            return False
        classification = self._classifier.classify_outline(self._source, outline, is_exact)
        self._visited_outlines.append(outline)
        if classification is None or not has_card_boundary(classification, self._card_size):
            self._failure_count += 1
            self._failed_outlines.append(outline)
            return False
        classification = replace(
            classification, has_supported_outline=is_outline_supported(classification, corners, self._card_size)
        )
        if classification.is_final:
            self._accept_classification(classification)
        else:
            self._failure_count += not classification.is_confident
            self._visited_outlines.append(classification.outline)
            self._deferred_classifications.append(classification)
        return classification.is_final

    def _accept_classification(self, classification: Classification) -> None:
        """Accept `classification`, mask it out, and allow the outlines that it overlaps to be retried."""
        outline = classification.outline
        deferred_classifications = [item for item in self._deferred_classifications if item is not classification]
        self.classifications.append(classification)
        self._failure_count = min(self._failure_count, self._get_failure_limit() - _MIN_REMAINING_ATTEMPTS)
        self.card_sizes += [get_outline_size(outline)] * classification.is_confident
        self._source.mask_polygon(
            classification.aligned_card.boundary, excluded_polygons=classification.occluder_polygons
        )
        self._visited_outlines = [
            item
            for item in self._visited_outlines
            if not _MIN_OVERLAP_FRACTION < get_overlap_fraction(item, outline) < COMPLETE_FRACTION
        ] + [outline]
        self._failed_outlines = [
            item for item in self._failed_outlines if get_overlap_fraction(item, outline) <= _MIN_OVERLAP_FRACTION
        ]
        self._deferred_classifications = [
            item
            for item in deferred_classifications
            if get_overlap_fraction(item.outline, outline) <= _MIN_OVERLAP_FRACTION
        ]
        self._retry_candidates += [
            OutlineCandidate(item.outline, 2.0, 1.0)
            for item in deferred_classifications
            if get_overlap_fraction(item.outline, outline) > _MIN_OVERLAP_FRACTION
        ]
