"""The demo without threads or a browser. Player actions use only the routes that the demo page calls."""

from contextlib import contextmanager

from game_helpers import create_setup
from table_harness import TableHarness

from firmware.layouts.floor import CARD_HEIGHT_MM, CARD_WIDTH_MM, SEAT_GEOMETRIES, transform_to_table
from firmware.layouts.zones import Box
from firmware.rules.roster import build_roster
from firmware.rules.seats import Seat
from firmware.rules.words import Words
from firmware.sim.bot_coordinator import BotCoordinator
from firmware.sim.cloth import set_up_cloth
from firmware.sim.scene import Scene
from firmware.storage.settings import change_settings
from firmware.table.commands import PlayMove, StartGame
from firmware.web.demo.routes import DemoRoutes, PlayerActionRequest
from hal.buttons import Button
from tools.soak.harness import SceneHarness
from vision.events import ArrowStarted, ArrowStopped


class GroundTruthHarness(TableHarness):
    """Reports the scene's exact changes to the controller whenever the action queue is idle, without rendering."""

    def __init__(self, data_directory, scene):
        self.scene = scene
        self._reported_pieces = {}
        self._reported_dice = []
        self._reported_arrow_angle = 0.0
        super().__init__(data_directory, device_names=("camera", "display"))

    def send_observation(self, *vision_events, **options):
        cloth = self.scene.hands.cloth
        super().send_observation(*vision_events, loose_marker_centres=cloth.markers if cloth else {}, **options)

    def restart_controller(self):
        super().restart_controller()
        if self.scene.hands.cloth:
            self.send_observation()

    def run_for(self, _):
        scene_state = self.scene.tabletop
        self.scene.hands.advance_time(0.3)
        self.dispatch_event(None)
        if self.scene.hands.busy:
            return
        visible_pieces = {piece_id: piece for piece_id, piece in scene_state.pieces.items() if piece.face_up}
        if removed_ids := [
            self._reported_pieces.pop(piece_id)[0]
            for piece_id in [*self._reported_pieces]
            if piece_id not in visible_pieces
        ]:
            self.remove_pieces(*removed_ids)
        for piece_id, piece in visible_pieces.items():
            if piece_id not in self._reported_pieces:
                outline = Box.from_centre((0, 0), CARD_WIDTH_MM, CARD_HEIGHT_MM).corners if piece.kind == "card" else ()
                corners = tuple(transform_to_table(corner, piece.at, piece.degrees) for corner in outline)
                self._reported_pieces[piece_id] = self.place_piece(piece.label, piece.at, corners=corners), piece.at
            elif self._reported_pieces[piece_id][1] != piece.at:
                self._reported_pieces[piece_id] = self._reported_pieces[piece_id][0], piece.at
                self.move_piece(*self._reported_pieces[piece_id])
        if scene_state.dice != self._reported_dice and (dice := list(scene_state.dice)):
            self._reported_dice = dice
            self.roll_dice(*(die.pips for die in dice))
        if scene_state.arrow_degrees != self._reported_arrow_angle:
            self._reported_arrow_angle = self.arrow_angle = scene_state.arrow_degrees
            self.send_observation(ArrowStarted())
            self.send_observation(ArrowStopped(scene_state.arrow_degrees))


class RenderingHarness(SceneHarness):
    """Renders frames for the real vision pipeline, behind the interface of `GroundTruthHarness`."""

    def __init__(self, data_directory, scene):
        super().__init__(data_directory, scene)
        self.data_directory = data_directory
        self.controller = self.table

    def press_buttons(self, button):
        self.press_button(button)


