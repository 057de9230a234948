import pytest
from message_matching import Expected, MessageList
from table_harness import TableHarness, find_card_label

from firmware.games.mind_robber.rules.game import Steal
from firmware.layouts.floor import SEAT_GEOMETRIES
from firmware.rules.seats import Seat
from firmware.table.commands import PlayMove


class GameHarness(TableHarness):
    def place_cards_in_slots(self, **value_by_animal):
        slot_centres = {seat.animal: seat_geometry.slot.centre for seat, seat_geometry in SEAT_GEOMETRIES.items()}
        return [
            self.place_piece(find_card_label(chip=value), slot_centres[animal])
            for animal, value in value_by_animal.items()
        ]


@pytest.fixture
def harness(data_directory):
    harness = GameHarness(data_directory)
    harness.send_lines("game mind-robber", "players Fox Duck Whale")
    harness.consume_spoken_text()
    return harness


def test_stolen_cards_are_accepted_in_any_order_and_pending_seats_are_lit(harness):
    harness.place_cards_in_slots(whale=10, fox=1)
    assert harness.event_lines == []
    assert harness.controller.snapshot.state.active_seats == (Seat.DUCK,)
    assert MessageList(harness.controller.snapshot.state.hint) == [
        Expected("mind_robber.hint.waiting", seats=Seat.DUCK)
    ]
    harness.place_cards_in_slots(duck=5)
    assert harness.event_lines == ["steal Fox 1 Duck 5 Whale 10"]
    assert harness.press_count == 0


def test_undetected_card_is_announced_once_after_a_delay(harness):
    harness.place_cards_in_slots(whale=10, fox=1)
    harness.advance_time(5)
    assert (harness.consume_messages(), harness.controller.snapshot.state.warning_text) == ([], "")
    harness.advance_time(30)
    assert harness.consume_messages() == [Expected("mind_robber.reading.incomplete", seats="Duck")]
    harness.place_cards_in_slots(duck=5)
    assert harness.event_lines == ["steal Fox 1 Duck 5 Whale 10"]


def test_card_counts_once_when_next_card_covers_it(harness):
    harness.place_cards_in_slots(fox=1, duck=1, whale=1)
    harness.place_cards_in_slots(fox=1, duck=1)
    assert len(harness.event_lines) == 1
    harness.place_cards_in_slots(whale=100)
    assert harness.consume_messages() == [..., "mind_robber.round.robbed", Expected("mind_robber.out.one", seat="Duck")]


def test_lifted_and_replaced_card_counts_again_but_shifted_card_does_not(harness):
    fox_card_id, *_ = harness.place_cards_in_slots(fox=1, duck=1, whale=1)
    harness.place_cards_in_slots(duck=5, whale=5)
    for was_lifted, expected_event_count in ((False, 1), (True, 2)):
        harness.move_piece(fox_card_id, SEAT_GEOMETRIES[Seat.FOX].slot.centre, was_lifted)
        assert len(harness.event_lines) == expected_event_count


def test_second_50_is_rejected_immediately(harness):
    harness.remove_pieces(*harness.place_cards_in_slots(fox=50, duck=1, whale=1))
    harness.place_cards_in_slots(fox=50)
    harness.advance_time(3)
    assert harness.consume_messages() == [..., Expected("mind_robber.error.none_left", value=50, victim="Whale")]


def test_extra_steal_prompts_for_victim_only_when_ambiguous(harness):
    harness.send_lines("steal Fox 1 Duck 1 Whale 1", "steal Fox 5 Duck 1 Whale 1")
    harness.place_cards_in_slots(fox=5)
    assert harness.event_lines[-1] == "Fox rob Duck 5"
    harness.place_cards_in_slots(fox=1, duck=10, whale=1)
    harness.place_cards_in_slots(duck=100)
    harness.advance_time(3)
    assert Expected("mind_robber.reading.ask_victim", seat="Duck") in harness.consume_messages()
    harness.select_options("Whale")
    assert harness.scores == {"Fox": 1, "Duck": 1, "Whale": 0}


