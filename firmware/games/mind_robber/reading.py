"""Interprets the cards in the slots as steals. Each robber shows the stolen card in their own slot."""

from collections.abc import Mapping, Sequence

from firmware.layouts.surface import Surface
from firmware.rules.events import Event
from firmware.rules.seats import Seat
from firmware.table.hosting import (
    DISCARDED_ANNOTATION,
    AcceptPieces,
    AmbiguousReading,
    Answer,
    IgnorePieces,
    IncompleteMove,
    Piece,
    PieceReading,
    PlacementWarning,
    TableView,
    make_yes_no_answers,
)
from messages import Message, format_list

from .rules.game import ExtraSteal, MindRobberState, Pass, Steal
from .rules.house import HouseAction


def interpret_pieces(state: MindRobberState, view: TableView, surface: Surface) -> PieceReading:
    """Return the reading for the cards in the slots."""
    pieces_by_seat = _group_pieces_by_slot(view, "new", "old")
    if view.is_last_move_manual and (
        consumed_pieces := [piece for pieces in pieces_by_seat.values() for piece in pieces if piece.status == "old"]
    ):
        # otherwise OK would replay the same cards
        return AcceptPieces((), tuple(consumed_pieces), DISCARDED_ANNOTATION)
    new_pieces_by_seat = {
        seat: new_pieces
        for seat, pieces in pieces_by_seat.items()
        if (new_pieces := [piece for piece in pieces if piece.status == "new"])
    }
    required_seats = get_required_seats(state)
    if (
        state.extra_seat
        and not state.solo_state
        and (
            other_pieces := [
                piece
                for other_seat in new_pieces_by_seat
                if other_seat != state.extra_seat
                for piece in new_pieces_by_seat[other_seat]
            ]
        )
    ):
        answers = make_yes_no_answers(AcceptPieces((Pass(state.extra_seat),), ()), IgnorePieces(tuple(other_pieces)))
        return AmbiguousReading(
            Message(
                "mind_robber.reading.ask_pass", "{seat} has an extra steal. Does {seat} pass?", seat=state.extra_seat
            ),
            answers,
        )
    for seat, pieces in new_pieces_by_seat.items():
        if warning := _get_slot_warning(state, seat, pieces, surface):
            return PlacementWarning(warning)
    if pending_seats := [seat for seat in required_seats if seat not in pieces_by_seat]:
        text = Message(
            "mind_robber.reading.incomplete", "I see no card from {seats} yet.", seats=format_list(pending_seats)
        )
        return IncompleteMove(text) if new_pieces_by_seat else None
    if not required_seats:
        return None
    cards = {seat: new_pieces_by_seat.get(seat, pieces_by_seat[seat])[-1] for seat in required_seats}
    readings = _build_candidate_readings(state, cards)
    answers = {
        victim or "play": Answer(victim or Message("mind_robber.reading.play", "Play them"), reading)
        for victim, reading in readings.items()
    }
    # the cards were already present at an undo or at start-up
    if any(seat not in new_pieces_by_seat for seat in required_seats):
        discard_reading = AcceptPieces(
            (),
            tuple(piece for seat in required_seats for piece in pieces_by_seat[seat] if piece.status == "old"),
            DISCARDED_ANNOTATION,
        )
        return AmbiguousReading(
            surface.select(
                mat=Message(
                    "mind_robber.reading.old_cards_mat", "Change the cards in the slots, or press OK to play them."
                ),
                cloth=Message(
                    "mind_robber.reading.old_cards_cloth", "Change the cards in the spots, or press OK to play them."
                ),
            ),
            {**answers, "leave": Answer(Message("mind_robber.reading.leave", "Leave them"), discard_reading)},
            is_explained=True,
        )
    if len(readings) > 1:
        return AmbiguousReading(
            Message("mind_robber.reading.ask_victim", "Whom did {seat} rob?", seat=state.extra_seat), answers
        )
    return next(iter(readings.values()))


def get_revealed_seats(view: TableView) -> frozenset[Seat]:
    return frozenset(_group_pieces_by_slot(view, "new"))


def get_required_seats(state: MindRobberState) -> list[Seat]:
    """Return the seats that must show a card now."""
    if state.solo_state:
        return [state.solo_state.player] if state.solo_state.called_position else []
    return [state.extra_seat] if state.extra_seat else state.robbers


def _group_pieces_by_slot(view: TableView, *statuses: str) -> dict[Seat, list[Piece]]:
    pieces_by_seat: dict[Seat, list[Piece]] = {}
    for piece in view.pieces:
        if piece.card_values and piece.zone and piece.zone.seat and piece.status in statuses:
            pieces_by_seat.setdefault(piece.zone.seat, []).append(piece)
    return pieces_by_seat


def _get_chip_value(piece: Piece) -> int:
    return (piece.card_values and piece.card_values.chip) or 0


def _get_slot_warning(state: MindRobberState, seat: Seat, pieces: Sequence[Piece], surface: Surface) -> str | None:
    """Return a warning if the new `pieces` in the slot of `seat` are invalid.

    It does not wait for the other robbers.
    """
    casinos = state.casinos
    if seat not in state.robbers:
        return surface.select(
            mat=Message(
                "mind_robber.reading.wrong_slot",
                "Nobody steals at {seat}'s seat. Show your card in your own slot.",
                seat=seat,
            ),
            cloth=Message(
                "mind_robber.reading.wrong_spot",
                "Nobody steals at {seat}'s seat. Show your card in your own spot.",
                seat=seat,
            ),
        )
    if seat not in get_required_seats(state):
        return Message("mind_robber.reading.pick_first", "Pick one of the house's cards first. Take that card back.")
    if len(pieces) > 1:
        return Message(
            "mind_robber.reading.several_cards", "{seat} steals only one card. Take the other away.", seat=seat
        )
    if not _get_chip_value(pieces[0]):
        return Message(
            "mind_robber.reading.unknown_chip",
            "I know no chip on {seat}'s card. Take it back, or teach me the chip cards from the menu.",
            seat=seat,
        )
    victims = (
        [seat]
        if state.solo_state
        else casinos.get_extra_victims(seat)
        if state.extra_seat
        else [casinos.get_victim(seat)]
    )
    rejection_reasons = [casinos.get_rejection_reason(victim, _get_chip_value(pieces[0])) for victim in victims]
    return rejection_reasons[0] if all(rejection_reasons) else None


def _build_candidate_readings(state: MindRobberState, cards: Mapping[Seat, Piece]) -> dict[Seat | None, AcceptPieces]:
    """Return the possible readings of `cards`, by the victim of an extra steal, or else by None."""
    (seat, value), *_ = stolen_cards = [(seat, _get_chip_value(piece)) for seat, piece in cards.items()]
    events: dict[Seat | None, Event] = {
        None: HouseAction("takes", value) if state.solo_state else Steal(tuple(stolen_cards))
    }
    if state.extra_seat and not state.solo_state:
        victims = state.get_extra_victims(seat)
        victims = [victim for victim in victims if value in state.casinos.cards[victim]] or victims
        events = {victim: ExtraSteal(seat, victim, value) for victim in victims}
    return {
        victim: AcceptPieces((event,), tuple(cards.values()), DISCARDED_ANNOTATION) for victim, event in events.items()
    }
