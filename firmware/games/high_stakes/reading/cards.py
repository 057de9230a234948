"""Interprets blackjack cards.

A deal selects blackjack, a third player card is a draw, and a second dealer card is a stand.
"""

from firmware.rules.card_values import PLAYING_CARDS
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
from messages import (
    Message,
)

from ..rules.blackjack import DEALER_STAND_TOTAL, BlackjackPhase, compute_hand_total
from ..rules.events import DEALER, PLAYER, ChooseAction, ChooseGamble, DealCard
from ..rules.hotels import ChooseGamblePhase
from ..rules.state import HighStakesState


def read_cards(state: HighStakesState, view: TableView) -> PieceReading:
    pieces = [
        piece for piece in view.new_pieces if piece.card_values and piece.zone and piece.zone.name in (PLAYER, DEALER)
    ]
    phase = state.phase
    if not pieces or view.has_unclassified:  # wait for pending pieces, so that cards are accepted in order
        return None
    piece_deal_pairs = [(piece, deal_event) for piece in pieces if (deal_event := _create_deal_event(piece))]
    if isinstance(phase, ChooseGamblePhase):
        return (
            PlacementWarning(phase.get_hint(state))
            if phase.is_short_of_cash(state)
            else _read_opening_deal(state, piece_deal_pairs)
        )
    if not isinstance(phase, BlackjackPhase):
        return IgnorePieces(tuple(pieces))
    for piece, deal_event in piece_deal_pairs:
        if phase.can_deal_to(deal_event.hand):
            return AcceptPieces((deal_event,), (piece,))
    if not piece_deal_pairs:
        return PlacementWarning(
            Message(
                "high_stakes.cards.not_playing_card",
                "That is not one of the 52 playing cards. Take it back, and deal another.",
            )
        )
    piece, deal_event = piece_deal_pairs[0]
    if phase.is_deciding:
        stand_reading = AcceptPieces((ChooseAction(state.current_seat, "stand"), deal_event), (piece,))
        player_total = compute_hand_total(phase.player_cards)
        question = Message(
            "high_stakes.cards.stand_question",
            "Does {seat} stand on {total}?",
            seat=state.current_seat,
            total=player_total,
        )
        return (
            stand_reading
            if player_total >= DEALER_STAND_TOTAL
            else AmbiguousReading(
                question,
                {
                    "yes": Answer(Message("high_stakes.cards.stand_yes", "Yes"), stand_reading),
                    "no": Answer(Message("high_stakes.cards.stand_no", "Not yet"), IgnorePieces((piece,))),
                },
            )
        )
    return PlacementWarning(phase.describe_wrong_deal(state, deal_event.hand))


def _create_deal_event(piece: Piece) -> DealCard | None:
    card = piece.card_values.playing if piece.card_values else None
    return DealCard(piece.zone.name, card[:-1]) if piece.zone and card and card in PLAYING_CARDS else None


def _read_opening_deal(state: HighStakesState, piece_deal_pairs: list[tuple[Piece, DealCard]]) -> PieceReading:
    """Select blackjack only after a complete deal, because a single card may be left over from the previous hand."""
    player_pairs = [pair for pair in piece_deal_pairs if pair[1].hand == PLAYER]
    dealer_pairs = [pair for pair in piece_deal_pairs if pair[1].hand == DEALER]
    if len(player_pairs) < 2 or not dealer_pairs:
        text = Message(
            "high_stakes.cards.incomplete_deal",
            "For blackjack, I need to see two cards for the player and one for the dealer.",
        )
        return IncompleteMove(text) if len(piece_deal_pairs) > 1 else None
    pieces, deal_events = zip(*player_pairs[:2], dealer_pairs[0], strict=True)
    return AcceptPieces((ChooseGamble(state.current_seat, "blackjack"), *deal_events), pieces)
