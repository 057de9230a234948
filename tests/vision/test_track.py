"""Tests of a detection's geometry, and of the state machine of a track."""

import numpy as np
import pytest

from vision.tracking.track import Detection, TrackState, Trigger, get_next_state

CONFIRMED_STATES = {TrackState.VISIBLE, TrackState.COVERED, TrackState.MISSING}


def get_valid_transitions():
    transitions = []
    for state in TrackState:
        for trigger in Trigger:
            try:
                transitions.append((state, trigger, get_next_state(state, trigger)))
            except ValueError:
                continue
    return transitions


def test_only_a_report_enters_or_leaves_the_confirmed_states():
    triggers = {
        trigger
        for state, trigger, next_state in get_valid_transitions()
        if (state in CONFIRMED_STATES) != (next_state in CONFIRMED_STATES)
    }
    assert triggers == {Trigger.REPORTED}


@pytest.mark.parametrize("state", sorted(CONFIRMED_STATES, key=str))
def test_detection_makes_any_confirmed_track_visible(state):
    assert get_next_state(state, Trigger.DETECTED) is TrackState.VISIBLE


def test_missing_track_stays_missing_when_occluded():
    assert get_next_state(TrackState.MISSING, Trigger.OCCLUDED) is TrackState.MISSING


def test_invalid_trigger_raises_with_state_and_trigger():
    with pytest.raises(ValueError, match="DISCARDED is not valid in state VISIBLE"):
        get_next_state(TrackState.VISIBLE, Trigger.DISCARDED)


@pytest.mark.parametrize(("shifted_corner_count", "expected"), [(1, 0), (2, 20), (4, 20)])
def test_outline_distance_ignores_one_displaced_corner(shifted_corner_count, expected):
    outline = np.array([(0.0, 0), (60, 0), (60, 90), (0, 90)])
    shifted_outline = outline.copy()
    shifted_outline[:shifted_corner_count, 0] += 20
    detection, shifted_detection = (Detection("card", "17", True, corners) for corners in (outline, shifted_outline))
    assert shifted_detection.get_outline_distance(detection) == expected
