"""Interprets the cards in the row, aside and slot zones as events of Croupier And His Players."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from firmware.layouts.floor import CARD_WIDTH_MM, FAN_STEP_MM
from firmware.layouts.surface import Surface
from firmware.rules.seats import Seat, leftwards
from firmware.table.hosting import (
    AcceptPieces,
    AmbiguousReading,
    Answer,
    IgnorePieces,
    IncompleteMove,
    Piece,
    PieceReading,
    PlacementWarning,
    TableView,
)
from messages import Message, format_list

from .rules.events import DrawZero, PlayCard, RevealCard, SetAside
from .rules.match import MatchState
from .rules.rows import DECK, NUMBER_CARDS, PLAYER_CARD, ZERO_CARD, RowCard, format_card_title

# A played card is annotated with the seat of its row. These are the other annotation values.
_IGNORED_ANNOTATION = "overlooked"
_REVEALED_ANNOTATION = "shown"
_STALE_ANNOTATION = "of a finished game"


@dataclass(frozen=True)
class LocatedCard:
    piece: Piece
    card: str
    zone_name: str  # "row", "aside" or "slot"
    seat: Seat

    @property
    def is_new(self) -> bool:
        return self.piece.status == "new"

    def is_duplicate_of(self, later_card: "LocatedCard") -> bool:
        """Return whether `later_card` is a second detection of this card, as when it is pulled from under others.

        The game uses one deck, so two such detections are one physical card.
        """
        if (self.piece.label, self.seat) != (later_card.piece.label, later_card.seat):
            return False
        distance_mm = math.dist(self.piece.centre, later_card.piece.centre)
        return (
            distance_mm < FAN_STEP_MM / 2
            if self.card == PLAYER_CARD
            else self.zone_name != later_card.zone_name or distance_mm < CARD_WIDTH_MM
        )


@dataclass(frozen=True)
class ReaderState:
    rejected_labels: frozenset[str] = frozenset()  # labels of cards played before the finished game was cleared
    seats_by_label: Mapping[str, Seat] = field(default_factory=dict)  # the seat that played each player card


def interpret_pieces(
    reader_state: ReaderState, state: MatchState, view: TableView, surface: Surface
) -> tuple[ReaderState, PieceReading]:
    if view.has_unclassified:  # the pending piece may be the Bank's card, which makes any later card the next player's
        return reader_state, None
    cards = [piece for piece in view.pieces if piece.card_values and piece.card_values.roulette != "bank"]
    located_cards = [
        LocatedCard(piece, piece.card_values.roulette or "", piece.zone.name, piece.zone.seat)
        for piece in cards
        if piece.card_values and piece.zone and piece.zone.seat and not piece.is_removed
    ]
    # A revealed card that has been processed may move directly from the slot to a row.
    if consumed_pieces := [
        piece for piece in cards if piece.status == "counted" and piece.annotation == _REVEALED_ANNOTATION
    ]:
        return reader_state, IgnorePieces(tuple(consumed_pieces))
    row_cards = [located_card for located_card in located_cards if located_card.zone_name != "slot"]
    row_cards = [
        located_card
        for index, located_card in enumerate(row_cards)
        if not any(map(located_card.is_duplicate_of, row_cards[index + 1 :]))
    ]
    slot_cards = [
        located_card for located_card in located_cards if located_card.zone_name == "slot" and located_card.is_new
    ]
    if state.is_finished:
        reader_state, cleanup_reading = _read_cleanup(reader_state, cards, row_cards)
        return (reader_state, cleanup_reading) if cleanup_reading else _read_played_card(reader_state, state, row_cards)
    reader_state = replace(reader_state, rejected_labels=frozenset())
    missing_counts, unmatched_cards = _diff_rows(state, row_cards)
    pending_seats = state.zero_phase.pending_seats if state.zero_phase else ()
    for located_card in row_cards:
        is_being_set_aside = located_card.zone_name == "aside" and located_card.seat in pending_seats
        if (
            located_card.piece.annotation != located_card.seat
            and located_card not in unmatched_cards
            and not is_being_set_aside
        ):
            # The card was put back, or was present before detection started.
            return reader_state, AcceptPieces((), (located_card.piece,), annotation=located_card.seat)
    if discarded_pieces := [
        located_card.piece for located_card in unmatched_cards if _is_discarded(state, located_card)
    ]:
        return reader_state, IgnorePieces(tuple(discarded_pieces))
    aside_readings = [_read_aside_cards(reader_state, state, seat, row_cards) for seat in pending_seats]
    reader_state, play_reading = _read_played_card(reader_state, state, unmatched_cards)
    readings = [*aside_readings, play_reading or _read_slot_cards(state, slot_cards, surface)]
    actionable_reading = next(
        (reading for reading in readings if isinstance(reading, AcceptPieces | IgnorePieces)), None
    )
    readings += [_check_missing_cards(missing_counts, cards), _check_incomplete_aside(state, pending_seats, row_cards)]
    return reader_state, actionable_reading or next(filter(None, readings), None)


def _read_cleanup(
    reader_state: ReaderState, cards: Sequence[Piece], row_cards: Sequence[LocatedCard]
) -> tuple[ReaderState, PieceReading]:
    """Ignore the cards of a finished game while they are cleared: they may appear in any zone, and are not moves."""
    pieces = [located_card.piece for located_card in row_cards]
    if any(
        piece.annotation == _STALE_ANNOTATION or piece.status == "counted" or (piece.status == "old" and pieces[1:])
        for piece in pieces
    ):
        premature_labels = {
            piece.label for piece in pieces if piece.status == "new" and piece.annotation != _STALE_ANNOTATION
        }
        # a repeated placement is deliberate, so query the leftover cards, which may be false detections
        if premature_labels & reader_state.rejected_labels:
            return reader_state, None
        reader_state = replace(reader_state, rejected_labels=reader_state.rejected_labels | premature_labels)
        if unannotated_pieces := tuple(
            piece for piece in cards if piece.status != "old" or (piece in pieces and not piece.annotation)
        ):
            remark = (
                Message(
                    "croupier_and_his_players.reading.gather_first",
                    "Gather up all the cards first, and then lay that one again.",
                )
                if premature_labels
                else ""
            )
            return reader_state, IgnorePieces(unannotated_pieces, remark, _STALE_ANNOTATION)
    return reader_state, None


def _read_played_card(
    reader_state: ReaderState, state: MatchState, unmatched_cards: Sequence[LocatedCard]
) -> tuple[ReaderState, PieceReading]:
    def get_sort_key(located_card: LocatedCard) -> tuple[int, bool, bool]:
        """Sort by arrival, and sort simultaneous arrivals in the order that the rules allow.

        An illegal card stays first, so it blocks all later cards until it is removed.
        """
        is_number = located_card.card in NUMBER_CARDS
        return located_card.piece.arrival_order, is_number and located_card.seat != state.bank, not is_number

    if (
        played_card := min(
            (located_card for located_card in unmatched_cards if located_card.is_new), key=get_sort_key, default=None
        )
    ) is None:
        return reader_state, None
    if played_card.card not in DECK and played_card.card != ZERO_CARD:
        return reader_state, PlacementWarning(
            Message(
                "croupier_and_his_players.reading.foreign_card",
                "That card is not in this game. Put it away, and lay another.",
            )
        )
    if played_card.zone_name == "aside":
        return reader_state, PlacementWarning(
            Message(
                "croupier_and_his_players.reading.aside_zone",
                "That place is for {seat}'s own cards, after the zero. Take the card back.",
                seat=played_card.seat,
            )
        )
    if stray_card := next(
        (located_card for located_card in unmatched_cards if located_card.piece.status == "old"), None
    ):
        question = Message(
            "croupier_and_his_players.reading.stray_card",
            "First take the {card} off the table. It is in no row.",
            card=format_card_title(stray_card.card),
        )
        return reader_state, AmbiguousReading(
            question,
            {
                "leave": Answer(
                    Message("croupier_and_his_players.reading.leave", "Leave it there"),
                    AcceptPieces((), (stray_card.piece,), annotation=_IGNORED_ANNOTATION),
                )
            },
        )
    reader_state = replace(
        reader_state, seats_by_label={**reader_state.seats_by_label, played_card.piece.label: state.bank}
    )
    return reader_state, AcceptPieces(
        (PlayCard(state.bank, played_card.card, played_card.seat),), (played_card.piece,), annotation=played_card.seat
    )


def _select_aside_cards(row_cards: Sequence[LocatedCard], seat: Seat) -> list[LocatedCard]:
    return [card for card in row_cards if (card.zone_name, card.seat) == ("aside", seat)]


def _check_incomplete_aside(
    state: MatchState, pending_seats: Sequence[Seat], row_cards: Sequence[LocatedCard]
) -> IncompleteMove | None:
    for seat in pending_seats:
        if card_count := len(_select_aside_cards(row_cards, seat)):
            return IncompleteMove(
                Message(
                    "croupier_and_his_players.reading.too_few_aside",
                    "{seat} sets aside {required_count}, and I see only {card_count}. Leave a corner of each in view.",
                    seat=seat,
                    required_count=state.get_required_aside_count(seat),
                    card_count=card_count,
                )
            )
    return None


def _read_aside_cards(
    reader_state: ReaderState, state: MatchState, seat: Seat, row_cards: Sequence[LocatedCard]
) -> PieceReading:
    aside_cards = _select_aside_cards(row_cards, seat)
    required_count = state.get_required_aside_count(seat)
    if len(aside_cards) != required_count:
        return (
            PlacementWarning(
                Message(
                    "croupier_and_his_players.reading.too_many_aside",
                    "{seat} sets aside only {required_count}. Put the rest back.",
                    seat=seat,
                    required_count=required_count,
                )
            )
            if len(aside_cards) > required_count
            else None
        )
    pieces = tuple(located_card.piece for located_card in aside_cards)
    candidate_sets = _list_candidate_sets(reader_state, state.rows[seat], aside_cards)
    readings = [AcceptPieces((SetAside(seat, cards),), pieces, annotation=seat) for cards in candidate_sets]
    answers = {
        str(index): Answer(
            format_list(row_card.format_description() for row_card in cards if row_card.played_by)
            or Message("croupier_and_his_players.reading.keep", "Keep them"),
            reading,
        )
        for index, (cards, reading) in enumerate(zip(candidate_sets, readings, strict=True))
    }
    if len(candidate_sets) > 1:
        return AmbiguousReading(
            Message(
                "croupier_and_his_players.reading.ask_player_card", "Whose player card did {seat} set aside?", seat=seat
            ),
            answers,
        )
    if all(piece.status == "old" for piece in pieces):
        return AmbiguousReading(
            Message(
                "croupier_and_his_players.reading.confirm_aside",
                "Change the cards that {seat} set aside, or press OK to keep them.",
                seat=seat,
            ),
            answers,
            is_explained=True,
        )
    return readings[0]


def _list_candidate_sets(
    reader_state: ReaderState, row: Sequence[RowCard], aside_cards: Sequence[LocatedCard]
) -> list[tuple[RowCard, ...]]:
    """Return each subset of `row` that `aside_cards` could represent. Only player cards are ambiguous."""
    unique_cards = tuple(RowCard(located_card.card) for located_card in aside_cards if located_card.card != PLAYER_CARD)
    player_cards = [
        RowCard(PLAYER_CARD, reader_state.seats_by_label.get(located_card.piece.label))
        for located_card in aside_cards
        if located_card.card == PLAYER_CARD
    ]
    row_player_cards = sorted((row_card for row_card in row if row_card.played_by), key=RowCard.format_token)
    if not Counter(player_cards) - Counter(row_player_cards):
        return [(*unique_cards, *player_cards)]
    return [
        (*unique_cards, *combination)
        for combination in dict.fromkeys(combinations(row_player_cards, len(player_cards)))
    ] or [(*unique_cards, *player_cards)]


def _diff_rows(
    state: MatchState, row_cards: Sequence[LocatedCard]
) -> tuple[Counter[tuple[Seat, str]], list[LocatedCard]]:
    """Return the counts of row cards that are not detected, and the detected cards that match no row."""
    missing_counts = Counter((seat, row_card.card) for seat, row in state.rows.items() for row_card in row)
    unmatched_cards = []
    for located_card in sorted(
        row_cards,
        key=lambda located_card: (
            located_card.is_new,
            located_card.zone_name != "row",
            located_card.piece.status != "counted",
        ),
    ):
        if missing_counts[located_card.seat, located_card.card]:
            missing_counts[located_card.seat, located_card.card] -= 1
        else:
            unmatched_cards.append(located_card)
    return +missing_counts, unmatched_cards


def _is_discarded(state: MatchState, located_card: LocatedCard) -> bool:
    """Return whether `located_card` was accepted, and has since gone to the pile or left with its player."""
    annotation = located_card.piece.annotation
    is_still_in_row = annotation in state.rows and any(
        row_card.card == located_card.card for row_card in state.rows[annotation]
    )
    return (
        located_card.piece.status == "counted"
        and annotation != _IGNORED_ANNOTATION
        and (annotation == located_card.seat or not is_still_in_row)
    )


def _read_slot_cards(state: MatchState, slot_cards: Sequence[LocatedCard], surface: Surface) -> PieceReading:
    if not slot_cards:
        return None
    revealed_card = min(slot_cards, key=lambda located_card: located_card.card != ZERO_CARD)
    if revealed_card.card != ZERO_CARD:
        if state.zero_phase and revealed_card.card in DECK:
            return AcceptPieces(
                (RevealCard(revealed_card.card),), (revealed_card.piece,), annotation=_REVEALED_ANNOTATION
            )
        return PlacementWarning(
            surface.select(
                mat=Message(
                    "croupier_and_his_players.reading.slot_misuse",
                    "The slot is only for the zero and the card after it. Take that card back.",
                ),
                cloth=Message(
                    "croupier_and_his_players.reading.middle_misuse",
                    "The middle is only for after the zero. Move that card to a row, or take it back.",
                ),
            )
        )
    if state.zero_phase:
        return IgnorePieces((revealed_card.piece,))
    on_time_reading = AcceptPieces((DrawZero(),), (revealed_card.piece,), annotation=_REVEALED_ANNOTATION)
    drawer = state.drawer
    if not (drawer and state.can_call_zero) or revealed_card.seat == drawer or sum(map(len, state.rows.values())) < 2:
        return on_time_reading
    if revealed_card.seat != leftwards(state.seats, drawer)[-2]:
        return on_time_reading
    late_reading = AcceptPieces(
        (DrawZero(),), (revealed_card.piece,), annotation=_REVEALED_ANNOTATION, replaces_last_move=True
    )
    return AmbiguousReading(
        Message("croupier_and_his_players.reading.ask_drawer", "Who drew the zero?"),
        {
            "late": Answer(
                Message(
                    "croupier_and_his_players.reading.late_zero",
                    "{seat}, so {drawer} takes a card back",
                    seat=revealed_card.seat,
                    drawer=drawer,
                ),
                late_reading,
            ),
            "on-time": Answer(drawer, on_time_reading),
        },
    )


def _check_missing_cards(missing_counts: Counter[tuple[Seat, str]], cards: Sequence[Piece]) -> PieceReading:
    """Warn about a missing card only if it was detected in its row earlier, because moves can also be entered by
    button.
    """
    for piece in cards:
        card = piece.card_values and piece.card_values.roulette
        if card and piece.status == "counted" and missing_counts[piece.annotation, card]:
            return PlacementWarning(
                Message(
                    "croupier_and_his_players.reading.missing_card",
                    "A card stays where it was laid. Put the {card} back in {seat}'s row.",
                    card=format_card_title(card),
                    seat=piece.annotation,
                )
            )
    return None
