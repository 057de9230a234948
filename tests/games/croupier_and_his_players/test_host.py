import pytest
from message_matching import Expected
from table_harness import TableHarness, find_card_label, inject_disk_failure

from firmware.games.croupier_and_his_players.layout import get_card_positions
from firmware.layouts.floor import SEAT_GEOMETRIES
from firmware.rules.seats import SEATS, Seat

FOX, WHALE, PIG = OCCUPIED_SEATS = (Seat.FOX, Seat.WHALE, Seat.PIG)


class GameHarness(TableHarness):
    occupied_seats = OCCUPIED_SEATS

    def place_card_in_zone(self, card, seat, zone_name="row", copy_index=0):
        return self.place_piece(
            find_card_label(copy_index, roulette=str(card)), get_card_positions(zone_name, seat, self.occupied_seats)[0]
        )

    def move_card_to_zone(self, card, seat, zone_name):
        self.move_piece(card, get_card_positions(zone_name, seat, self.occupied_seats)[0])

    def place_card_in_slot(self, card, seat):
        return self.place_piece(find_card_label(roulette=str(card)), SEAT_GEOMETRIES[seat].slot.centre)

    def get_delayed_messages(self):
        """Discard the earlier speech, advance the clock by 3 s and return the new messages."""
        self.consume_spoken_text()
        self.advance_time(3)
        return self.consume_messages()


@pytest.fixture
def harness(data_directory):
    harness = GameHarness(data_directory)
    harness.send_lines("game croupier-and-his-players", "players Fox Whale Pig")
    harness.consume_spoken_text()
    return harness


def test_turn_needs_no_button_press_and_lights_bank_seat(harness):
    harness.place_card_in_zone(1, FOX)
    assert harness.controller.snapshot.state.active_seats == (WHALE,)
    harness.place_card_in_zone("dozen-1", FOX)
    harness.place_card_in_zone("player", FOX)
    assert harness.consume_messages() == [
        Expected("croupier_and_his_players.points.one_2", seat="Fox", points=2),
        Expected("croupier_and_his_players.link.made", seat="Pig", other="Fox"),
    ]
    assert harness.event_lines == ["Fox lay 1", "Whale lay dozen-1 at Fox", "Pig lay player at Fox"]
    assert harness.press_count == 0


def test_unassigned_row_maps_to_opposite_player_and_is_announced_once(data_directory):
    harness = GameHarness(data_directory)
    harness.send_lines("game croupier-and-his-players", "players Fox Duck Whale")
    harness.consume_spoken_text()
    opposite_row_positions = get_card_positions("row", Seat.PIG)
    harness.place_piece(find_card_label(roulette="red"), opposite_row_positions[0])
    assert Expected("croupier_and_his_players.reading.assigned_row", seat="Duck") in harness.consume_messages()
    harness.place_piece(find_card_label(roulette="7"), opposite_row_positions[1])
    messages = harness.consume_messages()
    assert "croupier_and_his_players.reading.assigned_row" not in messages
    assert "croupier_and_his_players.zone.unowned_row" not in messages
    assert harness.event_lines == ["Fox lay red at Duck", "Duck lay 7"]


def test_row_equidistant_from_two_players_has_no_owner(data_directory):
    harness = GameHarness(data_directory)
    harness.send_lines("game croupier-and-his-players", "players Fox Whale")
    card = harness.place_piece(find_card_label(roulette="red"), get_card_positions("row", Seat.DUCK)[0])
    assert "croupier_and_his_players.reading.unowned_row" in harness.get_delayed_messages()
    assert harness.event_lines == []
    harness.move_piece(card, get_card_positions("row", Seat.OWL)[0])
    assert harness.event_lines == ["Fox lay red at Whale"]


