"""Each prompt and each move is associated only with its own image crop."""

import numpy as np
import pytest
from scene_harness import create_scene_setup, open_scene_harness
from skip_conditions import require_game
from table_harness import TableHarness, find_card_label

from firmware.rules.seats import Seat
from firmware.rules.words import Words
from tools.soak.players import SimulatedPlayers
from vision.detections import DieDetection
from vision.events import DiceRolled, PieceAdded, TrackedPiece


@pytest.fixture
def harness(data_directory):
    return TableHarness(data_directory)


def place_card(harness, grey_level, seat, is_confident=True):
    """Report a card in the row of `seat` whose image crop is filled with `grey_level`."""
    row_zone = next(
        zone for zone in harness.controller.snapshot.game.host.layout.zones if (zone.name, zone.seat) == ("row", seat)
    )
    piece = harness.pieces[grey_level] = TrackedPiece(
        grey_level, "card", find_card_label(roulette=str(grey_level)), is_confident, row_zone.centre
    )
    harness.send_observation(PieceAdded(piece), crops={grey_level: np.full((4, 3, 3), grey_level, np.uint8)})


def roll_dice(harness, grey_level, is_confident=True):
    dice = tuple(DieDetection(2, is_confident, (40.0 * n, 0), 16, 1) for n in range(2))
    harness.send_observation(DiceRolled(dice), crops={"dice": np.full((4, 3, 3), grey_level, np.uint8)})


def get_grey_levels(harness):
    return {
        event_index: image.max()
        for event_index, image in harness.controller.snapshot.state.image_history.images_by_event.items()
    }


def test_prompt_keeps_its_image_when_another_card_arrives(harness):
    harness.send_lines(f"game {require_game('croupier-and-his-players')}", "players Ann Bob")
    place_card(harness, 7, Seat.FOX, is_confident=False)
    place_card(harness, 8, Seat.DUCK, is_confident=False)
    for grey_level in (7, 8):
        harness.advance_time(3)
        assert harness.active_prompt.startswith("Which card")
        assert harness.controller.snapshot.prompt_image.max() == grey_level
        harness.press_buttons("ok")
    assert get_grey_levels(harness) == {0: 7, 1: 8}
    assert harness.controller.snapshot.prompt_image is None


def test_image_is_discarded_with_its_move_or_game(harness):
    harness.send_lines(f"game {require_game('rock-n-roll-dice')}", "players Ann")
    roll_dice(harness, 1)
    roll_dice(harness, 2, is_confident=False)
    first_prompt_number = harness.controller.snapshot.active_prompt.number
    roll_dice(harness, 3, is_confident=False)
    assert harness.controller.snapshot.prompt_image.max() == 3
    assert harness.controller.snapshot.active_prompt.number != first_prompt_number
    harness.press_buttons("ok")
    assert get_grey_levels(harness) == {0: 1, 1: 3}

    harness.press_buttons("undo")
    harness.send_lines("roll 5 5")
    assert get_grey_levels(harness) == {0: 1}
    harness.send_lines("game rock-n-roll-dice", "players Ann", "roll 5 5")
    assert get_grey_levels(harness) == {}
    assert harness.peripherals.saved_image_reasons == ["reading", "question", "question", "reading", "correction"]


@pytest.mark.slow
def test_each_rendered_chip_gets_separate_image(data_directory):
    with open_scene_harness(data_directory) as harness:
        harness.start_game(create_scene_setup(require_game("rock-n-roll-dice"), 3))
        players = SimulatedPlayers(harness, 0)
        for line in ("@fox bet circle 10", "@whale bet circle 10", "roll 2 2"):
            players.perform_event(players.position.parse_event(Words(line)))
        fox_image, whale_image, dice_image = harness.table.snapshot.state.image_history.images_by_event.values()
    fox_blue_fraction, whale_blue_fraction = (
        (image[..., 0].astype(int) - image[..., 2] > 80).mean() for image in (fox_image, whale_image)
    )
    assert whale_blue_fraction > 0.02 > fox_blue_fraction
    assert dice_image.shape != fox_image.shape
