"""Interprets round chips as bets, and die cards as rolls."""

from collections.abc import Sequence

from firmware.rules.events import Roll
from firmware.table.chip_bets import BetChip, parse_round_chip, read_bets
from firmware.table.hosting import (
    AcceptPieces,
    ChipPlacement,
    IgnorePieces,
    IncompleteMove,
    Piece,
    PieceReading,
    PlacementWarning,
    TableView,
    select_most_urgent,
)
from messages import Message, join_texts

from .rules import BET_TITLES, RockNRollDiceState
from .rules_card import CLOTH_AREAS_MESSAGE

_DIE_CARD_ZONE_NAMES = ("die-card-1", "die-card-2")


def interpret_pieces(state: RockNRollDiceState, view: TableView) -> PieceReading:
    return select_most_urgent(_read_chips(state, view), _read_die_cards(view), _check_foreign_pieces(view))


def interpret_cloth_pieces(state: RockNRollDiceState, view: TableView) -> PieceReading:
    """Read the chips in `view` as bets, and any two new die cards as a roll. A misplaced chip gets directions."""
    new_chips = [piece for piece in view.new_pieces if piece.chip_values or parse_round_chip(piece)]
    if stray_chips := tuple(piece for piece in new_chips if not _get_bet_type(piece)):
        no_bet_message = Message("rock_n_roll_dice.reading.chips_on_cloth", "That chip lies on no bet.")
        return IgnorePieces(stray_chips, join_texts([no_bet_message, CLOTH_AREAS_MESSAGE]))
    cards = [piece for piece in view.new_pieces if piece.card_values]
    surplus_message = Message("rock_n_roll_dice.reading.too_many_cards", "A throw is two cards. Take the others away.")
    return select_most_urgent(
        _read_chips(state, view), PlacementWarning(surplus_message) if cards[2:] else _read_roll(cards)
    )


def locate_chip(state: RockNRollDiceState, piece: Piece) -> ChipPlacement | None:
    bet_type = _get_bet_type(piece)
    return ChipPlacement(BET_TITLES[bet_type], state.chips.seats) if bet_type else None


def _read_chips(state: RockNRollDiceState, view: TableView) -> PieceReading:
    bet_chips = [
        BetChip(piece, *owner_and_value, (_get_bet_type(piece),))
        for piece in view.pieces
        if (owner_and_value := parse_round_chip(piece))
    ]
    return read_bets(state.chips, bet_chips, view, BET_TITLES.__getitem__)


def _get_bet_type(piece: Piece) -> str | None:
    return piece.zone.name if piece.zone and piece.zone.name in BET_TITLES else None


def _check_foreign_pieces(view: TableView) -> PieceReading:
    """Return a warning if a card or another game's marker is in a betting zone."""
    for piece in view.new_pieces:
        if (bet_type := _get_bet_type(piece)) and not parse_round_chip(piece):
            return PlacementWarning(
                Message(
                    "rock_n_roll_dice.reading.foreign_piece",
                    "Only the round chips bet in this game. Take that off {spot}.",
                    spot=BET_TITLES[bet_type],
                )
            )
    return None


def _read_die_cards(view: TableView) -> PieceReading:
    """Read one new card in each of the two die card zones as a roll."""
    cards_by_zone = {
        piece.zone.name: piece for piece in view.new_pieces if piece.zone and piece.zone.name in _DIE_CARD_ZONE_NAMES
    }
    return _read_roll(list(cards_by_zone.values()))


def _read_roll(die_cards: Sequence[Piece]) -> PieceReading:
    faces = [piece.card_values.die for piece in die_cards if piece.card_values and piece.card_values.die]
    if len(faces) < len(die_cards):
        return PlacementWarning(
            Message(
                "rock_n_roll_dice.reading.unknown_face",
                "I know no die face on that. Take it back, or teach me the die cards from the menu.",
            )
        )
    if len(faces) == 1:
        return IncompleteMove(Message("rock_n_roll_dice.reading.one_die_card", "I see only one die card. Lay two."))
    return AcceptPieces((Roll(*faces),), tuple(die_cards)) if len(faces) == 2 else None
