"""Tests of the presence classifier on rendered scenes from a seed that training does not use."""

import numpy as np
import pytest

from tools.training.presence.scenes import render_dataset
from vision.tracking.config import PieceConfig
from vision.tracking.presence import CROP_SIZE, Presence, PresenceClassifier, extract_crop


@pytest.fixture(scope="module")
def predictions():
    """The probabilities and the label of each sample."""
    stacks, labels = render_dataset(seed=7, scene_count=120)
    classifier = PresenceClassifier()
    # From (sample, row, column, scale, role, colour) to (sample, role, scale, row, column, colour).
    crops = stacks.reshape(-1, CROP_SIZE, CROP_SIZE, 2, 4, 3).transpose(0, 4, 3, 1, 2, 5)
    return np.array([classifier.predict(*sample) for sample in crops]), labels


@pytest.mark.parametrize(
    ("presence", "min_recall"), [(Presence.PRESENT, 0.93), (Presence.COVERED, 0.85), (Presence.REMOVED, 0.85)]
)
def test_each_class_is_recognised(predictions, presence, min_recall):
    probabilities, labels = predictions
    labels = labels.clip(max=Presence.REMOVED)
    assert np.mean(probabilities[labels == presence].argmax(axis=1) == presence) >= min_recall


def test_piece_that_is_there_is_rarely_certain_to_be_removed(predictions):
    probabilities, labels = predictions
    removed_probabilities = probabilities[labels < Presence.REMOVED, Presence.REMOVED]
    assert np.mean(removed_probabilities > PieceConfig().min_removed_probability) <= 0.02


def test_position_that_shows_something_else_is_rarely_certain_to_be_empty(predictions):
    probabilities, labels = predictions
    is_certain = probabilities[:, Presence.EMPTY] > PieceConfig().min_empty_probability
    assert np.mean(is_certain[labels == Presence.EMPTY]) > 0.2
    assert np.mean(is_certain[labels != Presence.EMPTY]) <= 0.005


def test_extract_crop_maps_first_corner_to_top_left():
    image = np.zeros((400, 400, 3), np.uint8)
    image[200:300, 200:300] = 255
    crop = extract_crop(image, np.array([(300, 300), (100, 300), (100, 100), (300, 100)]), span=1)
    quadrant_levels = crop[8::16, 8::16, 0].tolist()
    assert quadrant_levels == [[255, 0], [0, 0]]
