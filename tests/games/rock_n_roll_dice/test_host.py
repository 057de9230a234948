import pytest
from message_matching import Expected, MessageList
from table_harness import TableHarness, find_card_label

from firmware.games.rock_n_roll_dice.layout import LAYOUT
from firmware.rules.record_reader import replay_record
from firmware.rules.seats import Seat
from firmware.table.presenters.lights import LED_OFF
from vision.events import PieceAdded, PieceRemoved, TrackedPiece


@pytest.fixture
def harness(data_directory):
    harness = TableHarness(data_directory)
    harness.send_lines("game rock-n-roll-dice", "players Ann Bob", "option chips 100")
    harness.consume_spoken_text()
    return harness


def test_full_game_is_playable_with_buttons_only(data_directory):
    harness = TableHarness(data_directory, device_names=("display",))
    harness.select_options("Rock", "Duck", "Pig", "That is all", "Start")
    harness.select_options("Duck: Players Circle", 10)
    harness.enter_value(f"{Seat.PIG}:bet:juke-box")
    harness.enter_value(4)
    harness.select_options("Duck: throw", 2, 2)
    assert harness.consume_messages() == [
        ...,
        Expected("rock_n_roll_dice.roll.total", total=4),
        "rock_n_roll_dice.point.set_1",
        Expected("table.news.won", seat="Pig", chips=6),
    ]
    harness.select_options("Duck: Numbers", "All four Numbers", 5)
    harness.select_options("Duck: throw", 3, 3)
    harness.select_options("Duck: throw", 2, 2)
    harness.hold_button("back")
    harness.select_options("End the game", "Yes")
    assert harness.scores == {"Duck": 198, "Pig": 186}
    assert harness.consume_messages() == [
        ...,
        "table.game_over",
        Expected("table.news.winner", seat="Duck"),
        Expected("rules.story.biggest_win", name="Duck", amount=12),
        Expected("rules.story.longest_run", name="Duck", length=2),
        Expected("rules.story.lead_changes", count=1),
    ]
    position, roster = replay_record(harness.record)
    assert position.build_summary(roster)["scores"] == harness.scores


def test_roll_needs_no_press_and_repeating_bets_needs_one(harness):
    harness.send_lines("Ann bet circle 10", "Bob bet circle 10", "Bob bet juke-box 2")
    harness.roll_dice(3, 4)
    assert harness.consume_messages() == [
        Expected("rock_n_roll_dice.roll.total", total=7),
        Expected("table.news.won", seat="Ann", chips=10),
        Expected("table.news.won", seat="Bob", chips=8),
    ]
    harness.press_buttons("ok")
    harness.roll_dice(3, 4)
    assert harness.scores == {"Ann": 120, "Bob": 116}
    assert harness.press_count == 1


def test_shooter_seat_is_lit_and_winner_seat_flashes(harness):
    harness.send_lines("Bob bet juke-box 2", "roll 2 2")
    light_colours = set()
    for _ in range(12):
        harness.advance_time(0.25)
        light_colours.add(harness.peripherals.light_states[-1][1])
    assert light_colours == {LED_OFF, Seat.DUCK.colour}
    assert harness.peripherals.light_states[-1] == (Seat.FOX.colour, LED_OFF, LED_OFF, LED_OFF, LED_OFF, LED_OFF)
    harness.roll_dice(1, 6)
    harness.advance_time(1)
    assert harness.peripherals.light_states[-1] == (LED_OFF, Seat.DUCK.colour, LED_OFF, LED_OFF, LED_OFF, LED_OFF)


@pytest.mark.parametrize(
    ("pips", "roll_options", "expected_prompt"),
    [
        ((2, 5, 6), {}, [Expected("table.dice.wrong_count", count=3)]),
        ((2, 5), {"uncertain_count": 1}, ["table.dice.unsure"]),
        ((2, 5), {"is_valid_roll": False}, ["table.dice.unsure_throw"]),
    ],
)
def test_ambiguous_roll_prompts_once_and_ok_accepts_it(harness, pips, roll_options, expected_prompt):
    harness.roll_dice(*pips, **roll_options)
    harness.advance_time(5)
    assert harness.event_lines == []
    assert harness.prompt_messages == expected_prompt
    assert harness.consume_messages() == [
        *expected_prompt,
        Expected("table.prompt.press_ok_for", option=Expected("table.dice.count_both", first=2, second=5)),
    ]
    harness.press_buttons("ok")
    assert harness.event_lines == ["roll 2 5"]
    assert harness.active_prompt is None


def test_missing_second_die_must_be_entered_manually(harness):
    harness.roll_dice(4)
    harness.select_options("Count 4 and another", 6)
    assert harness.event_lines == ["roll 4 6"]


def test_new_roll_dismisses_pending_roll_prompt(harness):
    harness.roll_dice(4)
    harness.roll_dice(1, 2)
    assert harness.event_lines == ["roll 1 2"]
    assert harness.active_prompt is None


