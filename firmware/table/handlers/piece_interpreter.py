"""Pure functions that interpret the pieces on the table as a move, a warning or a prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from firmware.dialogs.fields import Dialog
from firmware.rules.chips import POKER_LABEL_PREFIX
from firmware.rules.errors import RuleError
from firmware.rules.events import Move
from firmware.rules.fields import Spin
from firmware.storage.decks import BUILT_IN_DECK_NAME
from firmware.table.chip_bets import TAKE_BACK_MESSAGE
from firmware.table.commands import (
    Decision,
    PlayMove,
    SetPieceStatus,
)
from firmware.table.handlers.card_comparison import compare_cards
from firmware.table.handlers.chip_questions import (
    UNIDENTIFIED_CHIPS_MESSAGE,
    PlacedChip,
    SetChipOwner,
    identify_chips,
)
from firmware.table.handlers.piece_prompts import convert_answer, prompt_for_answer, prompt_for_label, prompt_for_zone
from firmware.table.handlers.piece_registry import PieceRegistry
from firmware.table.hosting import (
    AcceptPieces,
    AmbiguousReading,
    Host,
    IgnorePieces,
    IncompleteMove,
    Piece,
    PlacementWarning,
    StateMismatch,
    TableView,
)
from firmware.table.state import TableState
from firmware.table.transactions.planner import plan_command
from messages import Message, get_user_message, join_texts
from vision.events import TrackedPiece


@dataclass(frozen=True)
class PieceIssue:
    """An issue with the pieces that the players must fix or clarify."""

    identity_key: object  # compared to detect that the issue has changed
    warning_text: str = ""
    dialog_factory: Callable[[], Dialog[Decision]] | None = None
    is_mismatch: bool = False  # play can continue without an answer
    is_leftover: bool = False
    blocks_spin: bool = False
    defers_roll: bool = False
    piece_ids: tuple[int, ...] = ()  # the pieces that the prompt refers to, if it concerns their placement
    is_reminder: bool = False  # the players may only be slow, so it has a long delay


def interpret_table(
    host: Host[Any], piece_registry: PieceRegistry, table_state: TableState
) -> tuple[Host[Any], Decision | PieceIssue]:
    """Return the updated host and the next decision or issue. The decision is empty if the pieces need no action."""
    game_state = table_state.require_position().state
    layout = host.layout
    pieces = piece_registry.get_pieces(layout, table_state.values_by_label, table_state.chip_values_by_label)
    unclassified_pieces = piece_registry.get_unclassified_pieces(layout)
    # a die among the pieces can be detected as an unknown chip
    if host.surface.has_dice_among_pieces and "dice" in host.sought:
        unclassified_pieces = [
            (tracked_piece, piece_status)
            for tracked_piece, piece_status in unclassified_pieces
            if tracked_piece.kind == "card" or _is_poker_chip(tracked_piece)
        ]
    ambiguous_zones = piece_registry.get_ambiguous_zones()
    for piece in pieces:
        if piece.id in ambiguous_zones and (
            card_name := host.card_word(piece.card_values) if piece.card_values else piece.label
        ):
            dialog_factory = partial(prompt_for_zone, piece, card_name, ambiguous_zones[piece.id], host)
            return host, PieceIssue((piece.id, ambiguous_zones[piece.id]), dialog_factory=dialog_factory)
    pieces = tuple(replace(piece, zone=host.zone_of(game_state, piece)) for piece in pieces)
    if chip_result := _check_poker_chips(host, pieces, table_state):
        return host, chip_result
    # A card that was already present when its move was entered manually needs no label.
    pieces_to_label = [
        tracked_piece
        for tracked_piece, piece_status in unclassified_pieces
        if piece_status == "new" or tracked_piece.kind == "chip"
    ]
    unlabelled_zones = [
        host.layout.find_zone_at(tracked_piece.centre)
        for tracked_piece, _ in unclassified_pieces
        if tracked_piece not in pieces_to_label
    ]
    has_unclassified = any(tracked_piece.label for tracked_piece in pieces_to_label)
    table_view = TableView(
        pieces,
        table_state.session.is_spinning,
        has_unclassified,
        partial(_get_rejection_reason, table_state),
        piece_registry.is_last_move_manual,
    )
    expected_cards = host.expects(game_state) if table_state.observation.is_calibrated else {}
    restored_pieces, missing_pieces, mismatch = compare_cards(
        host, expected_cards, table_view, unlabelled_zones, piece_registry.is_synchronised
    )
    if restored_pieces:  # a card that replaces a missing one is not a move
        return host, [SetPieceStatus(restored_pieces, "counted")]
    host, reading = host.observe(game_state, table_view)
    reading, incomplete_move = (None, reading) if isinstance(reading, IncompleteMove) else (reading, None)
    if (
        isinstance(reading, AcceptPieces)
        and reading.move
        and (rejection_reason := _get_rejection_reason(table_state, reading.move, reading.replaces_last_move))
    ):
        reading = PlacementWarning(join_texts([rejection_reason, TAKE_BACK_MESSAGE]))
    match reading:
        case AcceptPieces() | IgnorePieces():
            return host, convert_answer(reading)
        case AmbiguousReading(prompt_text, answers, is_explained):
            ambiguous_piece_ids = tuple(piece.id for answer in answers.values() for piece in answer.action.pieces)
            return host, PieceIssue(
                (prompt_text, *answers),
                prompt_text,
                blocks_spin=True,
                dialog_factory=partial(prompt_for_answer, prompt_text, answers, is_explained),
                piece_ids=ambiguous_piece_ids,
            )
    if tracked_piece := next(iter(pieces_to_label), None):
        is_possible_bet = _is_poker_chip(tracked_piece) or (bool(tracked_piece.label) and not tracked_piece.is_unknown)
        blocks_spin = is_possible_bet and table_state.require_position().find_ask_by_field_type(Spin) is not None
        return host, PieceIssue(
            tracked_piece.id,
            Message("table.pieces.unidentified_bet", "First tell me what was just laid.") if blocks_spin else "",
            blocks_spin=blocks_spin,
            defers_roll=_is_poker_chip(tracked_piece),
            dialog_factory=partial(
                prompt_for_label,
                tracked_piece,
                host,
                table_state.values_by_label,
                table_state.chip_values_by_label,
                table_state.settings.deck != BUILT_IN_DECK_NAME,
            ),
            piece_ids=(tracked_piece.id,),
        )
    if reading is None and (
        removed_pieces := [piece for piece in pieces if piece.is_removed and piece not in missing_pieces]
    ):
        return host, [SetPieceStatus(removed_pieces, "old")]
    match reading or mismatch or incomplete_move:
        case IncompleteMove(text):
            return host, PieceIssue(text, text, is_mismatch=True, is_reminder=True)
        case PlacementWarning(text):
            return host, PieceIssue(text, text, is_mismatch=reading is None)
        case StateMismatch(text, answer_options, is_leftover, blocks_spin):
            return host, PieceIssue(
                text,
                text,
                partial(prompt_for_answer, text, answer_options, is_explained=True),
                True,
                is_leftover,
                blocks_spin,
            )
    return host, []


def _is_poker_chip(tracked_piece: TrackedPiece) -> bool:
    return tracked_piece.kind == "chip" and (
        tracked_piece.is_unknown or tracked_piece.label.startswith(POKER_LABEL_PREFIX)
    )


def _check_poker_chips(host: Host[Any], pieces: Sequence[Piece], table_state: TableState) -> Decision | PieceIssue:
    """Return the question about the poker chips whose value, owner or count is unknown. One candidate needs none."""
    chips = []
    for piece in () if table_state.session.is_spinning else pieces:
        placement = piece.chip_values and host.locate_chip(table_state.require_position().state, piece)
        if placement and not piece.is_removed:
            human_seats = [seat for seat in placement.seats if not table_state.roster.is_bot(seat)]
            chips.append(PlacedChip(piece, placement._replace(seats=human_seats or placement.seats)))
    if owner_commands := [
        SetChipOwner(chip.piece.id, chip.placement.seats[0])
        for chip in chips
        if chip.needs_owner and not chip.placement.seats[1:]
    ]:
        return [*owner_commands]
    if not (chips := [chip for chip in chips if not chip.is_identified]):
        return []
    return PieceIssue(
        tuple((chip.piece.id, chip.value, chip.placement) for chip in chips),
        UNIDENTIFIED_CHIPS_MESSAGE,
        partial(identify_chips, chips),
        blocks_spin=True,
        defers_roll=True,
        piece_ids=tuple(chip.piece.id for chip in chips),
    )


def _get_rejection_reason(table_state: TableState, move: Move, replaces_last_move: bool = False) -> str:
    try:
        plan_command(PlayMove(move, replaces_last_move=replaces_last_move), table_state.session)
    except RuleError as error:
        return get_user_message(error)
    return ""
