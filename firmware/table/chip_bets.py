"""Interprets round chips as bets, for any layout of spots.

Chips only indicate bets: the game state holds the balances.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from firmware.rules.betting import Bet, BettingState
from firmware.rules.chips import ChipId
from firmware.rules.events import Move
from firmware.rules.seats import Seat
from firmware.table.hosting import (
    AcceptPieces,
    AmbiguousReading,
    Answer,
    IgnorePieces,
    Piece,
    PieceReading,
    PlacementWarning,
    ReplayPieces,
    StateMismatch,
    TableView,
    select_most_urgent,
)
from messages import Message, capitalise_text, join_texts

LATE_BET_MESSAGE = Message("table.chips.too_late", "Too late! The bets stay as they were.")
TAKE_BACK_MESSAGE = Message("table.pieces.take_back", "Take it back.")
LEAVE_PIECE_LABEL = Message("table.pieces.leave", "Leave it")
CandidateSpots = tuple[str | None, ...]  # two if the piece is too near a boundary; None is outside all spots


@dataclass(frozen=True)
class BetAnnotation:
    """The annotation of a piece that represents a bet, or formerly did."""

    seat: Seat | None
    spot: str | None
    is_dismissed: bool = False  # not a bet, and the players have dismissed the warning


@dataclass(frozen=True)
class BetChip:
    """A piece that can represent a bet."""

    piece: Piece
    seat: Seat
    value: int
    spots: CandidateSpots

    @property
    def counted_spot(self) -> str | None:
        return self.piece.annotation.spot if self.piece.status == "counted" and self.piece.annotation else None

    def accept_on_spot(self, spot: str | None, *other_pieces: Piece, move: Move = ()) -> AcceptPieces:
        return AcceptPieces(move, (self.piece, *other_pieces), BetAnnotation(self.seat, spot))


def parse_round_chip(piece: Piece) -> tuple[Seat, int] | None:
    """Return the owner and total value of `piece`, or None if it is not a round chip with an owner."""
    if piece.chip_values:
        value, seat = piece.chip_values
        return (seat, value * piece.chip_count) if seat and value else None
    chip = ChipId.parse(piece.label) if piece.card_values is None else None
    return (chip.seat, chip.value * piece.chip_count) if chip else None


def read_bets(
    betting_state: BettingState, bet_chips: Sequence[BetChip], table_view: TableView, format_spot: Callable[[str], str]
) -> PieceReading:
    """Return the next reading.

    A chip added to a spot raises that stake, a removed one lowers it, and any other is a mismatch.
    """
    unmatched_stakes = Counter(betting_state.stakes)  # the part of each stake that no chip represents
    for bet_chip in bet_chips:
        if bet_chip.counted_spot:
            unmatched_stakes[bet_chip.seat, bet_chip.counted_spot] -= bet_chip.value
    if sync_reading := _synchronise_chips(betting_state, bet_chips, unmatched_stakes):
        return sync_reading
    if table_view.is_spinning:
        late_pieces = tuple(
            other_chip.piece
            for other_chip in bet_chips
            if (other_chip.piece.status == "new" and any(other_chip.spots)) or other_chip.piece.is_removed
        )
        return IgnorePieces(late_pieces, LATE_BET_MESSAGE) if late_pieces else None
    changed_chips = [
        other_chip
        for other_chip in reversed(bet_chips)
        if other_chip.piece.status != "old" and not _is_on_counted_spot(other_chip)
    ]
    readings = [
        _read_chip_change(betting_state, bet_chip, unmatched_stakes, table_view, format_spot)
        for bet_chip in changed_chips
    ]
    # A new chip is rejected last, because the removal of another may bring its stake within the limit.
    readings.sort(key=lambda reading: isinstance(reading, IgnorePieces))
    return select_most_urgent(*readings) or _find_mismatch(betting_state, bet_chips, table_view, format_spot)


def _get_annotated_spot(piece: Piece) -> str:
    return (piece.annotation and piece.annotation.spot) or ""


def _is_on_counted_spot(bet_chip: BetChip) -> bool:
    return (
        bet_chip.piece.status == "counted" and not bet_chip.piece.is_removed and bet_chip.counted_spot in bet_chip.spots
    )


def _synchronise_chips(
    betting_state: BettingState, bet_chips: Sequence[BetChip], unmatched_stakes: Counter[tuple[Seat, str]]
) -> PieceReading:
    """Match `bet_chips` to stakes that were changed by a result, an undo, a restart or a manual bet."""
    for bet_chip in (*(other_chip for other_chip in bet_chips if other_chip.piece.is_removed), *reversed(bet_chips)):
        if bet_chip.counted_spot and unmatched_stakes[bet_chip.seat, bet_chip.counted_spot] < 0:
            return IgnorePieces((bet_chip.piece,), annotation=BetAnnotation(bet_chip.seat, None))
    for bet_chip in bet_chips:
        piece = bet_chip.piece
        if (
            piece.status == "old"
            and piece.is_removed
            and unmatched_stakes[bet_chip.seat, _get_annotated_spot(piece)] < bet_chip.value
        ):
            return IgnorePieces((piece,))
        for spot in bet_chip.spots if piece.status != "counted" and not piece.is_removed else ():
            duplicates = (
                other_chip.piece
                for other_chip in bet_chips
                if (other_chip.seat, other_chip.value) == (bet_chip.seat, bet_chip.value)
            )
            if removed_piece := next(
                (
                    duplicate
                    for duplicate in duplicates
                    if duplicate.is_removed and _get_annotated_spot(duplicate) == spot
                ),
                None,
            ):
                return bet_chip.accept_on_spot(spot, removed_piece)
            if spot and bet_chip.value <= unmatched_stakes[bet_chip.seat, spot]:
                return bet_chip.accept_on_spot(spot)
    return None


def _read_chip_change(
    betting_state: BettingState,
    bet_chip: BetChip,
    unmatched_stakes: Counter[tuple[Seat, str]],
    table_view: TableView,
    format_spot: Callable[[str], str],
) -> PieceReading:
    seat = bet_chip.seat
    piece = bet_chip.piece

    def move_to_spot(spot: str | None) -> AcceptPieces | IgnorePieces:
        stake_deltas = (
            (bet_chip.counted_spot, -bet_chip.value),
            (spot, bet_chip.value - unmatched_stakes[seat, spot or ""]),
        )
        move = tuple(
            Bet(seat, changed_spot, betting_state.get_stake(seat, changed_spot) + delta)
            for changed_spot, delta in stake_deltas
            if changed_spot
        )
        return (
            bet_chip.accept_on_spot(spot, move=move)
            if spot or move
            else IgnorePieces((piece,), annotation=BetAnnotation(seat, None))
        )

    if len(bet_chip.spots) > 1 and not piece.is_removed:
        answers = {
            spot or "none": Answer(
                capitalise_text(format_spot(spot)) if spot else Message("table.chips.no_bet", "No bet"),
                move_to_spot(spot),
            )
            for spot in bet_chip.spots
        }
        return AmbiguousReading(
            Message(
                "table.chips.near_line",
                "{seat}'s {value} is near a line. Move it, or choose the bet.",
                seat=seat,
                value=bet_chip.value,
            ),
            answers,
        )
    reading = move_to_spot(None if piece.is_removed else bet_chip.spots[0])
    if not (isinstance(reading, AcceptPieces) and (rejection_reason := table_view.get_rejection_reason(reading.move))):
        return reading
    if piece.status == "new":  # it must not become a bet automatically when the rules later allow it
        return IgnorePieces((piece,), annotation=BetAnnotation(seat, bet_chip.spots[0]))
    remedy = (
        Message("table.chips.put_back", "Put it back.")
        if piece.is_removed
        else Message("table.chips.move_back", "Move it back.")
    )
    return PlacementWarning(join_texts([rejection_reason, remedy]))


def _find_mismatch(
    betting_state: BettingState, bet_chips: Sequence[BetChip], table_view: TableView, format_spot: Callable[[str], str]
) -> PieceReading:
    if missing_chip := next((bet_chip for bet_chip in bet_chips if bet_chip.piece.is_removed), None):
        text = Message(
            "table.chips.missing",
            "Put {seat}'s {value} back on {spot}, or press OK to keep the bet without it.",
            seat=missing_chip.seat,
            value=missing_chip.value,
            spot=format_spot(_get_annotated_spot(missing_chip.piece)),
        )
        return StateMismatch(
            text, {"keep": Answer(Message("table.chips.keep_bet", "Keep the bet"), IgnorePieces((missing_chip.piece,)))}
        )
    idle_chips = [bet_chip for bet_chip in reversed(bet_chips) if bet_chip.spots[0] and is_idle(bet_chip.piece)]
    for bet_chip in idle_chips:
        spot = str(bet_chip.spots[0])
        # it was placed there, and the rules rejected the bet
        if bet_chip.piece.annotation == BetAnnotation(bet_chip.seat, spot):
            bet = Bet(bet_chip.seat, spot, betting_state.get_stake(bet_chip.seat, spot) + bet_chip.value)
            if rejection_reason := table_view.get_rejection_reason((bet,)):
                return PlacementWarning(join_texts([rejection_reason, TAKE_BACK_MESSAGE]))
    if not idle_chips:
        return None
    chip_description = Message(
        "table.chips.description",
        "{seat}'s {value} on {spot}",
        seat=idle_chips[0].seat,
        value=idle_chips[0].value,
        spot=format_spot(str(idle_chips[0].spots[0])),
    )
    return make_leftover_mismatch([bet_chip.piece for bet_chip in idle_chips], chip_description)


def is_idle(piece: Piece) -> bool:
    """Return whether `piece` is visible, represents no bet, and has not been dismissed by the players."""
    is_dismissed = isinstance(piece.annotation, BetAnnotation) and piece.annotation.is_dismissed
    return piece.status == "old" and not (piece.is_removed or piece.is_occluded or is_dismissed)


def make_leftover_mismatch(pieces: Sequence[Piece], first_description: str) -> StateMismatch:
    """Return the mismatch for `pieces` that are on the betting field but are not bets.

    `first_description` names the first.
    """
    if len(pieces) == 1:
        text = Message(
            "table.chips.leftover_one",
            "{chip} is not a bet. Take it back, or press OK to bet it.",
            chip=first_description,
        )
        bet_label = Message("table.chips.bet_one", "Bet it")
        leave_label = LEAVE_PIECE_LABEL
    else:
        text = Message(
            "table.chips.leftover_several",
            "{chip_count} chips on the field are not bets. Take them back, or press OK to bet them.",
            chip_count=len(pieces),
        )
        bet_label = Message("table.chips.bet_several", "Bet them")
        leave_label = Message("table.chips.leave_several", "Leave them")
    dismiss_answer = IgnorePieces(tuple(pieces), annotation=BetAnnotation(None, None, is_dismissed=True))
    return StateMismatch(
        text,
        {"bet": Answer(bet_label, ReplayPieces(tuple(pieces))), "leave": Answer(leave_label, dismiss_answer)},
        is_leftover=True,
    )