class DemoHarness:
    def __init__(self, harness, seed):
        self.harness = harness
        self.actions = harness.scene.hands
        self.sent_lines = []
        self.bot_coordinator = BotCoordinator(
            self.actions, self._send_event, lambda: harness.press_buttons(Button.OK), seed, harness.data_directory
        )
        self.routes = DemoRoutes(harness.scene, self.bot_coordinator, None)

    @property
    def snapshot(self):
        return self.harness.controller.snapshot

    @property
    def position(self):
        return self.snapshot.position

    @property
    def state(self):
        return self.position.state

    @property
    def events(self):
        position = self.position
        lines = []
        while position.event:
            lines.append(self.snapshot.roster.substitute_names(position.event.write()))
            position = position.parent
        return lines[::-1]

    def run_simulation(self, duration_seconds, condition=None):
        end_time = self.harness.now + duration_seconds
        while self.harness.now < end_time and not (condition and condition()):
            self.bot_coordinator.process_snapshot(self.snapshot, self.harness.now)
            self.harness.run_for(0)
        self.bot_coordinator.process_snapshot(self.snapshot, self.harness.now)
        assert not condition or condition(), (
            self.snapshot.build_summary(),
            self.snapshot.state.warning_text,
            self.events[-6:],
        )

    def wait_until_idle(self):
        """Run until the piles are rearranged and the action queue is empty."""
        self.run_simulation(3)
        self.run_simulation(200, condition=lambda: not self.actions.busy)
        self.run_simulation(1.5)

    def enter_lines(self, *lines):
        """Play each of the record `lines` as a manually entered move."""
        for line in lines:
            self.harness.execute_command(PlayMove((self.position.parse_event(Words(line, self.snapshot.roster)),)))
        self.run_simulation(0)

    def get_inventory_groups(self, seat=Seat.FOX):
        inventory_view = self.bot_coordinator.get_inventory_view(seat)
        return {self.snapshot.roster.substitute_names(group.title): group.pieces for group in inventory_view.groups}

    def perform_action(self, action, position=(0, 0), seat=Seat.FOX, **extra_fields):
        self.routes.handle_player_action(
            None,
            PlayerActionRequest(
                deed=action, seat=seat.animal, x=float(position[0]), y=float(position[1]), **extra_fields
            ),
        )

    def place_item(self, inventory_item, position, seat=Seat.FOX):
        assert not inventory_item.locked
        self.perform_action("lay", position, seat, label=inventory_item.label, face_up=not inventory_item.stays_down)
        self.run_simulation(60, condition=lambda: not self.actions.busy)

    def show_item(self, inventory_item, seat=Seat.FOX):
        self.place_item(inventory_item, SEAT_GEOMETRIES[seat].slot.centre, seat)

    @contextmanager
    def expect_move(self, timeout_seconds=30):
        """Assert that the actions in the `with` block produce a move within `timeout_seconds`."""
        previous_position = self.position
        yield
        self.run_simulation(timeout_seconds, condition=lambda: self.position is not previous_position)

    def _send_event(self, event, _):
        self.sent_lines.append(event.write())
        self.harness.execute_command(PlayMove((event,)))


@contextmanager
def start_demo(data_directory, game_name, *player_names, should_render_frames=False, seed=1, cloth=None, **options):
    scene = Scene(seed=seed, rate=15)
    if should_render_frames:  # all data directories of a run share a parent, and so can share the deck's gallery cache
        (cache_directory := data_directory.parents[1] / "demo-cache").mkdir(exist_ok=True)
        data_directory.mkdir()
        (data_directory / "cache").symlink_to(cache_directory)
    if cloth:
        set_up_cloth(scene, cloth)
        change_settings(data_directory, {"deck": "built-in"})
    with (
        RenderingHarness(data_directory, scene)
        if should_render_frames
        else _close_on_exit(GroundTruthHarness(data_directory, scene)) as harness
    ):
        harness.execute_command(
            StartGame(
                create_setup(game_name, len(player_names), **options),
                build_roster(player_names, bot_names=[name for name in player_names if name.endswith(" bot")]),
            )
        )
        demo = DemoHarness(harness, seed)
        demo.run_simulation(2.5)
        yield demo


@contextmanager
def _close_on_exit(harness):
    with harness.journal:
        yield harness
