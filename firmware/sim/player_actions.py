"""Physical actions of simulated players. Each call queues an animation and returns immediately."""

import math
import random
import threading
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Literal, get_args

from firmware.layouts.cloth import Cloth
from firmware.layouts.floor import MAT, SEAT_GEOMETRIES, TRAY_FLOOR, transform_to_table
from firmware.layouts.surface import PRINTED_MAT, Surface
from firmware.layouts.zones import Box, Point
from firmware.rules.game import BoardLines
from firmware.rules.seats import SEATS, Seat
from firmware.sim.animations import Animation, Animator, create_arm, run_concurrently, step_towards
from firmware.sim.dice_placement import choose_nudge, generate_landed_dice
from firmware.sim.scene_state import (
    BOWL_OCCLUDER,
    HEAD_OCCLUDER,
    MUG_OCCLUDER,
    PHONE_OCCLUDER,
    CameraDisplacement,
    Lighting,
    Occluder,
    ScenePiece,
    SceneState,
)

SevereDisturbance = Literal["knock", "refocus", "head", "covered", "tossed"]
Disturbance = Literal["linger", "sleeve", "askew", "overlap", "touching", "nudge", "lamp", "bump", SevereDisturbance]
DISTURBANCES: tuple[Disturbance, ...] = get_args(Disturbance)


