"""Classify the card within an outline, and decide whether its visible pixels rule out every other card."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.cards.alignment import AlignedCard, CandidateCrop
from vision.cards.elimination import eliminate_alternatives, get_min_evidence
from vision.cards.evidence import measure_tint_ratio
from vision.cards.matching import (
    GOOD_CORRELATION,
    MAX_OUTLINE_OFFSET,
    MIN_VISIBLE_FRACTION,
    ReferenceMatch,
    find_best_match,
    match_crop,
)
from vision.cards.normalisation import HALF_FACE_MASK, Array
from vision.cards.outlines import Outline, get_corner_offset, orient_upright
from vision.cards.references import ReferenceIndex
from vision.cards.source_image import SourceImage
from vision.cards.verifier import CERTAIN_MISMATCH_LOGIT, VerificationResult, Verifier

# Fractions of a card's area.
COMPLETE_FRACTION = 0.9
_MAJORITY_FRACTION = 0.7
_MIN_OCCLUDED_FRACTION = 0.02

# Log odds that the artwork differs.
_LOGIT_LIMIT_RANGE = -0.3, 2.0
_PARTIAL_LIMIT_BY_CORRELATION = (0.88, 0.94), (-2.0, -0.3)
_LOGIT_LIMIT_FRACTION = 0.35  # Of `Gallery.neighbour_logit`.
_MAX_PARTIAL_LOGIT = 2.2  # To report a card of which less than _MAJORITY_FRACTION is visible.
_MAX_VERIFIED_LOGIT = 4.9  # With any thumbnail credit.
_THUMBNAIL_CREDIT = 8.0  # Per log unit of thumbnail distance below _CLOSE_THUMBNAIL_DISTANCE.
_CLOSE_THUMBNAIL_DISTANCE = 0.07

_MIN_TINT_RATIO = 0.5
_MIN_MISSING_TINT_LOGIT = -2.0
_MAX_COLOUR_ERROR = 0.13
_SAME_PATTERN_CORRELATION = 0.9
_MAX_CROP_OFFSET = 0.04  # As a fraction of the edges.
_MIN_FIRST_CORRELATION = 0.55
_MIN_MISMATCH_CORRELATION = 0.9  # To consider a partly hidden card with a logit above _MAX_PARTIAL_LOGIT.
_MIN_COMPLETE_CORRELATION = 0.75  # To report a complete card that is not verified.


@dataclass(frozen=True)
class Classification:
    match: ReferenceMatch
    mismatch_logit: float
    logit_limit: float  # For a complete card.
    evidence: float = 0.0  # Against the alternative that is least clearly ruled out.
    alternative_indices: tuple[int, ...] = ()  # The next most likely cards.
    tint_ratio: float = 1.0  # See `measure_tint_ratio`.
    has_supported_outline: bool = True  # Whether the outline is at detected corners, or has the known card size.

    @property
    def card_index(self) -> int:
        return self.match.face_index // 2

    @property
    def aligned_card(self) -> AlignedCard:
        return self.match.aligned_card

    @property
    def outline(self) -> Outline:
        return self.aligned_card.outline

    @cached_property
    def visible_fraction(self) -> float:
        return float(self.aligned_card.visibility_mask.sum() / HALF_FACE_MASK.sum())

    @property
    def is_complete(self) -> bool:
        return self.visible_fraction > COMPLETE_FRACTION

    @property
    def is_verified(self) -> bool:
        """Whether no visible artwork differs from the reference. A small thumbnail distance raises the logit limit."""
        distance = self.match.distances[self.match.face_index]
        credit = max(0, _THUMBNAIL_CREDIT * math.log(_CLOSE_THUMBNAIL_DISTANCE / distance))
        correlation = self.aligned_card.correlation
        limit = self.logit_limit if self.is_complete else float(np.interp(correlation, *_PARTIAL_LIMIT_BY_CORRELATION))
        return self.mismatch_logit < min(limit + credit, _MAX_VERIFIED_LOGIT)

    @property
    def is_confident(self) -> bool:
        has_evidence = self.evidence > get_min_evidence(self.aligned_card) and self.tint_ratio > _MIN_TINT_RATIO
        return self.is_verified and has_evidence and self.has_supported_outline

    @property
    def is_unknown(self) -> bool:
        """Whether the card is complete, and differs even from the enrolled card that fits it best."""
        return self.is_complete and self.has_supported_outline and self.mismatch_logit > CERTAIN_MISMATCH_LOGIT

    @property
    def may_match_other_face(self) -> bool:
        """Whether a first match has a high enough correlation to be compared with the alternative faces."""
        if self.visible_fraction > _MAJORITY_FRACTION:
            return self.is_verified or self.aligned_card.correlation > _MIN_FIRST_CORRELATION
        min_correlation = GOOD_CORRELATION if self.mismatch_logit < _MAX_PARTIAL_LOGIT else _MIN_MISMATCH_CORRELATION
        return self.aligned_card.correlation > min_correlation

    @property
    def is_plausible(self) -> bool:
        """Whether to report the match. This excludes card backs, banknotes and small regions of other objects."""
        if self.is_complete:
            is_similar = self.aligned_card.correlation > _MIN_COMPLETE_CORRELATION
            return is_similar or self.mismatch_logit < _MAX_VERIFIED_LOGIT
        if self.visible_fraction > _MAJORITY_FRACTION:
            return self.is_verified or self.aligned_card.correlation > GOOD_CORRELATION
        return (
            self.visible_fraction >= MIN_VISIBLE_FRACTION
            and self.aligned_card.correlation > GOOD_CORRELATION
            and self.mismatch_logit < _MAX_PARTIAL_LOGIT
        )

    @cached_property
    def occluder_polygons(self) -> list[Array]:
        """Polygons around the unidentified objects that occlude the card."""
        is_occluded = self.aligned_card.crop.unoccluded_mask < HALF_FACE_MASK
        occlusion_mask = cv2.dilate(is_occluded.view(np.uint8), np.ones((5, 5), np.uint8))
        contours, _ = cv2.findContours(occlusion_mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return [self.aligned_card.positions[tuple(contour[:, 0, ::-1].T)] for contour in contours]

    @property
    def is_final(self) -> bool:
        """Whether neither another outline nor the detection of a card on top can change the result."""
        fits_completely = self.is_complete and self.aligned_card.correlation > GOOD_CORRELATION
        return self.has_supported_outline and not self.occluder_polygons and (self.is_confident or fits_completely)


class CardClassifier:
    def __init__(self, references: ReferenceIndex, neighbour_logit: float) -> None:
        """Derive the verifier's logit limit from `neighbour_logit`.

        An unenrolled card is about as similar to the deck as the deck's cards are to each other.
        """
        self.references = references
        self._logit_limit = float(np.clip(_LOGIT_LIMIT_FRACTION * neighbour_logit, *_LOGIT_LIMIT_RANGE))
        self._verifier = Verifier()

    def classify_outline(self, source: SourceImage, outline: Outline, is_exact: bool = False) -> Classification | None:
        """Return the classification of `outline`, or None if no card of the deck is similar."""
        classification = self._classify_crop(CandidateCrop(source, orient_upright(outline), is_exact=is_exact))
        if classification is None:
            return None
        max_offset = MAX_OUTLINE_OFFSET if classification.is_confident else _MAX_CROP_OFFSET
        if get_corner_offset(classification.outline, classification.aligned_card.crop.outline) < max_offset:
            return classification
        # A large warp is inexact, so the card is sampled again within the aligned outline.
        second_result = self._classify_crop(CandidateCrop(source, classification.outline))
        return second_result if second_result and second_result.is_confident else classification

    def _classify_crop(self, crop: CandidateCrop) -> Classification | None:
        if (match := find_best_match(self.references, crop)) is None:
            return None
        verification = self._verify_match(match)
        if (verification.occlusion_mask * match.aligned_card.visibility_mask).mean() > _MIN_OCCLUDED_FRACTION:
            crop = CandidateCrop(crop.source, match.aligned_card.outline, HALF_FACE_MASK * ~verification.occlusion_mask)
            if (match := match_crop(self.references, crop)) is None:
                return None
            verification = self._verify_match(match)
        classification = Classification(match, verification.mismatch_logit, self._get_logit_limit(match, verification))
        if not classification.may_match_other_face:
            return None

        best_match, verification, evidence, alternative_indices = eliminate_alternatives(
            self.references, self._verifier, match, verification
        )
        classification = Classification(
            best_match,
            verification.mismatch_logit,
            self._get_logit_limit(best_match, verification),
            evidence,
            alternative_indices,
            self._measure_tint_ratio(best_match, verification),
        )
        return classification if classification.is_plausible else None

    def _measure_tint_ratio(self, match: ReferenceMatch, verification: VerificationResult) -> float:
        """Return 1 for an exact match, because a missing tint raises both the logit and the thumbnail distance."""
        distance = match.distances[match.face_index]
        if verification.mismatch_logit < _MIN_MISSING_TINT_LOGIT or distance < _CLOSE_THUMBNAIL_DISTANCE:
            return 1.0
        return measure_tint_ratio(match.aligned_card, self.references.get_image(match.face_index))

    def _get_logit_limit(self, match: ReferenceMatch, verification: VerificationResult) -> float:
        """Return the deck's limit, which allows for blur and glare, unless only the colour differs."""
        has_same_pattern = match.aligned_card.correlation > _SAME_PATTERN_CORRELATION
        has_other_colour = verification.colour_error > _MAX_COLOUR_ERROR
        return _LOGIT_LIMIT_RANGE[0] if has_same_pattern and has_other_colour else self._logit_limit

    def _verify_match(self, match: ReferenceMatch) -> VerificationResult:
        return self._verifier(match.aligned_card, self.references.get_image(match.face_index))
