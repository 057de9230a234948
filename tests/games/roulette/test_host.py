import pytest
from message_matching import Expected, MessageList
from table_harness import TableHarness, find_card_label

from firmware.games.roulette.layout import FIELD, FIELD_CARD_POSITIONS, get_bet_position
from firmware.games.roulette.rules import NUMBERS_BY_BET
from firmware.layouts.dial import get_pocket_degrees
from firmware.layouts.floor import CARD_HEIGHT_MM, CARD_WIDTH_MM, SEAT_GEOMETRIES, transform_to_table
from firmware.layouts.zones import Box
from firmware.rules.errors import RuleError
from firmware.rules.seats import Seat
from firmware.table.commands import StartSpin
from firmware.table.handlers.pieces import LATE_PIECE_SECONDS
from messages import get_message_ids, get_user_message
from vision.events import ArrowStarted, ArrowStopped

SLOT_CENTRE = SEAT_GEOMETRIES[Seat.DUCK].slot.centre
CHIP_10_LABEL = find_card_label(chip=10)
CHIP_5_LABEL = find_card_label(chip=5)


def create_harness(data_directory, *option_lines):
    harness = TableHarness(data_directory)
    harness.send_lines("game roulette", "players Fox Duck", "option chips 100", *option_lines)
    harness.consume_spoken_text()
    return harness


@pytest.fixture
def harness(data_directory):
    return create_harness(data_directory)


def get_stakes(harness):
    return {
        (stake["seat"], stake["spot"]): stake["stake"] for stake in harness.controller.snapshot.view_model["stakes"]
    }


def simulate_spin(harness, number, delay_seconds=LATE_PIECE_SECONDS):
    harness.send_observation(ArrowStarted())
    harness.send_observation(ArrowStopped(get_pocket_degrees(number)))
    harness.advance_time(delay_seconds)


@pytest.mark.parametrize(
    ("bet_lines", "expected_messages"),
    [
        (["Fox bet red 5", "Duck bet 3 1"], [Expected("roulette.spin.result", number=20, colour="rules.wheel.black")]),
        (
            ["Fox bet red 5", "Duck bet 20 1"],
            [
                Expected("roulette.spin.result", number=20, colour="rules.wheel.black"),
                Expected("table.news.won", seat="Duck", chips=35),
            ],
        ),
        (
            ["Fox bet red 5", "Fox bet even 5", "Duck bet 3 1"],
            [Expected("roulette.spin.result", number=20, colour="rules.wheel.black")],
        ),
    ],
)
def test_normal_mode_announces_only_seats_with_net_gain(harness, bet_lines, expected_messages):
    for bet_line in bet_lines:
        harness.send_lines(bet_line)
    harness.consume_spoken_text()
    harness.send_lines("spin 20")
    assert harness.consume_messages() == expected_messages


def test_game_is_playable_with_buttons_only(data_directory):
    harness = TableHarness(data_directory, device_names=("display",))
    harness.select_options("Roulette", "Fox", "Owl", "That is all", "Start")
    harness.select_options("Fox: bet", "An outside bet", "Red", "5 chips")
    harness.select_options("Owl: bet", "A pair like 1 and 4", "14 to", "17 and 20", "Another amount", 2)
    harness.select_options("Enter where", "20 black")
    assert harness.consume_messages() == [
        ...,
        Expected("roulette.spin.result", number=20, colour="rules.wheel.black"),
        Expected("table.news.won", seat="Owl", chips=34),
    ]
    initial_press_count = harness.press_count
    harness.press_buttons("ok", "ok")
    assert harness.press_count - initial_press_count == 2
    assert harness.event_lines[-3:-1] == [
        "Fox bet red 5",
        "Owl bet 17-20 2",
    ]
    assert harness.event_lines[-1].startswith("spin ")


def test_round_chip_places_every_bet_on_layout(harness):
    for bet_type in NUMBERS_BY_BET:
        chip_id = harness.place_piece("duck-5", get_bet_position(bet_type))
        assert get_stakes(harness) == {("duck", bet_type): 5}
        harness.remove_pieces(chip_id)
    assert get_stakes(harness) == {}
    assert harness.press_count == 0


def test_stakes_update_when_chips_are_added_moved_or_removed(harness):
    chip_10_id = harness.place_piece("fox-10", get_bet_position("red"))
    _ = harness.place_piece("fox-1", get_bet_position("red"))
    harness.place_piece("duck-5", get_bet_position("red"))
    harness.move_piece(chip_10_id, get_bet_position("17-20"))
    assert get_stakes(harness) == {("fox", "red"): 1, ("duck", "red"): 5, ("fox", "17-20"): 10}
    harness.move_piece(chip_10_id, (5, 590))
    assert harness.scores == {"Fox": 99, "Duck": 95}


