"""End-to-end games on rendered coloured and patterned cloths, with simulated disturbances and degraded image
conditions.

These tests verify the integration, not vision accuracy. The controller is never given the cloth size or the seat
positions.
"""

import random
from contextlib import contextmanager

import pytest
from scene_harness import create_scene_setup, open_scene_harness

from firmware.games.mind_robber.rules.game import Steal
from firmware.games.roulette.layout import FIELD_CARD_POSITIONS
from firmware.games.roulette.rules import SetBettor
from firmware.kit.deck import CARD_VALUES
from firmware.rules.betting import Bet
from firmware.rules.events import End
from firmware.rules.seats import SEATS, Seat
from firmware.rules.wheel import SpinResult
from firmware.sim import cloth, game_scripts
from firmware.sim.card_actions import find_labels
from firmware.sim.rendering.camera_model import CameraModel
from firmware.sim.rendering.effects import apply_effects
from firmware.table.commands import ChangeSettings, PlayMove, StartGame
from hal.buttons import Button
from tools.soak.players import SimulatedPlayers
from tools.soak.soak_test import DISTURBANCE_PROBABILITY

END_SEAT_DIRECTIONS = dict(zip(SEATS, [(-1, 0), (1, 0)], strict=False))
OPPOSITE_SEAT_DIRECTIONS = dict(zip(SEATS, [(0.1, 1), (0, -1)], strict=False))
FOUR_SIDE_SEAT_DIRECTIONS = dict(zip(SEATS, [(0, 1), (-1, 0), (0, -1), (1, 0)], strict=False))
slow_marker = pytest.mark.slow


@pytest.fixture(scope="module")
def shared_data_directory(tmp_path_factory):
    """Return a data directory that the module's tests share, because building the built-in deck's gallery takes
    seconds.
    """
    return tmp_path_factory.mktemp("home")


@contextmanager
def open_cloth_scene(data_directory, pattern_name, room_effects, *cloth_args, deck_name="built-in"):
    with open_scene_harness(data_directory, DISTURBANCE_PROBABILITY, seed=1) as harness:
        harness.actions.has_severe_disturbances = True
        harness.peripherals.has_display = False
        apply_effects(harness.scene, room_effects)
        cloth.set_up_cloth(harness.scene, pattern_name, *cloth_args)
        if deck_name:
            harness.execute_command(ChangeSettings({"deck": deck_name}))
        harness.run_for(0.2)
        yield harness


def consume_speech(harness):
    utterances = harness.peripherals.utterances
    harness.peripherals.utterances = []
    return " ".join(utterance.text for utterance in utterances)


def wait_until(harness, condition):
    harness.wait_until_idle()
    deadline = harness.now + 9
    while not condition() and harness.now < deadline:
        harness.run_for(0.2)
    assert condition(), consume_speech(harness)


def play_and_verify_game(harness, setup, max_actions=float("inf")):
    """Play up to `max_actions` actions of `setup`, and return the final position and the statistics.

    Assert that no action is misread or missed, and that at most 5% of them cause a prompt.
    """
    players = SimulatedPlayers(harness, seed=1)
    players.play_game(setup, max_actions)
    statistics = players.statistics
    print(
        f"{statistics.action_counts.total()} actions, {harness.actions.disturbed_action_count} disturbed, questions: "
        f"{statistics.questions}"
    )
    assert not statistics.faults, statistics.faults
    assert len(statistics.questions) <= statistics.action_counts.total() / 20, statistics.faults
    assert harness.table.snapshot.game.host.cloth
    assert not harness.table.snapshot.state.faults
    return players.position, statistics


@pytest.mark.parametrize(
    "player_count, pattern_name, room_effects, cloth_args",
    [
        (2, "gingham", ["720p"], [(420, 320), END_SEAT_DIRECTIONS]),
        pytest.param(1, "yellow", ["blur", "dark skin"], [(400, 300), OPPOSITE_SEAT_DIRECTIONS], marks=slow_marker),
        pytest.param(
            4, "dots", ["turned by 180", "dim and grainy"], [(500, 400), FOUR_SIDE_SEAT_DIRECTIONS], marks=slow_marker
        ),
        pytest.param(6, "flowers", ["tilted by 20", "MJPEG at 50", "mains bands"], [(800, 450)], marks=slow_marker),
    ],
)
def test_mind_robber_completes_on_cloth(shared_data_directory, player_count, pattern_name, room_effects, cloth_args):
    with open_cloth_scene(shared_data_directory, pattern_name, room_effects, *cloth_args) as harness:
        position, statistics = play_and_verify_game(harness, create_scene_setup("mind-robber", player_count))
        assert position.standing.over
        assert statistics.physical_event_counts["mind-robber"] >= position.standing.turns


