"""Enrolment through the real controller and dialogs, with rendered images of the built-in deck as the unknown deck."""

from functools import partial

import cv2
import numpy as np
import pytest
from enrolment_images import render_card_grid, set_camera_image, show_cards
from message_matching import Expected
from scene_harness import open_scene_harness
from table_harness import TableHarness

from firmware.kit import sprites
from firmware.kit.deck import CARD_VALUES
from firmware.rules.card_values import CHIP_VALUES, CardValues
from firmware.sim import cloth
from firmware.storage.decks import (
    get_image_paths,
    list_decks,
    load_card_values,
    open_deck,
    save_deck,
    update_card_values,
)
from firmware.table.commands import ChangeSettings, RunTask
from firmware.table.enrolment.enrol import enrol_deck
from firmware.table.enrolment.groups import format_card_value
from firmware.table.enrolment.labelling import assign_values
from hal.buttons import Button
from tools.evaluation.camera_simulation import CAMERA_PX_PER_MM
from vision.cards import CardReader

CAPTURE_BATCHES = [range(1, 20), range(20, 38), range(38, 44), range(44, 56)]


def open_deck_task(harness, task_label):
    harness.hold_button("back")
    harness.select_options("Decks", task_label)


@pytest.fixture
def harness(data_directory):
    return TableHarness(data_directory)


@pytest.fixture
def six_card_deck(data_directory, harness):
    card_images = {label: sprites.card(label, 2)[..., :3].copy() for label in "123456"}
    save_deck(data_directory, "bought", card_images, {}, (63, 88))
    harness.execute_command(ChangeSettings({"deck": "bought"}))
    set_camera_image(harness, [])


def start_enrolment(harness):
    set_camera_image(harness, [])
    open_deck_task(harness, "Enrol a deck")
    harness.select_options("Multi Playing Cards", "Done")


def get_called_card(harness):
    return harness.prompt_messages[-1].arguments["card"]


def show_called_cards(harness, value_kind, candidate_labels):
    """Show each card of `candidate_labels` that the table calls, until it asks for something else."""
    labels_by_name = {
        format_card_value(value_kind, getattr(CARD_VALUES[str(label)], value_kind)): label for label in candidate_labels
    }
    while "enrolment.call.card" in harness.prompt_messages:
        show_cards(
            harness, [None, None, None, None, None, labels_by_name.pop(get_called_card(harness))], column_count=2
        )


def get_stored_values(harness, value_kind):
    return [getattr(card, value_kind) for card in harness.controller.snapshot.state.values_by_label.values()]


def test_55_cards_with_all_values_and_a_swapped_pair_take_at_most_20_presses(harness, data_directory):
    laid_labels = [{4: 9, 9: 4}.get(label, label) for label in range(1, 56)]
    set_camera_image(harness, [])
    open_deck_task(harness, "Enrol a deck")
    harness.press_count = 0

    harness.select_options("Multi Playing Cards", "Done")
    for batch in CAPTURE_BATCHES:
        set_camera_image(harness, laid_labels[batch.start - 1 : batch.stop - 1])
        harness.select_options("Done")
        show_called_cards(harness, "roulette", batch)
        if "enrolment.order.corrected" in harness.prompt_messages:
            harness.select_options("OK")
    set_camera_image(harness, [])
    harness.select_options("There are none", "Yes")
    for value_kind, values in (("chip", CHIP_VALUES), ("die", range(1, 7))):
        for value in values:
            labels = [label for label in range(1, 56) if getattr(CARD_VALUES[str(label)], value_kind) == value]
            for start_index in range(0, len(labels), 21):
                show_cards(harness, labels[start_index : start_index + 21])
            if "enrolment.call.count" in harness.prompt_messages:
                harness.select_options("Done")
    show_called_cards(harness, "playing", range(1, 56))
    show_cards(harness, [38, 39, 40])
    harness.select_options("OK")

    deck = open_deck(data_directory, harness.controller.snapshot.state.settings.deck)
    assert list(deck.card_values.values()) == [CARD_VALUES[str(label)] for label in laid_labels]
    assert deck.card_size_mm == pytest.approx((63, 88), abs=1)
    assert harness.press_count <= 20
    assert not harness.controller.snapshot.state.is_task_running