def test_chip_near_cell_boundary_prompts_without_blocking_other_bets(harness):
    cell_box = FIELD.cells["17"]
    harness.place_piece("fox-5", (cell_box.right - FIELD.line_tolerance_mm - 0.5, cell_box.centre[1]))
    harness.place_piece("duck-1", get_bet_position("odd"))
    harness.advance_time(3)
    assert get_stakes(harness) == {("duck", "odd"): 1}
    assert Expected("table.chips.near_line", seat="Fox", value=5) in harness.consume_messages()
    harness.select_options("17 and 20")
    assert get_stakes(harness) == {("duck", "odd"): 1, ("fox", "17-20"): 5}


def test_uncountable_stack_prompts_for_chip_count(harness):
    stack_id = harness.place_piece("fox-5", get_bet_position("low"), is_confident=False)
    harness.advance_time(3)
    harness.select_options("fox 5", 3)
    assert get_stakes(harness) == {("fox", "low"): 15}
    harness.remove_pieces(stack_id)
    assert get_stakes(harness) == {}


def test_drawn_number_is_deferred_until_stack_is_counted(harness):
    harness.place_piece("fox-5", get_bet_position("low"), is_confident=False)
    harness.place_piece(find_card_label(roulette="1"), SLOT_CENTRE)
    harness.advance_time(3)
    harness.select_options("fox 5", 2)
    assert harness.event_lines == ["Fox bet low 10", "spin 1"]


def test_unaffordable_chip_is_rejected_without_blocking_other_bets(harness):
    for _ in range(3):
        harness.place_piece("fox-50", get_bet_position("red"))
    harness.place_piece("duck-1", get_bet_position("odd"))
    harness.advance_time(3)
    assert get_stakes(harness) == {("fox", "red"): 100, ("duck", "odd"): 1}
    assert Expected("rules.bet.too_few_chips", seat="Fox", count=100) in harness.consume_messages()


def test_chip_changes_during_spin_are_ignored(harness):
    removed_chip_id = harness.place_piece("fox-10", get_bet_position("black"))
    moved_chip_id = harness.place_piece("fox-5", get_bet_position("even"))
    harness.send_observation(ArrowStarted())
    harness.place_piece("duck-50", get_bet_position("1"))
    harness.remove_pieces(removed_chip_id)
    harness.move_piece(moved_chip_id, get_bet_position("odd"))
    assert "table.chips.too_late" in harness.consume_messages()
    harness.send_observation(ArrowStopped(get_pocket_degrees(1)))
    assert harness.scores == {"Fox": 85, "Duck": 100}
    assert get_stakes(harness) == {}


def test_new_chip_after_spin_counts_and_stale_chip_triggers_warning(harness):
    settled_chip_id = harness.place_piece("fox-10", get_bet_position("red"))
    simulate_spin(harness, 1)
    assert harness.consume_messages() == [
        ...,
        Expected("roulette.spin.result", number=1, colour="rules.wheel.red"),
        Expected("table.news.won", seat="Fox", chips=10),
    ]
    assert MessageList(harness.controller.snapshot.state.hint) == ["roulette.hint.clear_field", ...]
    harness.place_piece("duck-5", get_bet_position("odd"))
    harness.advance_time(3)
    assert get_stakes(harness) == {("duck", "odd"): 5}
    assert harness.consume_messages() == []
    assert harness.controller.snapshot.state.warning_text == ""
    harness.advance_time(6)
    assert (
        Expected(
            "table.chips.leftover_one",
            chip=Expected("table.chips.description", seat="Fox", value=10, spot="rules.wheel.red"),
        )
        in harness.consume_messages()
    )
    harness.remove_pieces(settled_chip_id)
    assert get_stakes(harness) == {("duck", "odd"): 5}
    assert harness.active_prompt is None


def test_chip_placed_during_spin_is_offered_for_next_spin(harness):
    harness.send_observation(ArrowStarted())
    harness.place_piece("duck-5", get_bet_position("odd"))
    harness.send_observation(ArrowStopped(get_pocket_degrees(1)))
    harness.advance_time(9)
    assert (
        Expected(
            "table.chips.leftover_one",
            chip=Expected("table.chips.description", seat="Duck", value=5, spot="rules.wheel.odd"),
        )
        in harness.consume_messages()
    )
    harness.press_buttons("ok")
    assert get_stakes(harness) == {("duck", "odd"): 5}


@pytest.mark.parametrize(
    ("offset_mm", "was_lifted", "should_count"), [(3, False, False), (3, True, True), (20, False, True)], ids=str
)
def test_settled_chip_bets_again_when_replaced_but_not_when_shifted(harness, offset_mm, was_lifted, should_count):
    x, y = get_bet_position("red")
    chip_id = harness.place_piece("fox-5", (x, y))
    simulate_spin(harness, 20)
    harness.move_piece(chip_id, (x + offset_mm, y), was_lifted)
    assert get_stakes(harness) == ({("fox", "red"): 5} if should_count else {})


