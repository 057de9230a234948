import random
import shutil

import pytest
from message_matching import Expected, MessageList
from skip_conditions import require_shared_path
from table_harness import TableHarness, find_card_label

from firmware.games.high_stakes.board_file import BUILT_IN
from firmware.games.high_stakes.bot import HighStakesBot
from firmware.games.high_stakes.layout import FIELD, get_bet_position, get_card_positions
from firmware.games.high_stakes.rules.state import BANK_NAME
from firmware.layouts.dial import get_pocket_degrees, get_sector_degrees
from firmware.rules.record_reader import replay_record
from firmware.rules.seats import Seat
from firmware.storage.boards import get_default_board
from firmware.table.commands import ChangeSettings
from vision.events import ArrowStarted, ArrowStopped

OFF_FIELD_POSITION = (300, 160)


@pytest.fixture
def harness(data_directory):
    harness = TableHarness(data_directory)
    harness.arrow_angle = 0.0
    harness.send_lines("game high-stakes", "players Ann Bob Cy", "roll 6 6", "roll 1 1", "roll 1 1")
    harness.consume_spoken_text()
    return harness


@pytest.fixture
def staked_harness(harness):
    """Return a harness in which Bob is at Ann's Copper Kite with a stake of 1000 and must choose a gamble."""
    harness.send_lines("roll 6 6", "Ann buy", "roll 6 6", "Ann stake 1000")
    harness.consume_spoken_text()
    return harness


def deal_cards(harness, hand_name, *cards):
    return [
        harness.place_piece(find_card_label(playing=card), get_card_positions(hand_name)[len(harness.pieces) % 5])
        for card in cards
    ]


def place_markers(harness, *bet_types):
    return [
        harness.place_piece(f"marker-{len(harness.pieces) % 6 + 1}", get_bet_position(bet_type))
        for bet_type in bet_types
    ]


def get_notifications(harness):
    """Return the values of the last event's notifications, by kind."""
    return {news.kind: news.values for news in harness.controller.snapshot.position.notifications}


def simulate_spin(harness, angle_degrees):
    harness.send_observation(ArrowStarted())
    harness.send_observation(ArrowStopped(angle_degrees))


def test_buying_hotel_takes_one_roll_and_one_press(harness):
    harness.roll_dice(6, 6)
    offer = get_notifications(harness)["hotel-for-sale"]
    assert (offer["price"], offer["minimum"], offer["maximum"]) == (1500, 200, 1500)
    harness.press_buttons("ok")
    assert harness.scores["Ann"] == 8500


def test_gamble_against_bank_takes_one_press(harness):
    harness.roll_dice(6, 6)
    harness.press_buttons("previous")
    assert list(get_notifications(harness)) == ["stake", "anyone", "which-game"]
    harness.roll_dice(3, 4)
    assert get_notifications(harness)["won"] == {"amount": 200, "house": BANK_NAME, "cash": 10200}


def test_gamble_at_opponent_hotel_takes_one_press(harness):
    harness.send_lines("roll 6 6", "Ann buy")
    harness.roll_dice(6, 6)
    harness.press_buttons("ok")
    harness.roll_dice(1, 1)
    assert get_notifications(harness)["lost"] == {"amount": 3000, "house": Seat.FOX, "cash": 7000}


def test_chance_card_is_drawn_automatically_and_undone_with_its_roll(harness):
    harness.roll_dice(1, 1)
    assert harness.press_count == 0
    assert harness.event_lines[-1].startswith("card ")
    assert harness.controller.snapshot.position.state.recent_results.card.space_name in harness.consume_spoken_text()
    harness.press_buttons("undo")
    assert MessageList(harness.controller.snapshot.state.hint) == [
        Expected("high_stakes.hint.move", seat=Seat.FOX, space="high_stakes.space.airport")
    ]


def test_out_of_turn_roll_is_rejected_with_announcement(harness):
    harness.roll_dice(6, 6)
    harness.roll_dice(2, 3)
    assert [
        "table.dice.not_counted",
        Expected("high_stakes.hint.buy_or_gamble", seat="Ann", space="Copper Kite"),
    ] in harness.consume_messages()
    assert harness.event_lines[-1] == "roll 6 6"


def test_blackjack_by_camera_needs_no_button_press(staked_harness):
    deal_cards(staked_harness, "player", "9H", "4S")
    assert staked_harness.event_lines[-1] == "Ann stake 1000"
    deal_cards(staked_harness, "dealer", "KD")
    deal_cards(staked_harness, "player", "6C")
    deal_cards(staked_harness, "dealer", "5S", "3H")
    assert get_notifications(staked_harness)["won"] == {"amount": 1000, "house": Seat.FOX, "cash": 11000}
    assert staked_harness.press_count == 0