def test_swapped_pair_without_numbers_is_corrected_when_called_cards_are_pushed_aside(harness, data_directory):
    start_enrolment(harness)
    for label, card_name in ((1, "0"), (20, "19")):
        set_camera_image(harness, [label])
        harness.select_options("Done", "Name them one by one", card_name)
    laid_labels = [38, 39, 40, 43, 42, 41]
    set_camera_image(harness, laid_labels)
    harness.select_options("Done")

    for label in (39, 41, 43):  # column 2, dozen 1 and dozen 3
        laid_labels = [*(None if other == label else other for other in laid_labels), label]
        show_cards(harness, laid_labels)
    harness.select_options("They are in order", "OK")

    stored_values = [card.roulette for card in load_card_values(data_directory, "multi-playing-cards").values()]
    assert stored_values[2:] == ["column-1", "column-2", "column-3", "dozen-3", "dozen-2", "dozen-1"]


@pytest.fixture
def roulette_calls(harness, six_card_deck):
    open_deck_task(harness, "Teach meanings")
    harness.select_options("Roulette cards")


def test_card_shown_for_second_value_takes_it_and_first_value_is_called_again(harness, roulette_calls):
    show_cards(harness, [3])
    show_cards(harness, [2])
    show_cards(harness, [None, 3])

    harness.select_options("Yes")

    assert get_called_card(harness) == "0"


def test_back_repeats_previous_call(harness, roulette_calls):
    show_cards(harness, [3])

    harness.press_buttons("back")

    assert get_called_card(harness) == "0"


def test_two_cards_for_one_call_are_not_accepted(harness, roulette_calls):
    show_cards(harness, [1, 2])

    assert harness.prompt_messages == ["enrolment.call.one_card", "enrolment.call.card"]


def test_moving_card_is_not_accepted(harness, roulette_calls):
    for labels in ([1], [None, 1], [None, None, 1]):
        set_camera_image(harness, labels)
        harness.advance_time(0.3)

    assert get_called_card(harness) == "0"


def test_lost_markers_during_call_are_reported_and_call_is_repeated(harness, roulette_calls):
    harness.peripherals.camera_capture = np.zeros((9, 9, 3), np.uint8), None
    harness.advance_time(0.3)
    assert "enrolment.capture.no_markers" in harness.prompt_messages
    set_camera_image(harness, [])

    harness.select_options("Look again")

    assert get_called_card(harness) == "0"


def test_partial_capture_is_labelled_per_card_and_duplicates_are_recaptured(harness, data_directory):
    start_enrolment(harness)
    for labels, card_names in (
        ([1, 2], ["0", "1"]),
        ([20, 2], ["19", "21"]),
        ([38], ["column 1"]),
        ([50], ["the Bank"]),
    ):
        set_camera_image(harness, labels)
        harness.select_options("Done")
        assert f"I see {len(labels)} card" in harness.consume_spoken_text()
        harness.select_options("Name them one by one", *card_names)
    harness.select_options("There are none")
    assert "I cannot tell 1 from 21" in harness.consume_spoken_text()
    set_camera_image(harness, [22])
    harness.select_options("Learn 21 again", "Done")
    assert "I know all 6 cards" in harness.consume_spoken_text()
    deck = open_deck(data_directory, "multi-playing-cards")
    assert [card.roulette for card in deck.card_values.values()] == ["0", "1", "19", "21", "column-1", "bank"]
    assert deck.gallery.duplicate_pairs == []


@pytest.mark.parametrize("image_defect", ["blurred", "glaring"])
def test_blurred_or_glaring_card_is_reported_and_recaptured(harness, image_defect):
    start_enrolment(harness)
    image = render_card_grid([1, 2, 3])
    second_card_region = image[40:165, 178:270]
    if image_defect == "blurred":
        image[25:180, 168:280] = cv2.GaussianBlur(image[25:180, 168:280], (0, 0), 2.2)
    else:
        second_card_region[30:80, 25:70] = 255
    harness.peripherals.camera_capture = image, CAMERA_PX_PER_MM
    harness.select_options("Done")
    assert f"Card 2 of 3 is {image_defect}" in harness.consume_spoken_text()
    set_camera_image(harness, [1, 2, 3])
    harness.select_options("Look again")
    assert "I see 3 cards, not 19" in harness.consume_spoken_text()


