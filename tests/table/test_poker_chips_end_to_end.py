"""Real poker chips through rendered frames, the real vision pipeline and the real controller."""

import pytest
from scene_harness import create_scene_setup, open_scene_harness

from firmware.games.roulette.layout import FIELD_CARD_POSITIONS, get_bet_position
from firmware.rules.chips import PokerChipValues
from firmware.rules.seats import Seat
from firmware.sim.card_actions import find_labels
from firmware.sim.cloth import get_scene_layout, set_up_cloth
from firmware.sim.poker_chips import render_poker_chip
from firmware.storage.chip_sets import ChipSet, save_chip_set
from firmware.table.commands import AnswerDialog, ChangeSettings, StartGame


def get_prompt(harness):
    return harness.table.snapshot.active_prompt


def wait_for_prompt(harness, message_id):
    harness.wait_until_idle()
    deadline = harness.now + 8
    while getattr(get_prompt(harness).field.prompt, "id", None) != message_id:
        assert harness.now < deadline, get_prompt(harness).field.prompt
        harness.run_for(0.3)


def answer_prompt(harness, message_id, value):
    wait_for_prompt(harness, message_id)
    harness.execute_command(AnswerDialog(get_prompt(harness).number, value))


def enrol_from_unknown_chip(harness, label, position, needs_move=False):
    """Lay the unenrolled chip `label`, enrol it as a 5 from the table's question, and take it back."""
    chip = harness.actions.lay_chip(label, position)
    answer_prompt(harness, "table.pieces.unknown_object", "enrol-chips")
    answer_prompt(harness, "enrolment.poker.title", "values")
    answer_prompt(harness, "enrolment.poker.lay", "done")
    if needs_move:  # it could be printed: it is plain, or its size differs from a standard chip's
        wait_for_prompt(harness, "enrolment.poker.not_one")
        chip = harness.actions.move_piece(chip, (position[0] + 80, position[1] + 80))
        answer_prompt(harness, "enrolment.poker.not_one", "ok")
    answer_prompt(harness, "enrolment.poker.worth", 5)
    answer_prompt(harness, "enrolment.poker.lay_next", "finish")
    harness.actions.remove_piece(chip)
    answer_prompt(harness, "enrolment.poker.done", "ok")


def get_stakes(harness):
    return harness.table.snapshot.position.state.chips.stakes


@pytest.mark.parametrize(
    ("cloth_name", "label"),
    [
        (None, "striped-red"),
        pytest.param(None, "inlaid-white", marks=pytest.mark.slow),
        pytest.param("green", "spotted-black", marks=pytest.mark.slow),
        pytest.param("gingham", "inlaid-blue", marks=pytest.mark.slow),
        pytest.param("dots", "plain-yellow", marks=pytest.mark.slow),
    ],
)
def test_dice_game_enrols_an_unknown_chip_and_pays_its_bet(data_directory, cloth_name, label):
    with open_scene_harness(data_directory) as harness:
        if cloth_name:
            set_up_cloth(harness.scene, cloth_name)
        harness.start_game(create_scene_setup("rock-n-roll-dice", 2))
        position = get_scene_layout(harness.actions, harness.table.snapshot.state).zone("circle").centre
        enrol_from_unknown_chip(harness, label, position, needs_move=cloth_name in ("gingham", "dots"))

        harness.actions.lay_chip(label, position)
        answer_prompt(harness, "table.poker_chips.whose", Seat.DUCK)
        answer_prompt(harness, "table.poker_chips.is_stack", "single")
        assert get_stakes(harness) == {(Seat.DUCK, "circle"): 5}
        harness.actions.throw((3, 4))
        harness.wait_until_idle()
        harness.run_for(1)

        assert harness.table.snapshot.position.standing.scores[Seat.DUCK] == 185


@pytest.mark.slow
@pytest.mark.parametrize("cloth_name", [None, "dots", "flowers"])
def test_only_a_chip_that_lay_there_before_the_game_is_reported_as_unknown(data_directory, cloth_name):
    with open_scene_harness(data_directory) as harness:
        if cloth_name:
            set_up_cloth(harness.scene, cloth_name)
        harness.scene.set_game("rock-n-roll-dice")
        harness.actions.lay_chip("striped-purple", (225, 235))
        harness.wait_until_idle()

        harness.execute_command(StartGame(create_scene_setup("rock-n-roll-dice", 2)))

        wait_for_prompt(harness, "table.pieces.unknown_object")
        assert len(harness.table.snapshot.state.observation.pieces) == 1


@pytest.mark.slow
def test_roulette_returns_the_stakes_when_a_stack_leaves_the_printed_red_disc(data_directory):
    """That disc is as large as a chip."""
    with open_scene_harness(data_directory) as harness:
        harness.start_game(create_scene_setup("roulette", 1))
        enrol_from_unknown_chip(harness, "spotted-blue", get_bet_position("17"))
        harness.actions.lay_chip("spotted-blue", get_bet_position("red"))
        answer_prompt(harness, "table.poker_chips.is_stack", "spread")
        harness.actions.lay_chip("spotted-blue", get_bet_position("red"))
        harness.actions.lay_chip("spotted-blue", get_bet_position("1-2"))
        harness.wait_until_idle()
        harness.run_for(1)
        assert get_stakes(harness).keys() == {(Seat.FOX, "red"), (Seat.FOX, "1-2")}

        harness.actions.clear_pieces()
        harness.wait_until_idle()
        harness.run_for(3)

        assert get_stakes(harness) == {}
        assert harness.table.snapshot.state.observation.pieces == ()


@pytest.mark.slow
def test_roulette_on_cloth_takes_a_chip_on_a_field_card(data_directory):
    face = render_poker_chip("striped-red", 2.5)[..., :3].copy()
    save_chip_set(data_directory, "case", ChipSet({"red": face}, {"red": PokerChipValues(5, Seat.FOX)}))
    with open_scene_harness(data_directory) as harness:
        set_up_cloth(harness.scene, "green")
        harness.execute_command(ChangeSettings({"deck": "built-in"}))
        harness.execute_command(StartGame(create_scene_setup("roulette", 2)))
        for bet_type, position in FIELD_CARD_POSITIONS.items():
            harness.actions.place_card(find_labels(bet_type)[0], position)

        chip = harness.actions.lay_chip("striped-red", FIELD_CARD_POSITIONS["17"])
        answer_prompt(harness, "table.poker_chips.is_stack", "single")
        assert get_stakes(harness) == {(Seat.FOX, "17"): 5}
        harness.actions.remove_piece(chip)
        harness.wait_until_idle()
        harness.run_for(3)

        assert get_stakes(harness) == {}


def test_chip_laid_on_its_duplicate_is_counted_or_asked_about(data_directory):
    with open_scene_harness(data_directory) as harness:
        harness.start_game(create_scene_setup("roulette", 1))
        enrol_from_unknown_chip(harness, "striped-green", get_bet_position("17"))
        harness.actions.lay_chip("striped-green", get_bet_position("36"))
        answer_prompt(harness, "table.poker_chips.is_stack", "spread")
        for bet_type in ("17", "5", "28", "10", "22"):
            for _ in range(2):
                harness.actions.lay_chip("striped-green", get_bet_position(bet_type))
                harness.wait_until_idle()
                harness.run_for(2)
            if get_stakes(harness)[Seat.FOX, bet_type] == 5:
                answer_prompt(harness, "table.poker_chips.is_stack", "stack")
                answer_prompt(harness, "table.poker_chips.how_many", 2)
            assert get_stakes(harness)[Seat.FOX, bet_type] == 10