class PlayerActions:
    """A queue of player actions. Each has an applicable random disturbance with `disturbance_probability`."""

    def __init__(self, scene_state: SceneState, disturbance_probability: float = 0.0, seed: int = 0) -> None:
        self.disturbance_probability = disturbance_probability
        self.chance = random.Random(seed)
        self.has_severe_disturbances = False  # whether `SevereDisturbance` values can be chosen
        self.cloth: Cloth | None = None  # replaces the mat, and holds each seat's position
        self.lock = threading.RLock()
        self.action_count = self.disturbed_action_count = 0  # throws, spins, and pieces placed, moved or removed
        self.disturbance_counts: Counter[Disturbance] = Counter()
        self._scene_state = scene_state
        self._animator = Animator(scene_state, random.Random(seed + 1))
        self._animation_queue: deque[Animation] = deque()
        self._background_animations: dict[str, Animation] = {}  # run independently of the queue: an idle arm, the servo
        self._camera_animations: list[Animation] = []  # also independent of the queue
        self._planned_pieces: dict[int, ScenePiece] = {}
        self._piece_ids = count(1)

    @property
    def surface(self) -> Surface:
        return self.cloth or PRINTED_MAT

    @property
    def busy(self) -> bool:
        return bool(self._animation_queue) or "arrow" in self._background_animations

    @property
    def pieces(self) -> list[ScenePiece]:
        """The pieces in bottom-to-top order, in their state after all queued actions finish."""
        with self.lock:
            return list(self._planned_pieces.values())

    def get_pieces_within(self, box: Box) -> list[ScenePiece]:
        return [piece for piece in self.pieces if box.contains(piece.at)]

    def advance_time(self, duration_seconds: float) -> None:
        with self.lock:
            self._animator.frame_seconds = duration_seconds
            while len(self._animation_queue) > 0 and _has_ended(self._animation_queue[0]):
                self._animation_queue.popleft()
            self._background_animations = {
                name: animation for name, animation in self._background_animations.items() if not _has_ended(animation)
            }
            self._camera_animations[:] = [
                animation for animation in self._camera_animations if not _has_ended(animation)
            ]

    def cancel_actions(self) -> None:
        """Discard all queued actions, and remove the arms and any airborne pieces."""
        with self.lock:
            scene_state = self._scene_state
            for container in (self._animation_queue, scene_state.arms, scene_state.occluders):
                container.clear()
            self._background_animations.pop("sleeve", None)
            scene_state.pieces = {piece_id: piece for piece_id, piece in scene_state.pieces.items() if not piece.height}
            scene_state.dice = [die for die in scene_state.dice if not die.height]
            self._planned_pieces = dict(scene_state.pieces)

    def set_game(self, game: str | None, board: BoardLines = ()) -> None:
        """Immediately reset the table to only the overlay, tray and dial of `game`."""
        with self.lock:
            scene_state = self._scene_state
            tray, dial_centre = (self.surface.get_part_position(game, part_name) for part_name in ("tray", "dial"))
            scene_state.static_scene = replace(
                scene_state.static_scene, game=game, board=board, tray_centre=tray, dial_centre=dial_centre
            )
            for container in (
                self._animation_queue,
                self._background_animations,
                self._planned_pieces,
                scene_state.pieces,
                scene_state.dice,
                scene_state.arms,
            ):
                container.clear()
            scene_state.occluders = {}
            scene_state.camera_displacement = CameraDisplacement()
            self._camera_animations = []

    # Cards and chips.

    def place_card(
        self, label: str, position: Point, degrees: float = 0, is_face_up: bool = True, seat: Seat | None = None
    ) -> ScenePiece:
        with self.lock:
            is_overlapping = any(
                planned_piece.kind == "card" and math.dist(planned_piece.at, position) < 55
                for planned_piece in self._planned_pieces.values()
            )
            disturbance = self._choose_disturbance("linger", "askew", "tossed", "knock", "covered", "head")
            self.disturbance_counts["overlap"] += is_overlapping
            position_error_mm, max_angle_error = (4.0, 14.0) if disturbance == "askew" else (1.0, 2.0)
            degrees += self.chance.uniform(-max_angle_error, max_angle_error)
            return self._place_piece(
                ScenePiece(
                    next(self._piece_ids),
                    "card",
                    label,
                    self._jitter_position(position, position_error_mm),
                    degrees,
                    is_face_up,
                ),
                seat,
                disturbance,
            )

    def lay_chip(self, label: str, at: Point, seat: Seat | None = None) -> ScenePiece:
        """Place chip `label` near `at`, offset so that it never exactly covers another chip."""
        with self.lock:
            chip_positions = [piece.at for piece in self._planned_pieces.values() if piece.kind == "chip"]
            position_error_mm = 3.2 if any(math.dist(chip, at) < 5 for chip in chip_positions) else 0.8
            candidate_positions = [self._jitter_position(at, position_error_mm) for _ in range(6)]
            at = max(
                candidate_positions,
                key=lambda point: min((math.dist(point, chip) for chip in chip_positions), default=0),
            )
            chip = ScenePiece(next(self._piece_ids), "chip", label, at, self.chance.uniform(0, 360))
            return self._place_piece(chip, seat, self._choose_disturbance("linger", "knock", "covered", "head"))

    def move_piece(
        self, piece: ScenePiece, target: Point, degrees: float | None = None, seat: Seat | None = None
    ) -> ScenePiece:
        """Move `piece` to `target`. It keeps its stacking order if it moves 10 mm or less."""
        with self.lock:
            previous_piece = self._planned_pieces[piece.id]
            moved_piece = replace(
                previous_piece, at=target, degrees=previous_piece.degrees if degrees is None else degrees
            )
            return self._move_piece(moved_piece, seat, should_raise=math.dist(previous_piece.at, target) > 10)

    def flip_piece(self, piece: ScenePiece, seat: Seat | None = None) -> ScenePiece:
        with self.lock:
            previous_piece = self._planned_pieces[piece.id]
            return self._move_piece(
                replace(
                    previous_piece, face_up=not previous_piece.face_up, at=self._jitter_position(previous_piece.at, 1)
                ),
                seat,
                should_raise=True,
            )

    def remove_piece(self, piece: ScenePiece, seat: Seat | None = None) -> None:
        self.clear_pieces([piece], seat)

    def clear_pieces(self, pieces: Sequence[ScenePiece] | None = None, seat: Seat | None = None) -> None:
        with self.lock:
            removed_pieces = [
                self._planned_pieces.pop(planned_piece.id)
                for planned_piece in (self.pieces if pieces is None else pieces)
                if planned_piece.id in self._planned_pieces
            ]
            if removed_pieces:
                self._choose_disturbance()
                self._animation_queue.append(
                    self._animator.collect_pieces(seat or _find_nearest_seat(removed_pieces[0].at), removed_pieces)
                )

    # Dice and the arrow.

    def throw(self, pips: Sequence[int], cup: bool = False, seat: Seat | None = None) -> None:
        with self.lock:
            dice_disturbances: tuple[Disturbance, ...] = ("touching", "nudge", "covered", "head")
            # weighted, or a soak test would sample too few of them
            disturbance = self._choose_disturbance("linger", "knock", *dice_disturbances * 3)
            self._animation_queue.append(self._animate_throw(seat or self.chance.choice(SEATS), pips, cup, disturbance))
            if disturbance == "nudge":
                self.wait(0.5)
                self.nudge_die()
            self._apply_occlusion(self._scene_state.static_scene.tray_centre or MAT.centre, disturbance, BOWL_OCCLUDER)

    def pick_up_dice(self, seat: Seat | None = None) -> None:
        seat = seat or self.chance.choice(SEATS)
        self._animation_queue.append(chain(self._animator.pick_up_dice(seat), self._animator.withdraw_arm(seat)))

    def nudge_die(self, seat: Seat | None = None) -> None:
        self._animation_queue.append(self._animate_nudge(seat or self.chance.choice(SEATS)))

    def flick_arrow(self, degrees: float | None = None, seat: Seat | None = None) -> None:
        """Spin the arrow so that it stops at `degrees` from the dial's zero."""
        with self.lock:
            self._choose_disturbance()
            stop_degrees = self.chance.uniform(0, 360) if degrees is None else degrees
            self._animation_queue.append(self._animate_flick(seat, stop_degrees))

    def drive_arrow(self, duration_seconds: float) -> None:
        """Rotate the arrow for `duration_seconds`, as the servo does."""
        with self.lock:
            self._background_animations["arrow"] = self._animator.rotate_arrow(
                360 * duration_seconds + self.chance.uniform(0, 360), duration_seconds
            )

    # Disturbances and delays, which do not count as actions.

    def wait(self, duration_seconds: float) -> None:
        self._animation_queue.append(self._animator.wait(duration_seconds))

    def wave_arm(self, position: Point | None = None, pause_seconds: float = 0.0, seat: Seat | None = None) -> None:
        """Pass an arm over `position` (default: the tray) without moving any piece."""
        position = position or self._scene_state.static_scene.tray_centre or MAT.centre
        seat = seat or self.chance.choice(SEATS)
        animator = self._animator
        target = step_towards(position, create_arm(seat).shoulder, -100)
        self._animation_queue.append(
            chain(animator.move_arm(seat, target), animator.wait(pause_seconds), animator.withdraw_arm(seat))
        )

    def rest_idle_arm(self, duration_seconds: float = 6.0, seat: Seat | None = None) -> None:
        """Rest an arm at the edge of the mat, beside the slot of `seat`."""
        with self.lock:
            seat = seat or self.chance.choice(SEATS)
            x, y = SEAT_GEOMETRIES[seat].slot.centre
            position = x + self.chance.choice((-125, 125)), y + (12 if y < MAT.centre[1] else -12)
            self._background_animations.setdefault(
                "sleeve", self._animator.rest_idle_arm(seat, position, duration_seconds)
            )

    def bump_table(self) -> None:
        self._animation_queue.append(self._animate_bump())

    def occlude_with_object(
        self, position: Point, occluder: Occluder, duration_seconds: float = 2.0, seat: Seat | None = None
    ) -> None:
        self._animation_queue.append(
            self._animator.occlude_with_object(
                seat or _find_nearest_seat(position), replace(occluder, position=position), duration_seconds
            )
        )

    def occlude_with_head(self, position: Point, duration_seconds: float = 1.0) -> None:
        self._animation_queue.append(
            self._animator.occlude_with_head(replace(HEAD_OCCLUDER, position=position), duration_seconds)
        )

    def knock_table(self) -> None:
        """Immediately displace the table by 3 mm and start a camera oscillation."""
        scene_state = self._scene_state
        (x, y, rotation_degrees) = self._scene_state.static_scene.table_offset
        target = self._jitter_position((x, y), 3) if math.hypot(x, y) < 9 else step_towards((x, y), (0, 0), 3)
        scene_state.static_scene = replace(scene_state.static_scene, table_offset=(*target, rotation_degrees))
        self._camera_animations.append(self._animator.oscillate_camera())

    def refocus_camera(self) -> None:
        """Schedule an autofocus cycle for after the next arm leaves."""
        self._camera_animations.append(self._animator.refocus_camera())

    def change_lighting(self) -> None:
        self._animation_queue.append(self._animate_lighting_change(0))

    def _choose_disturbance(self, *disturbances: Disturbance) -> Disturbance | None:
        """Count an action and return its disturbance, or None.

        Disturbances that apply to any action are started here.
        """
        self.action_count += 1
        if self.chance.random() >= self.disturbance_probability:
            return None
        general_disturbances: list[Disturbance] = ["lamp", "bump", "refocus"]
        general_disturbances += [] if "sleeve" in self._background_animations else ["sleeve"]
        disturbance = self.chance.choice(
            [
                candidate
                for candidate in (*disturbances, *general_disturbances)
                if self.has_severe_disturbances or candidate not in get_args(SevereDisturbance)
            ]
        )
        self.disturbance_counts[disturbance] += 1
        self.disturbed_action_count += 1
        if disturbance == "lamp":
            self._background_animations["lamp"] = self._animate_lighting_change(self.chance.uniform(0, 1.5))
        elif disturbance == "sleeve":
            self.rest_idle_arm()
        elif disturbance == "bump":
            self.bump_table()
        elif disturbance == "refocus":
            self.refocus_camera()
        return disturbance

    def _apply_occlusion(self, position: Point, disturbance: Disturbance | None, *occluders: Occluder) -> None:
        if disturbance in ("covered", "head"):
            self.wait(self.chance.uniform(0.6, 1.2))
        if disturbance == "covered":
            self.occlude_with_object(
                self._jitter_position(position, 6), self.chance.choice(occluders), self.chance.uniform(0.5, 4)
            )
        elif disturbance == "head":
            self.occlude_with_head(position)

    def _jitter_position(self, position: Point, distance_mm: float) -> Point:
        return transform_to_table((distance_mm, 0), position, self.chance.uniform(0, 360))

    def _place_piece(self, piece: ScenePiece, seat: Seat | None, disturbance: Disturbance | None) -> ScenePiece:
        self._planned_pieces[piece.id] = piece
        seat = seat or _find_nearest_seat(piece.at)
        placement_animation = chain(self._animator.bring_piece(seat, piece), self._animate_release(seat, disturbance))
        self._animation_queue.append(
            self._animator.toss_piece(seat, piece) if disturbance == "tossed" else placement_animation
        )
        self._apply_occlusion(piece.at, disturbance, MUG_OCCLUDER, PHONE_OCCLUDER, BOWL_OCCLUDER)
        return piece

    def _move_piece(self, piece: ScenePiece, seat: Seat | None, should_raise: bool) -> ScenePiece:
        disturbance = self._choose_disturbance("linger")
        seat = seat or _find_nearest_seat(piece.at)
        if should_raise:
            del self._planned_pieces[piece.id]
        self._planned_pieces[piece.id] = piece
        self._animation_queue.append(
            chain(self._animator.move_piece(seat, piece, should_raise), self._animate_release(seat, disturbance))
        )
        return piece

    def _animate_release(self, seat: Seat, disturbance: Disturbance | None) -> Animation:
        if disturbance == "knock":
            self.knock_table()
        yield from self._animator.wait(self._animator.rng.uniform(0.5, 3.0) if disturbance == "linger" else 0)
        yield from self._animator.withdraw_arm(seat)

    def _animate_throw(
        self, seat: Seat, pip_counts: Sequence[int], has_cup: bool, disturbance: Disturbance | None
    ) -> Animation:
        animator = self._animator
        scene_state = self._scene_state
        shoulder = create_arm(seat).shoulder
        centre = scene_state.static_scene.tray_centre or MAT.centre
        yield from animator.pick_up_dice(seat)
        bounds = Box.from_centre((0, 0), 30, 30) if has_cup else TRAY_FLOOR.grown(-14)
        tray_degrees = scene_state.static_scene.tray_degrees
        dice = generate_landed_dice(animator.rng, pip_counts, centre, tray_degrees, bounds, disturbance == "touching")
        if has_cup:
            yield from animator.move_arm(seat, step_towards(centre, shoulder, 200))
            scene_state.arms[seat] = replace(scene_state.arms[seat], cup=True)
            yield from animator.move_arm(seat, centre)
            scene_state.dice = dice
            yield from animator.wait(0.6)
            yield from self._animate_release(seat, disturbance)
        else:
            yield from animator.move_arm(seat, step_towards(centre, shoulder, animator.rng.uniform(60, 200)))
            yield from animator.wait(animator.rng.uniform(0, 0.3))
            yield from animator.move_arm(seat, release_point := step_towards(centre, shoulder, 85))
            impact_animation = (
                chain(animator.wait(0.55), self._animate_knock()) if disturbance == "knock" else animator.wait(0)
            )
            yield from run_concurrently(
                animator.roll_dice(release_point, dice),
                self._animate_release(seat, None if disturbance == "knock" else disturbance),
                impact_animation,
            )

    def _animate_knock(self) -> Animation:
        self.knock_table()
        yield

    def _animate_nudge(self, seat: Seat) -> Animation:
        if dice := self._scene_state.dice:
            centre = self._scene_state.static_scene.tray_centre or MAT.centre
            yield from self._animator.push_die(seat, *choose_nudge(self._animator.rng, dice, centre))
            yield from self._animator.withdraw_arm(seat)

    def _animate_flick(self, seat: Seat | None, stop_degrees: float) -> Animation:
        animator = self._animator
        scene_state = self._scene_state
        if dial_centre := scene_state.static_scene.dial_centre:
            seat = seat or _find_nearest_seat(dial_centre)
            yield from animator.move_arm(
                seat,
                transform_to_table(
                    (0, -50), dial_centre, scene_state.arrow_degrees + scene_state.static_scene.dial_degrees
                ),
            )
            yield from run_concurrently(
                animator.rotate_arrow(1080 + (stop_degrees - scene_state.arrow_degrees) % 360, 2.4),
                animator.withdraw_arm(seat),
            )

    def _animate_bump(self) -> Animation:
        rng = self._animator.rng
        scene_state = self._scene_state
        x, y, _ = scene_state.static_scene.table_offset
        while math.dist((x, y), target := (rng.uniform(-12, 12), rng.uniform(-9, 9))) < 4:
            pass
        scene_state.static_scene = replace(scene_state.static_scene, table_offset=(*target, rng.uniform(-0.7, 0.7)))
        yield from self._animator.wait(0.5)

    def _animate_lighting_change(self, delay_seconds: float) -> Animation:
        yield from self._animator.wait(delay_seconds)
        rng = self._animator.rng
        previous_lighting = self._scene_state.lighting
        brightness = rng.uniform(0.55, 0.75) if previous_lighting.brightness > 0.8 else rng.uniform(0.9, 1.05)
        gradient = rng.uniform(-0.12, 0.12), rng.uniform(-0.08, 0.08)
        self._scene_state.lighting = Lighting(brightness, rng.uniform(-0.06, 0.14), gradient)
        yield


def _has_ended(animation: Animation) -> bool:
    """Advance `animation` by one frame, and return True if it was already exhausted."""
    return next(animation, True) is not None


def _find_nearest_seat(position: Point) -> Seat:
    return min(SEATS, key=lambda seat: math.dist(SEAT_GEOMETRIES[seat].slot.centre, position))