def test_scores_menu_explains_seat_score(harness):
    harness.send_lines("Fox lay 1", "Whale lay dozen-2", "Pig lay red at Fox", "Fox lay player at Whale")
    harness.hold_button("back")
    harness.select_options("Scores", "Fox")
    assert harness.consume_messages() == [
        ...,
        Expected(
            "croupier_and_his_players.about.summary",
            seat="Fox",
            points=Expected("croupier_and_his_players.about.points", score=-1),
            wins=Expected("croupier_and_his_players.about.wins", count=0),
        ),
        Expected("croupier_and_his_players.about.numbers", numbers="1"),
        Expected(
            "croupier_and_his_players.about.own_card",
            card=Expected("croupier_and_his_players.card.winner", bet="rules.wheel.red"),
            match_count=1,
            miss_count=0,
            result=Expected("croupier_and_his_players.about.plus", points=1),
        ),
        Expected(
            "croupier_and_his_players.about.linked_card",
            seat="Whale",
            card=Expected("croupier_and_his_players.card.winner", bet="rules.wheel.dozen_2"),
            match_count=0,
            miss_count=1,
            result=Expected("croupier_and_his_players.about.minus", points=2),
        ),
        "table.prompt.press_ok",
    ]


def test_illegal_card_is_explained_and_blocks_play_until_removed(harness):
    illegal_card_id = harness.place_card_in_zone(17, WHALE)
    assert harness.get_delayed_messages() == [
        Expected("croupier_and_his_players.error.number_in_other_row", seat="Fox", card="17", row_seat="Whale"),
        "table.pieces.take_back",
    ]
    harness.place_card_in_zone(5, FOX)
    assert harness.event_lines == []
    harness.remove_pieces(illegal_card_id)
    assert harness.event_lines == ["Fox lay 5"]


def test_ambiguous_card_is_confirmed_before_next_card_counts(harness):
    harness.place_piece(
        find_card_label(roulette="6"), get_card_positions("row", FOX, OCCUPIED_SEATS)[0], is_confident=False
    )
    harness.place_card_in_zone("red", FOX)
    assert harness.get_delayed_messages() == ["table.pieces.which_card_on_zone", ...]
    assert harness.event_lines == []
    harness.select_options("6")
    assert harness.event_lines == ["Fox lay 6", "Whale lay red at Fox"]


def test_bank_card_is_ignored_and_column_card_is_rejected(harness):
    harness.place_card_in_zone("bank", FOX)
    assert harness.get_delayed_messages() == []
    harness.place_card_in_zone("column-2", FOX)
    assert harness.get_delayed_messages() == ["croupier_and_his_players.reading.foreign_card", ...]
    assert harness.event_lines == []


def test_removed_card_triggers_warning_and_replacing_it_adds_no_event(harness):
    harness.remove_pieces(harness.place_card_in_zone("player", WHALE))
    assert (
        Expected(
            "croupier_and_his_players.reading.missing_card", card="croupier_and_his_players.card.player", seat="Whale"
        )
        in harness.get_delayed_messages()
    )
    harness.place_card_in_zone("player", WHALE)
    assert harness.event_lines == ["Fox lay player at Whale"]
    assert harness.controller.snapshot.state.warning_text == ""


def test_undone_card_is_announced_and_ok_replays_it(harness):
    harness.place_card_in_zone(17, FOX)
    harness.press_buttons("undo")
    assert (
        Expected("table.pieces.surplus_card", card="17", zone=Expected("croupier_and_his_players.zone.row", seat="Fox"))
        in harness.get_delayed_messages()
    )
    harness.press_buttons("ok")
    assert harness.event_lines[-1] == "Fox lay 17"
    assert harness.controller.snapshot.state.active_seats == (WHALE,)


def test_game_resumes_after_restart_without_duplicate_events(harness):
    harness.place_card_in_zone(1, FOX)
    harness.place_card_in_zone("player", FOX)
    harness.restart_controller()
    assert harness.get_delayed_messages() == []
    harness.place_card_in_zone("player", FOX, copy_index=1)
    assert harness.event_lines == ["Fox lay 1", "Whale lay player at Fox", "Pig lay player at Fox"]


@pytest.fixture
def row_cards_after_zero(harness):
    """Fill the rows and let Fox draw the zero, which makes Whale safe. Return the piece IDs by card."""
    card_ids = {
        1: harness.place_card_in_zone(1, FOX),
        2: harness.place_card_in_zone(2, WHALE),
        3: harness.place_card_in_zone(3, PIG),
        "red": harness.place_card_in_zone("red", FOX),
    }
    harness.consume_spoken_text()
    harness.place_card_in_slot(0, FOX)
    return card_ids


