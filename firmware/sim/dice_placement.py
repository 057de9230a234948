"""Choose where simulated dice land, and where a nudge moves one."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from firmware.layouts.floor import transform_to_table
from firmware.layouts.zones import Box, Point
from firmware.sim.scene_state import (
    DIE_EDGE_MM,
    SceneDie,
)

_MIN_DISTANCE_MM = 1.42 * DIE_EDGE_MM  # between the centres of two dice, at any angles


def generate_landed_dice(
    rng: random.Random, pip_counts: Sequence[int], centre: Point, tray_degrees: float, bounds: Box, are_touching: bool
) -> list[SceneDie]:
    """Return dice within `bounds`, which is relative to the tray. If `are_touching`, the first two lie side by side."""
    dice: list[SceneDie] = []
    while len(dice) < len(pip_counts):
        point = rng.uniform(bounds.left, bounds.right), rng.uniform(bounds.top, bounds.bottom)
        die = SceneDie(pip_counts[len(dice)], transform_to_table(point, centre, tray_degrees), rng.uniform(0, 360))
        if are_touching and len(dice) == 1:
            adjacent_positions = [
                transform_to_table((DIE_EDGE_MM, 3), dice[0].at, dice[0].degrees + side_degrees)
                for side_degrees in range(0, 360, 90)
            ]
            dice.append(replace(die, at=_find_nearest(adjacent_positions, centre), degrees=dice[0].degrees))
        elif _is_unoccupied(die.at, dice):
            dice.append(die)
        else:
            bounds = bounds.grown(0.05)  # a die at the centre of the cup leaves no space for the next
    return dice


def choose_nudge(rng: random.Random, dice: list[SceneDie], centre: Point) -> tuple[int, Point]:
    """Return the index of one of `dice`, and a position up to 22 mm from it towards `centre`."""
    die_index = rng.randrange(len(dice))
    other_dice = dice[:die_index] + dice[die_index + 1 :]
    positions = [
        transform_to_table((rng.uniform(4, 22), 0), dice[die_index].at, rotation_degrees)
        for rotation_degrees in range(0, 360, 30)
    ]
    unoccupied_positions = [position for position in positions if _is_unoccupied(position, other_dice)]
    return die_index, _find_nearest(unoccupied_positions or positions, centre)


def _is_unoccupied(position: Point, dice: list[SceneDie]) -> bool:
    return all(math.dist(position, die.at) > _MIN_DISTANCE_MM for die in dice)


def _find_nearest(positions: list[Point], target: Point) -> Point:
    return min(positions, key=lambda position: math.dist(position, target))