@slow_marker
@pytest.mark.parametrize(
    "player_count, pattern_name, room_effects, cloth_args",
    [
        (2, "green", ["swinging exposure", "a sleeve of the mat's colour"], [(700, 500), OPPOSITE_SEAT_DIRECTIONS]),
        (4, "stripes", ["turned by 90", "MJPEG at 50"], [(800, 520), FOUR_SIDE_SEAT_DIRECTIONS]),
        (6, "gingham", ["5 to 8 frames a second"], []),
    ],
)
def test_croupier_and_his_players_completes_on_cloth(
    shared_data_directory, player_count, pattern_name, room_effects, cloth_args
):
    with open_cloth_scene(shared_data_directory, pattern_name, room_effects, *cloth_args) as harness:
        position, statistics = play_and_verify_game(
            harness, create_scene_setup("croupier-and-his-players", player_count, wins=1)
        )
        assert position.standing.over
        assert position.state.is_zero_drawn
        assert not statistics.manual_event_counts


@slow_marker
@pytest.mark.parametrize(
    "pattern_name, room_effects", [("dots", ["720p"]), ("gingham", ["dim and grainy"]), ("yellow", ["blur"])]
)
def test_rock_n_roll_dice_reads_every_roll_on_cloth(shared_data_directory, pattern_name, room_effects):
    with open_cloth_scene(shared_data_directory, pattern_name, room_effects, (400, 300)) as harness:
        position, statistics = play_and_verify_game(
            harness, create_scene_setup("rock-n-roll-dice", 2, chips=100), max_actions=30
        )
        assert statistics.physical_event_counts["rock-n-roll-dice"] == position.standing.turns == 30
        harness.execute_command(PlayMove((End(),)))
        assert harness.table.snapshot.position.standing.winners


@slow_marker
def test_high_stakes_reads_blackjack_cards_on_cloth(shared_data_directory):
    with open_cloth_scene(
        shared_data_directory, "flowers", ["mains bands"], (600, 450), OPPOSITE_SEAT_DIRECTIONS
    ) as harness:
        position, _ = play_and_verify_game(harness, create_scene_setup("high-stakes", 2), max_actions=50)
        event_lines = []
        while position.event:
            event_lines = [*event_lines, position.event.write()]
            position = position.parent
        assert sum("dealer" in line for line in event_lines) >= 2


@slow_marker
@pytest.mark.parametrize(
    "pattern_name, room_effects", [("flowers", ["swinging exposure"]), ("green", ["720p", "dark skin"])]
)
def test_roulette_completes_with_card_field_and_chip_cards(shared_data_directory, pattern_name, room_effects):
    rng = random.Random(2)
    with open_cloth_scene(shared_data_directory, pattern_name, room_effects) as harness:
        harness.start_game(create_scene_setup("roulette", 2, chips=40))
        players = SimulatedPlayers(harness, seed=1)
        while not players.position.standing.over:
            bet_types = rng.sample(["3", "17", "32", "0", "red", "odd", "dozen-2", "column-1"], 2)
            for seat, bet_type in zip(players.position.state.bettors, bet_types, strict=False):
                if players.position.state.bettor != seat:
                    players.perform_event(SetBettor(seat))
                players.perform_event(
                    Bet(seat, bet_type, 10 if players.position.state.chips.balances[seat] >= 10 else 5)
                )
            previous_position = players.position
            number = rng.randrange(37)
            drawn_card = harness.actions.place_card(
                find_labels(str(number))[0], (FIELD_CARD_POSITIONS["36"][0] - 30, 490)
            )
            wait_until(harness, lambda: "Was it drawn" in harness.table.snapshot.active_prompt.field.prompt)
            harness.press_button(Button.OK)
            assert players.position.state == previous_position.apply_event(SpinResult(number)).state
            harness.actions.remove_piece(drawn_card)
        statistics = players.statistics
        print(
            f"{harness.actions.action_count} actions, {harness.actions.disturbed_action_count} disturbed, questions: "
            f"{statistics.questions}"
        )
        assert statistics.physical_event_counts["roulette"] >= 4
        assert len(statistics.questions) <= harness.actions.action_count / 20