def test_dealer_ace_is_announced_as_ace(staked_harness):
    staked_harness.send_lines("Bob play blackjack", "deal player 9", "deal player 4", "deal dealer A")
    assert list(get_notifications(staked_harness)) == ["hands-ace", "offer-draw"]


def test_blackjack_accepts_cards_from_enrolled_poker_deck(staked_harness, run_cli, tmp_path):
    (deck_directory := tmp_path / "poker").mkdir()
    for label in ("AS", "KH", "9D", "8C"):
        shutil.copy(require_shared_path("photos/cards/bowed-52/enrol") / f"{label}.jpg", deck_directory)
    assert run_cli("enrol", "poker", "--from", deck_directory).exit_code == 0
    staked_harness.execute_command(ChangeSettings({"deck": "poker"}))
    for hand_name, card_index, label in (
        ("player", 0, "AS"),
        ("player", 1, "KH"),
        ("dealer", 0, "9D"),
        ("dealer", 1, "8C"),
    ):
        staked_harness.place_piece(label, get_card_positions(hand_name)[card_index])
    assert staked_harness.scores["Bob"] == 11500


@pytest.mark.parametrize(("labels", "is_announced"), [(["9H"], False), (["9H", "4S"], True)])
def test_incomplete_deal_is_announced_unless_it_is_one_card(staked_harness, labels, is_announced):
    deal_cards(staked_harness, "player", *labels)
    staked_harness.advance_time(7)
    assert ("high_stakes.cards.incomplete_deal" in staked_harness.consume_messages()) is is_announced


def test_early_dealer_card_prompts_for_stand_confirmation(staked_harness):
    deal_cards(staked_harness, "player", "9H", "4S")
    deal_cards(staked_harness, "dealer", "KD", "7S")
    staked_harness.advance_time(3)
    assert Expected("high_stakes.cards.stand_question", seat="Bob", total=13) in staked_harness.consume_messages()
    staked_harness.select_options("Yes")
    assert staked_harness.scores["Bob"] == 8000


def test_deal_after_push_starts_new_hand(staked_harness):
    staked_harness.remove_pieces(
        *deal_cards(staked_harness, "player", "9H", "9S"), *deal_cards(staked_harness, "dealer", "KD", "8S")
    )
    deal_cards(staked_harness, "player", "AH", "KS")
    deal_cards(staked_harness, "dealer", "9H", "2C")
    assert "high_stakes.say.push" in staked_harness.consume_messages()
    assert staked_harness.scores["Bob"] == 11500


def test_joker_is_rejected_and_card_after_finished_hand_is_ignored(staked_harness):
    staked_harness.select_options("Bob: blackjack")
    [joker_id] = deal_cards(staked_harness, "player", "joker")
    assert "high_stakes.cards.not_playing_card" in MessageList(staked_harness.controller.snapshot.state.warning_text)
    staked_harness.remove_pieces(joker_id)
    deal_cards(staked_harness, "dealer", "2D")
    deal_cards(staked_harness, "player", "KH", "QS", "5C")
    deal_cards(staked_harness, "dealer", "9D")
    assert staked_harness.event_lines[-1] == "deal player 5"
    assert staked_harness.controller.snapshot.state.warning_text == ""


def test_undo_announces_which_card_to_remove(staked_harness):
    deal_cards(staked_harness, "dealer", "2D")
    deal_cards(staked_harness, "player", "3H", "4S", "KC")
    staked_harness.press_buttons("undo")
    staked_harness.advance_time(3)
    assert (
        Expected("table.pieces.surplus_card", card="rules.rank.king", zone="high_stakes.zone.player")
        in staked_harness.consume_messages()
    )


def test_six_marker_bet_and_spin_need_no_button_press(staked_harness):
    place_markers(staked_harness, "2", "9", "11", "20", "28")
    assert "high_stakes.markers.invalid" in MessageList(staked_harness.controller.snapshot.state.warning_text)
    place_markers(staked_harness, "33")
    simulate_spin(staked_harness, get_pocket_degrees(33))
    assert staked_harness.event_lines[-2:] == ["Bob bet 2-9-11-20-28-33", "spin 33"]
    assert staked_harness.scores["Bob"] == 15000
    assert staked_harness.press_count == 0