def test_new_round_during_extra_steal_prompts_for_confirmation(harness):
    harness.send_lines("steal Fox 1 Duck 1 Whale 1", "steal Fox 5 Duck 1 Whale 1")
    harness.place_cards_in_slots(duck=1, fox=1, whale=1)
    harness.advance_time(3)
    harness.select_options("Yes")
    assert harness.event_lines[2:] == ["Fox pass", "steal Fox 1 Duck 1 Whale 1"]


@pytest.mark.parametrize("is_correction", [True, False], ids=["mended", "entered"])
def test_cards_of_manually_entered_steal_are_not_offered_again(harness, is_correction):
    harness.place_cards_in_slots(fox=100, duck=1)
    harness.place_cards_in_slots(whale=1) if is_correction else harness.place_piece(
        find_card_label(chip=1), SEAT_GEOMETRIES[Seat.WHALE].slot.centre, is_confident=False
    )
    harness.execute_command(
        PlayMove((Steal(((Seat.FOX, 10), (Seat.DUCK, 1), (Seat.WHALE, 1))),), replaces_last_move=is_correction)
    )
    harness.advance_time(9)
    assert harness.event_lines == ["steal Fox 10 Duck 1 Whale 1"]
    assert harness.active_prompt is None
    harness.place_cards_in_slots(fox=1, duck=1, whale=1)
    assert len(harness.event_lines) == 2


def test_one_card_can_be_replaced_after_undo(harness):
    wrong_card_id, *_ = harness.place_cards_in_slots(fox=100, duck=1, whale=1)
    harness.press_buttons("undo")
    harness.remove_pieces(wrong_card_id)
    harness.place_cards_in_slots(fox=10)
    harness.advance_time(3)
    harness.press_buttons("ok")
    assert harness.event_lines[-1] == "steal Fox 10 Duck 1 Whale 1"


def test_solo_house_gives_card_and_calls_position(data_directory):
    harness = GameHarness(data_directory)
    harness.send_lines("game mind-robber", "players Fox")
    harness.consume_spoken_text()
    harness.select_options("Fox: rob the house", "Bottom row, card 2")
    _, give_line, call_line = harness.event_lines
    assert harness.consume_messages() == [
        Expected("mind_robber.steal.by_player", value=int(give_line.split()[-1])),
        "mind_robber.house.calls_1",
        ...,
    ]
    harness.restart_controller()
    harness.place_cards_in_slots(fox=100)
    assert harness.event_lines == ["Fox pick 7", give_line, call_line, "house takes 100"]
    assert harness.controller.snapshot.position.standing.over


@pytest.mark.parametrize(
    ("given_value", "expected_message"),
    [(1, [Expected("mind_robber.out.one", seat="Fox"), "mind_robber.house.wins"]), (100, "mind_robber.house.shares")],
)
def test_solo_house_win_is_announced(data_directory, given_value, expected_message):
    harness = GameHarness(data_directory)
    harness.send_lines(
        "game mind-robber",
        "players Fox",
        "Fox pick 1",
        f"house gives {given_value}",
        "house calls 1",
        "house takes 100",
    )
    assert expected_message in harness.consume_messages()


@pytest.mark.parametrize(
    ("variation", "expected_message"),
    [(1, "mind_robber.rules.variation_1"), (2, "mind_robber.rules.variation_2"), (3, "mind_robber.rules.variation_3")],
)
def test_tutorial_describes_setup_of_each_variation(data_directory, variation, expected_message):
    harness = GameHarness(data_directory)
    harness.send_lines("game mind-robber", "players Fox Duck", f"option variation {variation}")
    harness.hold_button("back")
    harness.select_options("Teach us")
    harness.press_buttons("ok", "ok")
    assert expected_message in harness.consume_messages()