def test_chips_remain_linked_to_bets_after_restart(harness):
    chip_id = harness.place_piece("fox-10", get_bet_position("red"))
    harness.restart_controller()
    assert (
        Expected(
            "roulette.resume.stakes",
            seat="Fox",
            stakes=Expected("rules.bet.stake_on_spot", stake=10, spot="rules.wheel.red"),
        )
        in harness.consume_messages()
    )
    assert get_stakes(harness) == {("fox", "red"): 10}
    harness.remove_pieces(chip_id)
    assert get_stakes(harness) == {}


def test_chip_of_undone_bet_does_not_count_again(harness):
    harness.place_piece("duck-1", get_bet_position("odd"))
    harness.place_piece("fox-10", get_bet_position("red"))
    harness.press_buttons("undo")
    harness.advance_time(3)
    assert get_stakes(harness) == {("duck", "odd"): 1}
    assert (
        Expected(
            "table.chips.leftover_one",
            chip=Expected("table.chips.description", seat="Fox", value=10, spot="rules.wheel.red"),
        )
        in harness.consume_messages()
    )


def test_chip_card_is_assigned_to_current_bettor(harness):
    fox_card_id = harness.place_piece(CHIP_10_LABEL, get_bet_position("red"))
    harness.advance_time(3)
    harness.select_options("Fox")
    harness.press_buttons("ok")
    assert harness.controller.snapshot.state.active_seats == (Seat.DUCK,)
    harness.place_piece(CHIP_5_LABEL, get_bet_position("17-20"))
    harness.move_piece(fox_card_id, get_bet_position("black"))
    assert get_stakes(harness) == {("fox", "black"): 10, ("duck", "17-20"): 5}
    simulate_spin(harness, 17)
    harness.remove_pieces(*harness.pieces)
    harness.place_piece(CHIP_5_LABEL, get_bet_position("low"))
    assert get_stakes(harness) == {("fox", "low"): 5}


def test_drawn_number_card_counts_as_spin(harness):
    harness.place_piece("fox-10", get_bet_position("0"))
    invalid_card_id = harness.place_piece(find_card_label(roulette="red"), SLOT_CENTRE)
    harness.advance_time(3)
    assert "roulette.reading.not_a_number" in harness.consume_messages()
    harness.remove_pieces(invalid_card_id)
    drawn_card_id = harness.place_piece(find_card_label(roulette="0"), SLOT_CENTRE)
    assert harness.consume_messages() == ["roulette.spin.zero_1", Expected("table.news.won", seat="Fox", chips=350)]
    assert harness.press_count == 0
    harness.send_lines("Duck bet red 5")
    harness.move_piece(drawn_card_id, get_bet_position("red"))
    assert get_stakes(harness) == {("duck", "red"): 5}


def place_field_cards(harness, card_positions, rotation_degrees=0):
    for bet_type, position in card_positions.items():
        corners = [
            transform_to_table(corner, position, rotation_degrees)
            for corner in Box.from_centre((0, 0), CARD_WIDTH_MM, CARD_HEIGHT_MM).corners
        ]
        harness.place_piece(find_card_label(roulette=bet_type), position, corners=tuple(corners))


@pytest.mark.parametrize("rotation_degrees", [0, 180, 4])
def test_card_field_is_mapped_at_any_rotation(data_directory, rotation_degrees):
    def rotate_point(point):
        return transform_to_table((point[0] - 450, point[1] - 300), (450, 300), rotation_degrees)

    def get_midpoint(*bet_types, offset_y_mm=0):
        x_coordinates, y_coordinates = zip(
            *(FIELD_CARD_POSITIONS[str(bet_type)] for bet_type in bet_types), strict=True
        )
        return rotate_point(
            (sum(x_coordinates) / len(x_coordinates), sum(y_coordinates) / len(y_coordinates) + offset_y_mm)
        )

    harness = create_harness(data_directory, "option field cards")
    place_field_cards(
        harness,
        {bet_type: rotate_point(position) for bet_type, position in FIELD_CARD_POSITIONS.items()},
        rotation_degrees,
    )
    assert harness.event_lines == []
    for bet_type, position in {
        **{bet_type: get_midpoint(bet_type) for bet_type in FIELD_CARD_POSITIONS},
        "17-20": get_midpoint(17, 20),
        "0-1": get_midpoint(0, 1),
        "13-14-16-17": get_midpoint(13, 14, 16, 17),
        "16-17-18": get_midpoint(18, offset_y_mm=-44),
        "4-5-6": get_midpoint(4, offset_y_mm=44),
        "1-2-3": get_midpoint(3, offset_y_mm=-44),
        "31-32-33-34-35-36": get_midpoint(33, 36, offset_y_mm=-44),
    }.items():
        chip_id = harness.place_piece("fox-1", position)
        assert get_stakes(harness) == {("fox", bet_type): 1}
        harness.remove_pieces(chip_id)