def test_bet_updates_when_markers_are_moved_or_removed(staked_harness):
    first_marker_id, second_marker_id = place_markers(staked_harness, "17-20", "5")
    assert staked_harness.event_lines[-1] == "Bob bet 5-17-20"
    staked_harness.move_piece(second_marker_id, OFF_FIELD_POSITION)
    assert staked_harness.event_lines[-1] == "Bob bet 17-20"
    staked_harness.move_piece(first_marker_id, get_bet_position("red"))
    [third_marker_id] = place_markers(staked_harness, "black")
    staked_harness.remove_pieces(first_marker_id)
    assert staked_harness.event_lines[-2:] == ["Bob bet red", "Bob bet black"]
    staked_harness.remove_pieces(third_marker_id)
    messages = MessageList(staked_harness.controller.snapshot.state.hint)
    assert Expected("high_stakes.hint.spin", seat=Seat.DUCK, spot="rules.wheel.black") in messages


def test_marker_moved_during_spin_is_ignored(staked_harness):
    [marker_id] = place_markers(staked_harness, "red")
    staked_harness.send_observation(ArrowStarted())
    staked_harness.move_piece(marker_id, get_bet_position("2"))
    staked_harness.send_observation(ArrowStopped(get_pocket_degrees(2)))
    assert "high_stakes.markers.too_late" in staked_harness.consume_messages()
    assert staked_harness.scores["Bob"] == 8000


def test_marker_near_cell_boundary_prompts_for_bet(staked_harness):
    cell_box = FIELD.cells["17"]
    staked_harness.place_piece("marker-1", (cell_box.right - FIELD.line_tolerance_mm - 0.3, cell_box.centre[1]))
    staked_harness.advance_time(3)
    staked_harness.select_options("17 and 20")
    assert staked_harness.event_lines[-1] == "Bob bet 17-20"


@pytest.fixture
def stale_marker_scenario(staked_harness):
    """Return the harness and the IDs of Bob's markers, which are still on 7 and 8 when Cy must choose a gamble."""
    marker_ids = place_markers(staked_harness, "7", "8")
    simulate_spin(staked_harness, get_pocket_degrees(0))
    staked_harness.send_lines("roll 6 6", "Ann stake 200")
    return staked_harness, marker_ids


def test_removing_stale_markers_places_no_bet(stale_marker_scenario):
    harness, marker_ids = stale_marker_scenario
    for marker_id in marker_ids:
        harness.move_piece(marker_id, OFF_FIELD_POSITION)
    assert harness.event_lines[-1] == "Ann stake 200"


def test_moving_stale_marker_places_bet(stale_marker_scenario):
    harness, marker_ids = stale_marker_scenario
    harness.move_piece(marker_ids[0], get_bet_position("30"))
    assert harness.event_lines[-1] == "Cy bet 8-30"


def test_stale_markers_are_offered_as_bet(stale_marker_scenario):
    harness, _ = stale_marker_scenario
    harness.select_options("Cy: roulette")
    harness.advance_time(3)
    harness.select_options("Yes")
    assert harness.event_lines[-1] == "Cy bet 7-8"


def test_slot_machine_result_is_read_from_spinner_inner_ring(harness):
    harness.send_lines("roll 1 1", "card 12")
    simulate_spin(harness, get_sector_degrees(0, 12) + 10)
    assert get_notifications(harness)["jackpot"] == {"amount": 5000, "cash": 15000}


@pytest.fixture
def auction_harness(data_directory):
    """Return a harness in which Ann is auctioning Copper Kite and the five other players can bid."""
    harness = TableHarness(data_directory)
    board_lines = [
        f"board {line}".replace("2200 350 2200", "2200 350 5000") for line in get_default_board("high-stakes")
    ]
    harness.send_lines(
        "game high-stakes", "players Ann Bob Cy Dee Eve Flo", *board_lines, "roll 6 6", *["roll 1 1"] * 5
    )
    harness.send_lines("roll 6 6", "Ann buy", "roll 1 1", "card 13", "Bob pass", *["roll 4 6"] * 4)
    harness.send_lines("roll 1 1", "Ann stake 250", "Ann play dice", "roll 1 1", "roll 2 3", "Bob buy")
    harness.send_lines(*["roll 4 6", "slot 2"] * 4, "roll 4 6", "Bob stake 4500")
    harness.select_options("Ann: sell Copper Kite")
    harness.press_count = 0
    return harness


def test_auction_with_five_bidders_needs_only_winning_bid(auction_harness):
    assert auction_harness.consume_messages() == [
        ...,
        Expected("high_stakes.say.auction", deed="Copper Kite", price=750),
    ]
    auction_harness.select_options("Dee: bid", 900, "Sold to Dee")
    assert auction_harness.consume_messages() == [
        Expected("high_stakes.say.bid", seat="Dee", amount=900),
        Expected("high_stakes.say.sold", deed="Copper Kite", buyer="Dee", price=900, seat="Ann", cash=9150),
        "high_stakes.say.which_game",
    ]
    assert auction_harness.press_count == 7


