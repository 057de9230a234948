"""Decides when to act on the physical cards and chips, and when to announce an issue with them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, override

from firmware.layouts.zones import Layout
from firmware.rules.game import Setup
from firmware.storage.game_flags import GameFlag
from firmware.table.chip_bets import LATE_BET_MESSAGE
from firmware.table.commands import (
    CloseDialog,
    Command,
    Decision,
    Enqueue,
    InterpretPieces,
    LocateSeats,
    OfferEnrolment,
    OpenDialog,
    SetDetectionTargets,
    SetPieceLabel,
    SetPieceStatus,
    SetPieceZone,
    Speak,
    Undo,
    UseBoxOnly,
)
from firmware.table.handlers.base import Handler
from firmware.table.handlers.chip_questions import AssumeSingleChips, SetChipCount, SetChipOwner
from firmware.table.handlers.cloth_setup import ClothSetupHandler
from firmware.table.handlers.piece_interpreter import PieceIssue, interpret_table
from firmware.table.handlers.piece_registry import PieceRegistry
from firmware.table.hosting import Host
from firmware.table.inputs import InputEvent
from firmware.table.state import BOX_ONLY_HINT, ActiveGame, CommitResult, GameSession, StateFields, TableState
from hal.protocols import SpeechPriority
from vision.events import Observation, PieceRemoved

WARNING_DELAY_SECONDS = 2.0  # debounce before a warning or prompt, since the card may still be moving
MAX_MISMATCH_DELAY_SECONDS = 10.0  # upper limit on postponing a mismatch warning while there is motion
REMINDER_DELAY_SECONDS = 6.0  # after the latest piece of an incomplete move
CLEAR_CHIPS_DELAY_SECONDS = 8.0  # after a result, before warning about the chips that it settled
REPROMPT_DELAY_SECONDS = 15.0  # after Back has dismissed a prompt that blocks play
# The camera reports a piece only after the hand has left, so one that is placed during a spin can arrive after it.
LATE_PIECE_SECONDS = 1.0  # after the spin's result, or after a hand in view at the result has left or taken a piece
MAX_LATE_PIECE_SECONDS = 5.0
_NO_ISSUE = PieceIssue(None)


class PieceHandler(Handler):
    command_types = (
        InterpretPieces,
        LocateSeats,
        SetPieceStatus,
        SetPieceLabel,
        SetPieceZone,
        UseBoxOnly,
        SetChipOwner,
        SetChipCount,
        AssumeSingleChips,
    )

    def __init__(self, data_directory: Path) -> None:
        self.cloth_handler = ClothSetupHandler(data_directory)
        self.host: Host[Any] | None = None
        self._host_setup: Setup | None = None  # identifies the game that `host` was selected for
        self.piece_registry = PieceRegistry()
        self.issue = _NO_ISSUE
        # its value is the deck that was active when the players chose to use no cards
        self._box_only_flag = GameFlag(data_directory / "box-only.toml")
        self._deadline: float | None = None
        self._max_deadline = 0.0  # motion can postpone a mismatch warning until this time
        self._is_after_result = False  # the last commit was a result
        self._was_spinning = False  # before the current input
        self._spin_end_time = -math.inf
        self._late_deadline = -math.inf  # a piece that arrives before this time was placed during the last spin
        self._has_hand_since_spin = False

    @property
    def warning_text(self) -> str:
        """The current warning. Leftover pieces and an incomplete move raise none until their delay has elapsed."""
        is_delayed = (self.issue.is_leftover or self.issue.is_reminder) and self._deadline is not None
        return "" if is_delayed else self.issue.warning_text

    @property
    def _layout(self) -> Layout:
        return self.host.layout if self.host else Layout(())

    @override
    def publish_state(self, fields: StateFields) -> None:
        position = fields["session"].position
        if position and self.host and position.setup is self._host_setup:
            fields["game"] = ActiveGame(position, self.host)
        fields["is_box_only"] = self._box_only_flag.get_value(fields["session"].game_id) == fields["settings"].deck
        fields["seat_request"] = None if fields["is_box_only"] else self.cloth_handler.seat_request
        fields["warning_text"] = self.warning_text
        fields["is_spin_blocked"] = self.issue.blocks_spin
        fields["is_roll_deferred"] = self.issue.defers_roll

    @override
    def get_faults(self, fields: StateFields) -> Mapping[str, str]:
        game = fields.get("game")
        return self.cloth_handler.get_faults(game.host, game.position) if game and not fields["is_box_only"] else {}

    @override
    def execute(self, command: Command, table_state: TableState) -> Decision:
        match command:
            case InterpretPieces(max_count) if max_count and (decision := self.interpret_pieces(table_state)):
                return [*decision, InterpretPieces(max_count - 1)]
            case UseBoxOnly():
                self._box_only_flag.set_value(table_state.session.game_id, table_state.settings.deck)
                return [Speak(BOX_ONLY_HINT)]
            case LocateSeats():
                self._box_only_flag.set_value(table_state.session.game_id, None)
                self.cloth_handler.reset_seats()
                self.select_host(table_state.session)
            case SetPieceStatus() | SetPieceLabel() | SetPieceZone():
                self.update_pieces(command, table_state.session)
            case SetChipOwner(piece_id, seat):
                self.piece_registry.set_chip_owner(piece_id, seat)
            case SetChipCount(piece_id, chip_count):
                self.piece_registry.set_chip_count(piece_id, chip_count)
            case AssumeSingleChips():
                self.piece_registry.assume_single_chips()
        return []

    @override
    def try_undo(self, command: Undo, table_state: TableState) -> Decision | None:
        if not self.cloth_handler.seat_locator.can_undo:
            return None
        self.cloth_handler.seat_locator.undo_last_seat()
        self.select_host(table_state.session)
        return []

    @override
    def tick(self, table_state: TableState) -> Decision | None:
        return [*self._announce_issue(table_state), *self.cloth_handler.announce_setup(table_state)] or None

    @override
    def finish_input(self, event: InputEvent, speech: Sequence[Speak], table_state: TableState) -> Decision | None:
        return None if table_state.is_waiting_for_disk or table_state.is_task_running else [Enqueue(InterpretPieces())]

    @override
    def handle_input(self, event: InputEvent, table_state: TableState) -> Decision | None:
        self._was_spinning = table_state.session.is_spinning
        if not isinstance(observation := event, Observation):
            return None
        session = table_state.session
        is_in_play = not table_state.is_task_running
        was_cloth_in_use = self.cloth_handler.is_cloth_in_use
        previous_cloth = self.cloth_handler.cloth
        is_locating_seat = (
            self.cloth_handler.seat_locator.pending_request and self.cloth_handler.seat_locator.pending_request.seat
        )
        decision = self.cloth_handler.process_observation(observation, is_in_play)
        if self.cloth_handler.cloth != previous_cloth:
            self.select_host(session)
        self.piece_registry.process_observation(observation, self._layout)
        if is_locating_seat or not is_in_play:
            self.piece_registry.invalidate_pieces()
        if any(isinstance(event, PieceRemoved) for event in observation.events):  # the hand is clearing the last bets
            self._has_hand_since_spin, self._late_deadline = False, -math.inf
        if self._has_hand_since_spin:
            self._late_deadline = min(
                table_state.now + LATE_PIECE_SECONDS, self._spin_end_time + MAX_LATE_PIECE_SECONDS
            )
            self._has_hand_since_spin = observation.activity == "hand"
        if table_state.now < self._late_deadline:
            decision += self._reject_late_pieces()
        # The cloth's markers may become visible after the game was chosen.
        is_before_first_event = session.position and not session.position.event
        if self.cloth_handler.is_cloth_in_use and not was_cloth_in_use and is_in_play and is_before_first_event:
            decision.append(OfferEnrolment())
        return decision

    def select_host(self, session: GameSession) -> None:
        """Select the host after a game has been opened, or after its cloth or seats have changed."""
        self.host = self.cloth_handler.create_host(session.position) if session.position else None
        self._host_setup = session.position.setup if session.position else None
        self.cloth_handler.update_required_seats(self.host, session.position)
        self.piece_registry.assign_zones(self._layout, should_reset=True)

    @override
    def on_commit(self, commit_result: CommitResult, table_state: TableState) -> Decision:
        session = table_state.session
        self._is_after_result = commit_result.is_new_step and not (
            commit_result.undone_positions or commit_result.open_kind
        )
        is_undo_only = bool(
            commit_result.undone_positions
            and session.position
            and session.position.depth < commit_result.undone_positions[-1].depth
        )
        self.piece_registry.is_last_move_manual = (
            commit_result.is_new_step and commit_result.is_manual and not (commit_result.open_kind or is_undo_only)
        )
        self.cloth_handler.on_commit(commit_result, session)
        self.cloth_handler.update_required_seats(self.host, session.position)
        if commit_result.open_kind:
            self.select_host(session)
            self.piece_registry.clear_game_state()
            return [SetDetectionTargets(self.host.sought if self.host else ())]
        if commit_result.undone_positions:
            self.piece_registry.invalidate_pieces(
                min(position.depth for position in commit_result.undone_positions) - 1
            )
        elif commit_result.is_manual and commit_result.is_new_step:
            self.piece_registry.invalidate_pieces()
        elif self._was_spinning and commit_result.is_new_step and not commit_result.is_spin_cancelled:
            self._spin_end_time = table_state.now
            self._late_deadline = table_state.now + LATE_PIECE_SECONDS
            self._has_hand_since_spin = table_state.observation.activity == "hand"
            return self._reject_late_pieces()
        return []

    def _reject_late_pieces(self) -> Decision:
        has_late_pieces = self.piece_registry.ignore_new_pieces()
        return [Speak(LATE_BET_MESSAGE, priority=SpeechPriority.RESULT)] if has_late_pieces else []

    def update_pieces(self, command: SetPieceStatus | SetPieceLabel | SetPieceZone, session: GameSession) -> None:
        if isinstance(command, SetPieceZone):
            self.piece_registry.set_zone(command.piece_id, command.zone)
            return
        if isinstance(command, SetPieceLabel):
            self.piece_registry.set_label(command.piece_id, command.label, command.chip_count)
            return
        depth = session.position.depth if session.position and command.status == "counted" else 0
        self.piece_registry.set_status(
            command.pieces, command.status, command.annotation, depth, command.is_part_of_move
        )
        self.piece_registry.is_synchronised |= command.is_synchronised

    def interpret_pieces(self, table_state: TableState) -> Decision:
        """Interpret the pieces once. Call again after executing each decision, until one is empty."""
        result: Decision | PieceIssue = []
        if (
            self.host
            and table_state.position
            and not (table_state.position.standing.over or table_state.is_box_only)
            and self.cloth_handler.can_read(self.host)
        ):
            self.host, result = interpret_table(self.host, self.piece_registry, table_state)
        if result and not isinstance(result, PieceIssue):
            return result
        previous_issue = self.issue
        self.issue = result if isinstance(result, PieceIssue) else _NO_ISSUE
        if self.issue.identity_key == previous_issue.identity_key:
            return []
        deadline = table_state.now + self._get_delay_seconds()
        is_warning_pending = self._deadline is not None and previous_issue.is_leftover and self.issue.is_leftover
        self._deadline = (
            None if not result else min(deadline, self._deadline or deadline) if is_warning_pending else deadline
        )
        self._max_deadline = (
            max(deadline, table_state.now + MAX_MISMATCH_DELAY_SECONDS) if self.issue.is_mismatch else deadline
        )
        return [CloseDialog("cardboard")]

    def _get_delay_seconds(self) -> float:
        if self._is_after_result and self.issue.is_leftover:
            return CLEAR_CHIPS_DELAY_SECONDS
        return REMINDER_DELAY_SECONDS if self.issue.is_reminder else WARNING_DELAY_SECONDS

    def _announce_issue(self, table_state: TableState) -> Decision:
        """Return the warning or prompt whose deadline has passed."""
        issue = self.issue
        now = table_state.now
        if self._deadline is None:
            if issue.dialog_factory and not (issue.is_mismatch or "cardboard" in table_state.dialogs.open_layers):
                self._deadline = now + REPROMPT_DELAY_SECONDS
            return []
        if table_state.observation.activity in ("hand", "moving"):
            self._deadline = max(self._deadline, min(now + WARNING_DELAY_SECONDS, self._max_deadline))
        if now < self._deadline:
            return []
        self._deadline = None
        if issue.dialog_factory:
            return [OpenDialog("cardboard", issue.dialog_factory, subjects=issue.piece_ids), Speak(chime="ask")]
        return [Speak(issue.warning_text, "ask")]