def test_roll_during_partially_entered_bet_prompts_for_confirmation(harness):
    harness.select_options("Ann: Players Circle")
    harness.roll_dice(3, 4)
    assert "table.dice.partial_move" in harness.prompt_messages
    harness.select_options("Throw again", 10)
    assert harness.event_lines == ["Ann bet circle 10"]


def test_remote_bet_preserves_button_cursor(harness):
    harness.select_options("Juke Box", "Another amount", "Any amount")
    harness.press_buttons("next", "next")
    harness.send_lines("Bob bet circle 5")
    harness.press_buttons("ok")
    assert harness.event_lines == ["Bob bet circle 5", "Ann bet juke-box 50"]


def test_stake_with_rounded_payout_shows_warning(harness):
    harness.select_options("Juke Box", "Another amount", "Any amount")
    assert not harness.controller.snapshot.active_prompt.cursor.warning
    harness.press_buttons("next", "previous")  # to the preset 20, then down by 1
    warning = harness.controller.snapshot.active_prompt.cursor.warning
    assert MessageList(warning) == ["table.stake.rounded"]
    assert warning in harness.display_content.hint


def test_undo_reverts_whole_move_and_offers_redo(harness):
    harness.send_lines("Ann bet circle 10", "roll 2 2")
    harness.select_options("Ann: Numbers", "All four", 10)
    harness.press_buttons("undo")
    assert harness.scores["Ann"] == 90
    harness.press_buttons("undo")
    assert harness.consume_messages() == [
        ...,
        Expected("table.undo.done", move=Expected("rules.event.roll", first=2, second=2)),
    ]
    assert harness.display_content.choice == "Put it back"
    harness.press_buttons("ok")
    assert harness.event_lines == ["Ann bet circle 10", "roll 2 2"]


def test_game_resumes_without_prompts_after_restart(harness):
    harness.send_lines("Ann bet circle 10", "Ann bet juke-box 2", "roll 5 5", "roll 1 1", "undo")
    harness.consume_spoken_text()
    harness.restart_controller()
    assert harness.consume_messages() == [
        "Rock 'n Roll Dice",
        Expected("rock_n_roll_dice.hint.throw_for_point", seat="Ann", point=10),
    ]
    harness.roll_dice(5, 5)
    assert harness.scores["Ann"] == 115


def test_stake_updates_when_round_chips_are_added_or_removed(harness):
    circle_centre = LAYOUT.zone("circle").centre
    harness.place_piece("fox-10", circle_centre)
    chip_5_id = harness.place_piece("fox-5", circle_centre)
    assert harness.scores["Ann"] == 85
    harness.remove_pieces(chip_5_id)
    assert harness.scores["Ann"] == 90


def test_illegal_chip_triggers_warning_after_delay(harness):
    chip_id = harness.place_piece("duck-5", LAYOUT.zone("number-8").centre)
    assert harness.consume_messages() == []
    harness.advance_time(3)
    assert "rock_n_roll_dice.limit.needs_point" in harness.consume_messages()
    harness.remove_pieces(chip_id)
    assert harness.event_lines == []
    assert harness.controller.snapshot.state.warning_text == ""


def test_low_confidence_chip_counts_only_after_identification(harness):
    harness.place_piece("fox-5", LAYOUT.zone("circle").centre, is_confident=False, alternative_labels=("fox-50",))
    harness.advance_time(3)
    harness.press_buttons("back")
    assert harness.event_lines == []
    assert harness.active_prompt is None
    harness.advance_time(20)
    harness.select_options("fox 50", 2)
    assert harness.event_lines == ["Ann bet circle 100"]


def test_chip_exchanged_at_the_stake_limit_in_one_observation_is_bet(harness):
    harness.send_lines("Ann bet circle 10", "roll 2 2")
    centre = LAYOUT.zone("number-6").centre
    old_piece = harness.pieces.pop(harness.place_piece("fox-10", centre))
    assert harness.event_lines[-1] == "Ann bet number-6 10"
    harness.pieces[99] = TrackedPiece(99, "chip", "fox-5", True, centre)
    harness.send_observation(PieceRemoved(old_piece), PieceAdded(harness.pieces[99]))
    assert harness.event_lines[-1] == "Ann bet number-6 5"


def test_single_die_card_is_announced_after_a_delay(harness):
    harness.place_piece(find_card_label(die=3), LAYOUT.zone("die-card-1").centre)
    harness.consume_messages()
    harness.advance_time(7)
    assert harness.consume_messages() == ["rock_n_roll_dice.reading.one_die_card"]


def test_two_die_cards_count_as_roll(harness):
    harness.place_piece(find_card_label(die=3), LAYOUT.zone("die-card-1").centre)
    assert harness.event_lines == []
    harness.place_piece(find_card_label(die=6), LAYOUT.zone("die-card-2").centre)
    assert harness.event_lines == ["roll 3 6"]
