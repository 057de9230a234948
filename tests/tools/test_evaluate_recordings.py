"""Tests of the scoring of `croupier watch` output against ground truth."""

from tools.evaluation.evaluate_recordings import score_output

TRUTH = {"arrivals": [{"label": "AS", "at": 10.0}], "departures": [{"label": "AS", "at": 20.0}]}


def create_line(timestamp, added=(), removed=(), is_confident=True):
    return {
        "at": timestamp,
        "cards": [{"label": label, "sure": is_confident, "new": True} for label in added],
        "left": [{"label": label, "sure": is_confident} for label in removed],
        "dice": [],
    }


def test_correct_output_has_no_errors_and_measures_delay():
    score = score_output([create_line(10.5, added=["AS"]), create_line(21, removed=["AS"])], TRUTH)
    assert score.errors == []
    assert score.delays_seconds == [0.5]


def test_confident_wrong_label_is_false_arrival_and_miss():
    score = score_output([create_line(10.5, added=["AC"])], TRUTH)
    assert score.counts["false arrivals"] == 1
    assert score.counts["arrivals missed"] == 1


def test_unconfident_wrong_label_is_asked_about():
    score = score_output([create_line(10.5, added=["AC"], is_confident=False)], TRUTH)
    assert score.counts["arrivals asked about"] == 1
    assert score.counts["false arrivals"] == 0


def test_early_departure_is_false():
    score = score_output([create_line(10.5, added=["AS"]), create_line(12, removed=["AS"])], TRUTH)
    assert score.counts["false departures"] == 1


def test_question_does_not_take_the_match_of_a_confident_arrival():
    truth = {"arrivals": [{"label": "AD", "at": 2.5}, {"label": "AC", "at": 3.5}]}
    score = score_output([create_line(3.1, added=["AC"], is_confident=False), create_line(3.6, added=["AC"])], truth)
    assert score.errors == ["arrivals asked about: AD at 2.5 s"]