def test_red_number_after_zero_returns_set_aside_cards(harness, row_cards_after_zero):
    assert harness.consume_messages() == [
        Expected("croupier_and_his_players.zero.drawn", seat="Whale"),
        "croupier_and_his_players.zero.set_aside",
    ]
    assert harness.controller.snapshot.state.active_seats == (PIG, FOX)
    harness.move_card_to_zone(row_cards_after_zero["red"], FOX, "aside")
    harness.remove_pieces(row_cards_after_zero[3])
    card_3_id = harness.place_card_in_zone(3, PIG, "aside")
    assert harness.consume_messages() == ["croupier_and_his_players.zero.turn_next"]
    revealed_card_id = harness.place_card_in_slot(5, FOX)
    harness.move_card_to_zone(row_cards_after_zero["red"], FOX, "row")
    harness.remove_pieces(card_3_id)
    harness.place_card_in_zone(3, PIG)
    harness.place_card_in_zone(4, WHALE)
    harness.place_card_in_zone(6, PIG)
    harness.move_card_to_zone(revealed_card_id, FOX, "row")
    assert harness.event_lines[4:] == [
        "zero",
        "Fox aside red",
        "Pig aside 3",
        "turn 5",
        "Whale lay 4",
        "Pig lay 6",
        "Fox lay 5",
    ]
    assert harness.get_delayed_messages() == []
    assert harness.press_count == 0


def test_other_card_after_zero_blocks_play_until_set_aside_cards_are_removed(harness, row_cards_after_zero):
    harness.place_card_in_slot(4, WHALE)
    assert "croupier_and_his_players.error.aside_pending" in harness.get_delayed_messages()
    harness.move_card_to_zone(row_cards_after_zero["red"], FOX, "aside")
    harness.move_card_to_zone(row_cards_after_zero[3], PIG, "aside")
    assert [
        "croupier_and_his_players.zero.shuffled",
        Expected("croupier_and_his_players.points.one_2", seat="Fox", points=0),
    ] in harness.consume_messages()
    harness.remove_pieces(row_cards_after_zero[3])
    harness.place_card_in_zone(6, WHALE)
    assert harness.get_delayed_messages() == [
        Expected(
            "croupier_and_his_players.reading.stray_card",
            card=Expected("croupier_and_his_players.card.winner", bet="rules.wheel.red"),
        ),
        ...,
    ]
    harness.remove_pieces(row_cards_after_zero["red"])
    harness.place_card_in_zone(3, PIG)
    assert harness.event_lines[-3:] == ["turn 4", "Whale lay 6", "Pig lay 3"]


def test_too_few_visible_aside_cards_are_announced_after_a_delay(harness):
    for number, seat in enumerate([FOX, WHALE, PIG] * 2, start=1):
        harness.place_card_in_zone(number, seat)
    card_id = harness.place_card_in_zone("red", FOX)
    harness.place_card_in_slot(0, FOX)
    harness.move_card_to_zone(card_id, FOX, "aside")
    assert harness.get_delayed_messages() == []
    harness.advance_time(4)
    assert harness.consume_messages() == [
        Expected("croupier_and_his_players.reading.too_few_aside", seat="Fox", required_count=2, card_count=1)
    ]


def test_card_detected_twice_is_set_aside_once(harness, row_cards_after_zero):
    harness.place_card_in_zone("red", FOX, "aside")
    harness.place_card_in_zone("red", FOX, "aside")
    assert harness.event_lines[-1] == "Fox aside red"
    assert harness.get_delayed_messages() == []


def test_undone_set_aside_waits_for_different_cards(harness, row_cards_after_zero):
    harness.move_card_to_zone(row_cards_after_zero["red"], FOX, "aside")
    harness.press_buttons("undo")
    assert harness.get_delayed_messages() == [
        Expected("croupier_and_his_players.reading.confirm_aside", seat="Fox"),
        ...,
    ]
    harness.move_card_to_zone(row_cards_after_zero["red"], FOX, "row")
    harness.move_card_to_zone(row_cards_after_zero[1], FOX, "aside")
    assert harness.event_lines[-1] == "Fox aside 1"