@slow_marker
@pytest.mark.parametrize(
    "pattern_name, room_effects", [("stripes", ["dim and grainy"]), ("yellow", ["tilted by 20", "720p"])]
)
def test_chip_counter_tracks_pot_and_prompts_for_card_between_zones(shared_data_directory, pattern_name, room_effects):
    with open_cloth_scene(
        shared_data_directory, pattern_name, room_effects, (700, 480), FOUR_SIDE_SEAT_DIRECTIONS
    ) as harness:
        actions = harness.actions
        seats = harness.actions.cloth.seat_positions
        harness.start_game(create_scene_setup("chip-counter", 4))
        game_scripts.queue_preparation(actions, harness.table.snapshot.position)
        piles = dict(
            zip(seats, (actions.pieces[start_index : start_index + 3] for start_index in range(0, 12, 3)), strict=True)
        )
        pot_cards = []

        def are_totals_correct():
            totals = {seat.animal: sum(CARD_VALUES[card.label].chip for card in piles[seat]) for seat in seats}
            return harness.table.snapshot.view_model == {
                "seats": totals,
                "middle": sum(CARD_VALUES[card.label].chip for card in pot_cards),
            }

        wait_until(harness, are_totals_correct)
        for seat_index, seat in enumerate(seats):
            pot_cards.append(actions.move_piece(piles[seat].pop(), (410 + 25 * seat_index, 300), 0, seat))
            wait_until(harness, are_totals_correct)
        piles[Seat.FOX].append(actions.move_piece(pot_cards.pop(), (500, 388), 90))
        wait_until(harness, lambda: "lies between" in harness.table.snapshot.active_prompt.field.prompt)
        if harness.table.snapshot.active_prompt.cursor.label == "The middle":
            harness.press_button(Button.NEXT)
        harness.press_button(Button.OK)
        assert are_totals_correct()
        harness.execute_command(PlayMove((End(),)))
        assert "I have stopped counting." in consume_speech(harness)


def test_low_resolution_cloth_triggers_camera_hint(shared_data_directory):
    with open_cloth_scene(shared_data_directory, "flowers", []) as harness:
        harness.scene.optics = CameraModel((640, 360), px_per_mm=0.53)
        harness.execute_command(StartGame(create_scene_setup("mind-robber", 2)))
        harness.run_for(4)
        assert "too small in my picture. Lower the camera" in consume_speech(harness)


@slow_marker
@pytest.mark.parametrize("pattern_name", ["green", "dots", "gingham"])
def test_first_session_with_playing_cards_runs_from_enrolment_to_win(data_directory, pattern_name):
    """The built-in cards substitute for a poker deck: the controller learns only their playing card values."""
    label_by_card = {card.playing: label for label, card in CARD_VALUES.items()}
    with open_cloth_scene(
        data_directory, pattern_name, [], (500, 400), OPPOSITE_SEAT_DIRECTIONS, deck_name=None
    ) as harness:
        actions = harness.actions

        def press_buttons(*buttons):
            for button in buttons:
                harness.press_button(Button(button))
                harness.run_for(0.2)

        harness.execute_command(StartGame(create_scene_setup("mind-robber", 2)))
        harness.run_for(0.5)
        press_buttons("next", "ok", "ok")  # Select ordinary playing cards, then confirm that the table is clear.
        actions.disturbance_probability = 0
        for suit in "SH":
            for card_index, rank in enumerate("A234567JQK"):
                actions.place_card(
                    label_by_card[rank + suit], (290 + 80 * (card_index % 5), 245 + 110 * (card_index // 5))
                )
            harness.wait_until_idle()
            press_buttons("ok")
            if harness.table.snapshot.active_prompt.cursor.value == "in-order":
                press_buttons("ok")  # Skip the calls for the cards whose artwork was not legible.
            actions.clear_pieces()
            harness.wait_until_idle()
        press_buttons("ok", "ok")  # Acknowledge the 20 enrolled cards, then accept the proposed chip values.
        actions.disturbance_probability = DISTURBANCE_PROBABILITY
        for card in ("AS", "AH", ""):
            harness.run_for(1)
            seat_request = harness.table.snapshot.state.seat_request
            cloth.answer_seat_request(actions, seat_request, label_by_card.get(card))
            wait_until(harness, lambda: harness.table.snapshot.state.seat_request != seat_request)  # noqa: B023
        assert "Take one suit each" in consume_speech(harness)
        for card_names, expected_values in (
            ("3H QS", (1, 10)),
            ("5H KS", (5, 50)),
            ("2H 7S", (1, 1)),
            ("AH JS", (100, 10)),
        ):
            previous_position = harness.table.snapshot.position
            for seat, card in zip(OPPOSITE_SEAT_DIRECTIONS, card_names.split(), strict=True):
                actions.place_card(label_by_card[card], actions.cloth.seat_positions[seat], seat=seat)
            wait_until(harness, lambda: harness.table.snapshot.position is not previous_position)  # noqa: B023
            assert harness.table.snapshot.position.event == Steal(
                tuple(zip(OPPOSITE_SEAT_DIRECTIONS, expected_values, strict=True))
            )
            actions.clear_pieces()
        assert harness.table.snapshot.position.standing.winners == (Seat.FOX,)