def test_card_of_other_size_is_reported(harness):
    start_enrolment(harness)
    image = render_card_grid([1, 2, 3])
    image[220:410, 40:176] = cv2.resize(sprites.card("4", 2)[..., :3], (136, 190), interpolation=cv2.INTER_AREA)
    harness.peripherals.camera_capture = image, CAMERA_PX_PER_MM

    harness.select_options("Done")

    assert Expected("enrolment.defect.odd_size", number=4) in harness.prompt_messages


def test_back_returns_to_previous_capture_and_cancel_reports_saved_cards(harness, data_directory):
    start_enrolment(harness)
    set_camera_image(harness, [1])
    harness.select_options("Done", "Name them one by one", "0")
    assert "19 to 36" in harness.controller.snapshot.active_prompt.field.prompt
    harness.press_buttons("back")
    assert "0 to 18" in harness.controller.snapshot.active_prompt.field.prompt
    harness.press_buttons("back")
    assert "Somebody pressed Back. I keep what I have learnt of 1 card." in harness.active_prompt
    assert len(get_image_paths(data_directory, "multi-playing-cards")) == 1
    assert harness.controller.snapshot.state.settings.deck == "built-in"


@pytest.mark.parametrize(
    "interrupt_enrolment",
    [TableHarness.restart_controller, lambda harness: harness.hold_button("back") or harness.press_buttons("ok")],
)
def test_interrupted_enrolment_resumes_at_next_group(harness, data_directory, interrupt_enrolment):
    start_enrolment(harness)
    for label, card_name in ((1, "0"), (20, "19")):
        set_camera_image(harness, [label])
        harness.select_options("Done", "Name them one by one", card_name)
    interrupt_enrolment(harness)
    set_camera_image(harness, [])
    open_deck_task(harness, "Enrol a deck")
    harness.select_options("Multi Playing Cards", "Yes", "Done")
    for label, card_name in ((38, "column 1"), (50, "the Bank")):
        set_camera_image(harness, [label])
        harness.select_options("Done", "Name them one by one", card_name)
    harness.select_options("There are none")
    assert [card.roulette for card in harness.controller.snapshot.state.values_by_label.values()] == [
        "0",
        "19",
        "column-1",
        "bank",
    ]
    assert list_decks(data_directory) == ["multi-playing-cards"]


def test_enrolment_continues_after_mat_displacement(data_directory):
    with open_scene_harness(data_directory) as harness:
        harness.run_for(0.5)

        def press_buttons(*buttons):
            for button in buttons:
                harness.press_button(Button(button))
                harness.run_for(0)

        harness.execute_command(RunTask(enrol_deck))
        press_buttons("ok", "ok")
        initial_shape = harness.peripherals.capture_image()[0].shape
        for _ in range(8):  # Displace the mat until the rectified image changes size, which most displacements cause.
            harness.actions.bump_table()
            harness.wait_until_idle(1.5)
            if harness.peripherals.capture_image()[0].shape != initial_shape:
                break
        assert harness.peripherals.capture_image()[0].shape != initial_shape
        for card_index in range(3):
            harness.actions.place_card(str(card_index + 1), (300 + 90 * card_index, 300))
        harness.wait_until_idle()
        press_buttons("ok")
        assert harness.table.snapshot.active_prompt.field.prompt.startswith("I see 3 cards")