def test_late_zero_reverts_following_card(harness):
    harness.place_card_in_zone(1, FOX)
    harness.place_card_in_zone(2, WHALE)
    harness.place_card_in_slot(0, FOX)
    assert harness.get_delayed_messages() == ["croupier_and_his_players.reading.ask_drawer", ...]
    harness.select_options("Fox, so Whale takes a card back")
    assert [
        Expected("table.undo.done", move=Expected("croupier_and_his_players.event.lay", card="2", seat="Whale")),
        Expected("croupier_and_his_players.zero.drawn", seat="Whale"),
    ] in harness.consume_messages()
    assert harness.get_delayed_messages() == [
        Expected(
            "table.pieces.surplus_card", card="2", zone=Expected("croupier_and_his_players.zone.row", seat="Whale")
        ),
        ...,
    ]


@pytest.mark.parametrize("successful_write_count", [0, 1])
def test_late_zero_reverts_one_card_when_disk_write_fails(harness, successful_write_count):
    harness.place_card_in_zone(1, FOX)
    harness.place_card_in_zone(2, WHALE)
    harness.place_card_in_slot(0, FOX)
    harness.get_delayed_messages()
    with inject_disk_failure(allowed_write_count=successful_write_count):
        harness.select_options("Fox, so Whale takes a card back")
    harness.advance_time(2)
    assert harness.event_lines == ["Fox lay 1", "zero"]


@pytest.mark.parametrize("should_restart", [False, True])
def test_set_aside_player_card_owner_is_tracked_or_requested(harness, should_restart):
    _ = harness.place_card_in_zone("player", PIG)
    whale_card_id = harness.place_card_in_zone("player", PIG, copy_index=1)
    card_1_id = harness.place_card_in_zone(1, PIG)
    harness.place_card_in_zone(2, FOX)
    if should_restart:
        harness.restart_controller()
    harness.place_card_in_slot(0, FOX)
    harness.move_card_to_zone(whale_card_id, PIG, "aside")
    harness.move_card_to_zone(card_1_id, PIG, "aside")
    if should_restart:
        assert harness.get_delayed_messages() == [
            Expected("croupier_and_his_players.reading.ask_player_card", seat="Pig"),
            ...,
        ]
        harness.select_options("Whale's")
    assert harness.event_lines[-1] == "Pig aside 1 player:Whale"


def test_collecting_cards_of_finished_game_adds_no_event(data_directory):
    harness = GameHarness(data_directory)
    harness.occupied_seats = SEATS
    harness.send_lines("game croupier-and-his-players", "players Fox Duck Whale Owl Pig Cat")
    card_ids = [harness.place_card_in_zone(card_index + 1, SEATS[card_index % 6]) for card_index in range(20)]
    card_ids.append(harness.place_card_in_zone("odd", FOX))
    assert harness.consume_messages() == [
        ...,
        "croupier_and_his_players.pile.last_card",
        Expected("croupier_and_his_players.game.won", seat="Fox", points=4),
        Expected("croupier_and_his_players.game.next_deal", seat="Duck"),
    ]
    harness.move_card_to_zone(card_ids[0], Seat.DUCK, "row")
    harness.remove_pieces(*card_ids[1:])
    assert harness.get_delayed_messages() == []
    premature_card_id = harness.place_card_in_zone(30, Seat.DUCK)
    assert harness.consume_messages() == ["croupier_and_his_players.reading.gather_first", ...]
    harness.remove_pieces(card_ids[0], premature_card_id)
    harness.place_card_in_zone(1, Seat.DUCK)
    assert harness.event_lines[21:] == ["Duck lay 1"]


def test_card_left_from_finished_game_can_be_ignored(data_directory):
    harness = GameHarness(data_directory)
    harness.occupied_seats = SEATS
    harness.send_lines("game croupier-and-his-players", "players Fox Duck Whale Owl Pig Cat")
    card_ids = [harness.place_card_in_zone(card_index + 1, SEATS[card_index % 6]) for card_index in range(20)]
    harness.remove_pieces(*card_ids[1:], harness.place_card_in_zone("odd", FOX))
    harness.remove_pieces(harness.place_card_in_zone(30, Seat.DUCK))
    harness.place_card_in_zone(30, Seat.DUCK)
    assert harness.get_delayed_messages() == [Expected("croupier_and_his_players.reading.stray_card", card="1"), ...]
    assert harness.event_lines[21:] == []
    harness.select_options("Leave it there")
    assert harness.event_lines[21:] == ["Duck lay 30"]
