"""Stage 3: aggregate the predictions for several augmented crops of one candidate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vision.dice.classifier import CropTransform, Prediction, classify_crop
from vision.dice.pyramid import CandidateBox, Pyramid
from vision.onnx_model import OnnxModel

# Angle, mirroring and scale of each crop after the first. The classifier's errors differ between them.
AUGMENTATIONS = ((2.4, True, 1.0), (4.3, False, 0.92), (0.4, True, 1.08), (3.5, False, 1.04), (5.2, True, 0.96))
# The same for a slanted view. The angles are small, because the top face is then recognised as the upper one.
UPRIGHT_AUGMENTATIONS = ((0.3, True, 1.0), (-0.3, False, 0.92), (-0.15, True, 1.08), (0.2, False, 1.04))
MIN_SLANTED_TILT_DEGREES = 35  # below it, the top face is clearly the largest
MIN_SLANTED_DIE_PROBABILITY = 0.995  # for the slanted model's prediction to replace the overhead model's
MIN_CONFIRMING_PROBABILITY = 0.25  # the slanted model's die probability, below which no die is confident
MIN_DISTRACTOR_PROBABILITY = 0.02  # a prediction below this die probability is plain background
# Early-exit thresholds on the die and face probabilities: the first value applies after one crop, the second after two
# or more.
REJECT_THRESHOLDS = (0.25, 0.45)
DIE_THRESHOLDS = (0.99, 0.98)
FACE_THRESHOLDS = (0.9993, 0.998)


@dataclass(frozen=True)
class AggregatedPrediction:
    box: CandidateBox
    pips: int
    die_probability: float
    face_probability: float  # of `pips`, given that it is a die
    is_unanimous: bool  # every crop predicted `pips`
    tilt_degrees: float = 0.0  # of the line of sight from the vertical; 0 for plain background


def classify_candidate(
    overhead_model: OnnxModel, slanted_model: OnnxModel, pyramid: Pyramid, box: CandidateBox
) -> AggregatedPrediction:
    """Classify `box` with the model that suits the camera's tilt, which `slanted_model` estimates.

    Only `slanted_model` was trained on patterned surfaces, so a die that it rejects is never unanimous.
    """
    first_prediction = classify_crop(overhead_model, pyramid, CropTransform(box))
    overhead = _classify_crops(overhead_model, pyramid, first_prediction, AUGMENTATIONS)
    if overhead.die_probability < MIN_DISTRACTOR_PROBABILITY:
        return overhead
    first_prediction = classify_crop(slanted_model, pyramid, CropTransform(overhead.box))
    if first_prediction.tilt_degrees < MIN_SLANTED_TILT_DEGREES:
        is_confirmed = first_prediction.die_probability > MIN_CONFIRMING_PROBABILITY
    else:
        slanted = _classify_crops(slanted_model, pyramid, first_prediction, UPRIGHT_AUGMENTATIONS)
        if slanted.die_probability > MIN_SLANTED_DIE_PROBABILITY:
            return slanted
        is_confirmed = slanted.pips == overhead.pips and slanted.die_probability > MIN_CONFIRMING_PROBABILITY
    is_unanimous = overhead.is_unanimous and is_confirmed
    return replace(overhead, is_unanimous=is_unanimous, tilt_degrees=first_prediction.tilt_degrees)


def _classify_crops(
    model: OnnxModel, pyramid: Pyramid, first_prediction: Prediction, augmentations: Sequence[tuple[float, bool, float]]
) -> AggregatedPrediction:
    """Classify further crops until the result is conclusive or `augmentations` is exhausted.

    Each crop is centred on the previous prediction.
    """
    predictions = [first_prediction]
    for angle, is_mirrored, scale in augmentations:
        aggregate = _aggregate_predictions(predictions[-2:])
        stage = min(1, len(predictions) - 1)
        is_conclusive = (
            aggregate.die_probability > DIE_THRESHOLDS[stage] and aggregate.face_probability > FACE_THRESHOLDS[stage]
        )
        if aggregate.die_probability < REJECT_THRESHOLDS[stage] or is_conclusive:
            break
        x, y, size = predictions[-1].box
        predictions.append(
            classify_crop(model, pyramid, CropTransform(CandidateBox(x, y, size * scale), angle, is_mirrored))
        )
    # the first crop was off centre
    return _aggregate_predictions(predictions[1:] if len(predictions) > 2 else predictions)


def _aggregate_predictions(predictions: list[Prediction]) -> AggregatedPrediction:
    face_probabilities = _get_column_means([prediction.face_probabilities for prediction in predictions])
    best_index = face_probabilities.index(max(face_probabilities))
    return AggregatedPrediction(
        box=CandidateBox(*_get_column_means([prediction.box for prediction in predictions])),
        pips=best_index + 1,
        die_probability=_get_trimmed_mean([prediction.die_probability for prediction in predictions]),
        face_probability=_get_trimmed_mean([prediction.face_probabilities[best_index] for prediction in predictions]),
        is_unanimous=all(
            prediction.face_probabilities[best_index] == max(prediction.face_probabilities)
            for prediction in predictions
        ),
        tilt_degrees=sum(prediction.tilt_degrees for prediction in predictions) / len(predictions),
    )


def _get_trimmed_mean(probabilities: list[float]) -> float:
    """Return the mean of `probabilities`, without the lowest if there are four or more, since one crop may be badly
    centred.
    """
    retained_values = sorted(probabilities)[1:] if len(probabilities) > 3 else probabilities
    return sum(retained_values) / len(retained_values)


def _get_column_means(rows: Sequence[Sequence[float]]) -> list[float]:
    """Return the mean of each column of `rows`. NumPy is ten times slower on so few values."""
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]