@pytest.mark.slow
def test_cards_dealt_by_hand_onto_one_pile_get_called_values(data_directory):
    card_images = {label: sprites.card(label, 2)[..., :3].copy() for label in "123456"}
    save_deck(data_directory, "bought", card_images, {}, (63, 88))
    with open_scene_harness(data_directory) as harness:
        cloth.set_up_cloth(harness.scene, "green")
        harness.execute_command(ChangeSettings({"deck": "bought"}))
        harness.run_for(1)
        harness.execute_command(RunTask(partial(assign_values, value_kind="chip")))
        harness.run_for(0.5)

        for labels in ("152", "4", "63"):
            for label in labels:
                harness.actions.place_card(label, (450 + 3 * int(label), 300), 4 * int(label))
                harness.wait_until_idle(1)
            harness.press_button(Button.OK)
            harness.run_for(0.5)

    assert [card.chip for card in load_card_values(data_directory, "bought").values()] == [1, 1, 10, 5, 1, 10]


def test_image_processing_error_is_reported_and_capture_is_retried(harness, caplog):
    start_enrolment(harness)
    harness.peripherals.camera_capture = np.zeros((0, 0, 3), np.uint8), CAMERA_PX_PER_MM
    harness.select_options("Done")
    assert "Something went wrong" in harness.active_prompt
    assert "cv2.error" in caplog.text
    set_camera_image(harness, [1, 2])
    harness.select_options("Look again")
    assert "I see 2 cards" in harness.active_prompt


def test_partly_labelled_deck_prompts_for_labelling_and_keeps_existing_values(harness, data_directory, six_card_deck):
    update_card_values(data_directory, "bought", {"6": CardValues(chip=100)})
    harness.execute_command(ChangeSettings({}))
    harness.send_lines("game mind-robber", "players Ann Bob")
    harness.select_options("Yes")
    set_camera_image(harness, "13")
    harness.select_options("Done")
    harness.hold_button("back")
    assert "I keep what I have learnt of 2 cards" in harness.active_prompt
    assert get_stored_values(harness, "chip") == [
        1,
        None,
        1,
        None,
        None,
        100,
    ]
    harness.send_lines("game mind-robber", "players Ann Bob")
    assert "Teach me" in harness.active_prompt


@pytest.mark.parametrize(
    "camera_view, expected_hint", [(None, "camera"), ((np.zeros((9, 9, 3), np.uint8), None), "corner markers")]
)
def test_enrolment_reports_missing_camera_or_markers(harness, camera_view, expected_hint):
    harness.peripherals.camera_capture = camera_view
    open_deck_task(harness, "Enrol a deck")
    harness.select_options("Multi Playing Cards", "Done")
    assert expected_hint in harness.consume_spoken_text()


def test_game_requiring_chip_values_starts_labelling_first(harness, six_card_deck):
    harness.send_lines("game mind-robber", "players Ann Bob")
    harness.select_options("Yes")
    visible_labels = []
    for labels in ("13", "2", "", "45", "6"):
        visible_labels += labels  # The cards of earlier groups stay on the table.
        set_camera_image(harness, visible_labels)
        harness.select_options("Done")
    assert get_stored_values(harness, "chip") == [1, 5, 1, 50, 50, 100]


def test_re_enrolling_one_card_replaces_only_its_image(harness, data_directory, six_card_deck):
    previous_paths = get_image_paths(data_directory, "bought")
    open_deck_task(harness, "Enrol one card again")
    harness.select_options("Done")
    set_camera_image(harness, [4, 5])
    harness.select_options("Done")
    assert "I see 2 cards" in harness.consume_spoken_text()
    set_camera_image(harness, [4])
    harness.press_buttons("ok", "ok")  # Select Look again, then accept the first option, which is the most likely card.
    assert "I have learnt card 4 again" in harness.consume_spoken_text()
    assert [
        label for label, path in get_image_paths(data_directory, "bought").items() if path != previous_paths[label]
    ] == ["4"]
    detections = CardReader(open_deck(data_directory, "bought").gallery).read(render_card_grid([5, 4]))
    assert sorted(card.label for card in detections if card.is_confident) == ["4", "5"]


def test_deck_menu_switches_to_built_in_deck(harness, six_card_deck):
    open_deck_task(harness, "Change decks")
    harness.select_options("built in")
    assert harness.controller.snapshot.state.settings.deck == "built-in"
    assert harness.controller.snapshot.state.values_by_label == CARD_VALUES
