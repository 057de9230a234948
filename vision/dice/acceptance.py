"""Stage 4: decide which predictions are reported as dice, and which are confident."""

from collections.abc import Sequence
from typing import NamedTuple

from vision.detections import DieDetection
from vision.dice.aggregation import MIN_DISTRACTOR_PROBABILITY, AggregatedPrediction
from vision.dice.pyramid import CandidateBox


class ConfidenceThresholds(NamedTuple):
    """The minimum die probabilities at which a prediction is reported and at which it is confident."""

    min_reported: float
    min_confident: float


WITH_PEER_THRESHOLDS = ConfidenceThresholds(0.5, 0.8)  # beside a confident die of similar size
KNOWN_SIZE_THRESHOLDS = ConfidenceThresholds(0.7, 0.93)  # isolated, but of the expected size
ISOLATED_THRESHOLDS = ConfidenceThresholds(0.85, 0.96)
CLUTTER_THRESHOLDS = ConfidenceThresholds(0.97, 0.998)  # in a pile of dominoes, some half always resembles a die
CONFIDENT_FACE_PROBABILITY = 0.95
CERTAIN_FACE_PROBABILITY = 0.99
MAX_CONFIDENT_TILT_DEGREES = 55  # the estimate saturates at about 60, the steepest view in training

MAX_PEER_SIZE_RATIO = 1.6
MIN_BORDER_MARGIN = 0.4  # from the centre to the image border, in die edges; any closer, a pip may be outside the image
UNCONFIDENT_BORDER_MARGIN = 1.0  # any closer, an unconfident detection may be the side face of a truncated die
MAX_SIZE_FRACTION = 0.6  # of the image's shorter side; a whole table with dice on it can resemble one die


def is_confident_die(prediction: AggregatedPrediction) -> bool:
    """Return whether `prediction` is confident without support from neighbouring dice."""
    return (
        prediction.die_probability >= ISOLATED_THRESHOLDS.min_confident
        and prediction.face_probability >= CONFIDENT_FACE_PROBABILITY
        and prediction.is_unanimous
    )


def is_possible_die(prediction: AggregatedPrediction) -> bool:
    """Return whether `prediction` is more likely a die than not, or has a certain face and only appears too flat."""
    return prediction.die_probability >= (
        MIN_DISTRACTOR_PROBABILITY
        if prediction.face_probability >= CERTAIN_FACE_PROBABILITY
        else WITH_PEER_THRESHOLDS.min_reported
    )


def is_overlapping(first_box: CandidateBox, second_box: CandidateBox) -> bool:
    """Return whether the boxes are too close to be two dice. This also suppresses a pip that is detected as a die."""
    return first_box.distance_to(second_box) < 0.6 * max(first_box.size, second_box.size)


def select_dice(
    predictions: Sequence[AggregatedPrediction], shape: tuple[int, ...], is_size_known: bool = False
) -> list[DieDetection]:
    """Return the accepted dice in an image of `shape`, from left to right."""
    plausible_predictions = [
        prediction
        for prediction in predictions
        if prediction.box.size < MAX_SIZE_FRACTION * min(shape[:2]) or is_confident_die(prediction)
    ]
    likely_dice = _suppress_overlaps(
        [
            prediction
            for prediction in plausible_predictions
            if prediction.die_probability >= WITH_PEER_THRESHOLDS.min_reported
        ]
    )
    rejected_predictions = [
        prediction
        for prediction in plausible_predictions
        if MIN_DISTRACTOR_PROBABILITY <= prediction.die_probability < WITH_PEER_THRESHOLDS.min_reported
    ]
    distractors = [
        prediction
        for prediction in rejected_predictions
        if not any(is_overlapping(prediction.box, die.box) for die in likely_dice)
    ]
    dice = []
    for prediction in sorted(likely_dice, key=lambda prediction: prediction.box):
        thresholds = _select_thresholds(
            _filter_similar_size(prediction, likely_dice),
            _suppress_overlaps(_filter_similar_size(prediction, distractors)),
            is_size_known,
        )
        x, y, size = prediction.box
        is_confident = (
            prediction.is_unanimous
            and prediction.die_probability >= thresholds.min_confident
            and prediction.face_probability >= CONFIDENT_FACE_PROBABILITY
            and prediction.tilt_degrees < MAX_CONFIDENT_TILT_DEGREES
        )
        margin = MIN_BORDER_MARGIN if is_confident or is_size_known else UNCONFIDENT_BORDER_MARGIN
        if (
            prediction.die_probability >= thresholds.min_reported
            and min(x, y, shape[1] - x, shape[0] - y) > margin * size
        ):
            dice.append(
                DieDetection(
                    prediction.pips,
                    is_confident,
                    (x, y),
                    size,
                    prediction.die_probability * prediction.face_probability,
                    prediction.tilt_degrees,
                )
            )
    return dice


def _suppress_overlaps(predictions: Sequence[AggregatedPrediction]) -> list[AggregatedPrediction]:
    retained_predictions: list[AggregatedPrediction] = []
    for prediction in sorted(
        predictions, key=lambda prediction: -prediction.die_probability * prediction.face_probability
    ):
        if not any(is_overlapping(prediction.box, other.box) for other in retained_predictions):
            retained_predictions.append(prediction)
    return retained_predictions


def _filter_similar_size(
    prediction: AggregatedPrediction, candidates: Sequence[AggregatedPrediction]
) -> list[AggregatedPrediction]:
    return [
        other
        for other in candidates
        if 1 / MAX_PEER_SIZE_RATIO < prediction.box.size / other.box.size < MAX_PEER_SIZE_RATIO
    ]


def _select_thresholds(
    peers: Sequence[AggregatedPrediction], distractors: Sequence[AggregatedPrediction], is_size_known: bool
) -> ConfidenceThresholds:
    confident_count = sum(map(is_confident_die, peers))
    if len(distractors) >= max(3, 3 * confident_count):
        return CLUTTER_THRESHOLDS
    return WITH_PEER_THRESHOLDS if confident_count else KNOWN_SIZE_THRESHOLDS if is_size_known else ISOLATED_THRESHOLDS