def test_duplicate_card_is_chip_on_card_field_and_draw_in_slot(data_directory):
    harness = create_harness(data_directory, "option field cards")
    harness.send_lines("Duck next")
    place_field_cards(harness, FIELD_CARD_POSITIONS)
    harness.place_piece(find_card_label(roulette="2"), FIELD_CARD_POSITIONS["17"])
    assert get_stakes(harness) == {("duck", "17"): 10}
    harness.restart_controller()
    harness.place_piece(find_card_label(roulette="17"), SLOT_CENTRE)
    assert harness.scores == {"Fox": 100, "Duck": 450}


def test_chip_moved_onto_card_field_counts(data_directory):
    harness = create_harness(data_directory, "option field cards")
    place_field_cards(harness, FIELD_CARD_POSITIONS)
    harness.move_piece(harness.place_piece("fox-5", (20, 300)), FIELD_CARD_POSITIONS["2"])
    assert get_stakes(harness) == {("fox", "2"): 5}


def test_bet_is_rejected_on_incomplete_field_or_between_non_adjacent_numbers(data_directory):
    harness = create_harness(data_directory, "option field cards")
    card_positions = {**FIELD_CARD_POSITIONS, "20": FIELD_CARD_POSITIONS["36"], "36": FIELD_CARD_POSITIONS["20"]}
    place_field_cards(
        harness, {bet_type: position for bet_type, position in card_positions.items() if bet_type != "odd"}
    )
    harness.place_piece("fox-1", (card_positions["17"][0] + 33, card_positions["17"][1]))
    harness.advance_time(3)
    assert harness.consume_messages() == [
        ...,
        Expected("roulette.reading.missing_field_cards", spots="rules.wheel.odd"),
    ]
    place_field_cards(harness, {"odd": card_positions["odd"]})
    harness.advance_time(3)
    assert get_stakes(harness) == {}
    assert harness.consume_messages() == [Expected("roulette.bet.not_adjacent", numbers=["17", "36"]), ...]


def test_chip_reported_just_after_spin_is_no_bet(harness):
    simulate_spin(harness, 17, delay_seconds=0)
    harness.place_piece("fox-10", get_bet_position("red"))
    assert get_stakes(harness) == {}
    assert "table.chips.too_late" in harness.consume_messages()


def test_chip_under_hand_at_end_of_spin_is_no_bet(harness):
    harness.send_observation(ArrowStarted())
    harness.send_observation(ArrowStopped(get_pocket_degrees(17)), activity="hand")
    harness.advance_time(3)
    harness.place_piece("fox-10", get_bet_position("red"))
    assert get_stakes(harness) == {}


def test_chip_is_bet_once_hand_that_was_in_view_at_end_of_spin_has_cleared_a_chip(harness):
    losing_chip = harness.place_piece("fox-5", get_bet_position("even"))
    harness.send_observation(ArrowStarted())
    harness.send_observation(ArrowStopped(get_pocket_degrees(17)), activity="hand")
    harness.advance_time(2)
    harness.remove_pieces(losing_chip)
    harness.place_piece("fox-10", get_bet_position("red"))
    assert get_stakes(harness) == {("fox", "red"): 10}


def test_chip_placed_after_spin_is_bet(harness):
    simulate_spin(harness, 17)
    harness.place_piece("fox-10", get_bet_position("red"))
    assert get_stakes(harness) == {("fox", "red"): 10}


def test_drawn_card_waits_for_owner_of_chip_card(harness):
    harness.place_piece(CHIP_10_LABEL, get_bet_position("red"))
    harness.place_piece(find_card_label(roulette="1"), SLOT_CENTRE)
    harness.advance_time(3)
    harness.select_options("Duck")
    assert harness.event_lines == ["Duck next", "Duck bet red 10", "spin 1"]


def test_spin_is_rejected_until_owner_of_chip_card_is_known(harness):
    harness.place_piece(CHIP_10_LABEL, get_bet_position("red"))
    with pytest.raises(RuleError):
        harness.execute_command(StartSpin())
    assert harness.event_lines == []


def test_spin_is_rejected_until_uncertain_chip_is_identified(harness):
    harness.place_piece("fox-10", get_bet_position("red"), is_confident=False)
    with pytest.raises(RuleError) as error_info:
        harness.execute_command(StartSpin())
    assert get_message_ids(get_user_message(error_info.value)) == ["table.pieces.unidentified_bet"]