def test_remote_bid_preserves_step_and_partially_entered_bid(auction_harness):
    auction_harness.select_options("Dee: bid")
    step = auction_harness.controller.snapshot.step
    auction_harness.send_lines("Flo bid 800")
    auction_harness.enter_value(850)
    assert auction_harness.event_lines[-1] == "Dee bid 850"
    assert auction_harness.controller.snapshot.step == step


def test_scores_menu_reports_cash_and_deeds_during_auction(auction_harness):
    auction_harness.hold_button("back")
    auction_harness.select_options("Scores", "Bob")
    assert (
        Expected(
            "high_stakes.about.with_deeds",
            seat="Bob",
            cash=7800,
            deeds="Rocket Lodge",
            location=Expected("high_stakes.location.space", space="Rocket Lodge"),
        )
        in auction_harness.consume_messages()
    )


def test_saved_game_resumes_with_its_custom_board(data_directory):
    data_directory.mkdir()
    (data_directory / "board.toml").write_text(BUILT_IN.read_text().replace("Copper Kite", "Granny's"))
    harness = TableHarness(data_directory, device_names=("display",))
    harness.select_options("High Stakes", "Fox", "Duck", "Owl", "That is all", "Start")
    harness.send_lines(
        "roll 6 6", "roll 1 1", "roll 1 1", "roll 6 6", "Fox buy", "roll 3 4", "card 11", "roll 3 4", "card 1"
    )
    saved_state = harness.controller.snapshot.position.state
    (data_directory / "board.toml").unlink()
    harness.send_lines("game rock-n-roll-dice", "players Ann", "Ann bet circle 5", "roll 3 4")
    harness.restart_controller()
    harness.hold_button("back")
    harness.select_options("Saved games", "High Stakes")
    assert harness.controller.snapshot.position.state == saved_state
    assert harness.consume_messages() == [
        ...,
        Expected(
            "high_stakes.resume.token", seat="Fox", location=Expected("high_stakes.location.space", space="Granny's")
        ),
        Expected("high_stakes.resume.token", seat="Duck", location="high_stakes.location.jailed"),
        Expected(
            "high_stakes.resume.token",
            seat="Owl",
            location=Expected(
                "high_stakes.location.repeated_space", space="high_stakes.space.dont_pass", previous_space="Tin Lizard"
            ),
        ),
        Expected("high_stakes.hint.move", seat="Fox", space="Granny's"),
    ]


def test_full_game_is_playable_with_buttons_only(data_directory, monkeypatch):
    rng = random.Random(1)
    monkeypatch.setattr("secrets.choice", rng.choice)
    harness = TableHarness(data_directory, device_names=("display",))
    bot = HighStakesBot(rng)
    harness.select_options("High Stakes", "Fox", "Duck", "Owl", "That is all", "Change the options", "The short game")
    harness.select_options(10_000, 0, "The table")
    while not (position := harness.controller.snapshot.position).standing.over:
        draft, move = bot.answer(position)
        harness.enter_draft(draft)
        assert harness.controller.snapshot.position.depth >= position.depth + len(move)
    assert replay_record(harness.record)[0].state == position.state
    assert sorted(harness.scores.values())[:2] == [0, 0]
    assert {"dice", "blackjack", "roulette"} <= {line.split()[-1] for line in harness.event_lines if " play " in line}


def test_spin_is_rejected_while_markers_form_invalid_bet(staked_harness):
    place_markers(staked_harness, "2", "9", "11", "20", "28")
    previous_events = list(staked_harness.event_lines)
    simulate_spin(staked_harness, get_pocket_degrees(2))
    assert staked_harness.event_lines == previous_events
    assert "table.spin.cancelled" in staked_harness.consume_messages()
    staked_harness.advance_time(3)
    staked_harness.press_buttons("ok")
    simulate_spin(staked_harness, get_pocket_degrees(2))
    assert staked_harness.event_lines == [*previous_events, "spin 2"]


def test_markers_that_differ_from_entered_bet_prompt_for_bet(staked_harness):
    place_markers(staked_harness, "red")
    staked_harness.send_lines("Bob bet black")
    staked_harness.advance_time(3)
    assert Expected("high_stakes.markers.position", spot="rules.wheel.red") in staked_harness.consume_messages()
    staked_harness.select_options("Bet red")
    assert staked_harness.event_lines[-1] == "Bob bet red"
