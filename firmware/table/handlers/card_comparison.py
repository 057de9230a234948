"""Compare the cards on the table with those that the game expects in each zone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from firmware.layouts.zones import Zone
from firmware.table.chip_bets import LEAVE_PIECE_LABEL
from firmware.table.hosting import (
    Answer,
    Host,
    IgnorePieces,
    Piece,
    PlacementWarning,
    ReplayPieces,
    StateMismatch,
    TableView,
)
from messages import Message, format_list

_DISMISSED_ANNOTATION = "left there"  # marks a misplaced card whose warning the players have dismissed


def compare_cards(
    host: Host[Any],
    expected_cards: Mapping[Zone, Sequence[str]],
    table_view: TableView,
    unlabelled_zones: Sequence[Zone | None],
    is_synchronised: bool,
) -> tuple[list[Piece], list[Piece], StateMismatch | PlacementWarning | None]:
    """Return the new cards that replace missing ones, the counted cards that are missing, and the first remaining
    mismatch.

    If `is_synchronised`, only a previously detected card counts as missing, since moves may also be entered manually.
    """
    cards = [
        (piece, card_name)
        for piece in table_view.pieces
        if piece.card_values and (card_name := host.card_word(piece.card_values))
    ]
    cards.sort(key=lambda card: ("counted", "old", "new").index(card[0].status))
    restored_pieces = []
    missing_pieces = []
    surplus_mismatches = list[StateMismatch]()
    missing_card_issues = list[StateMismatch | PlacementWarning]()
    for zone, card_names in expected_cards.items():
        zone_cards = [(piece, card_name) for piece, card_name in cards if piece.zone and piece.zone.is_same_zone(zone)]
        missing_counts = Counter(card_names)
        for piece, card_name in zone_cards:
            if piece.status == "new" or piece.is_removed:
                continue
            missing_counts[card_name] -= 1
            if missing_counts[card_name] < 0 and not (
                piece.is_occluded or piece.annotation == _DISMISSED_ANNOTATION or (is_synchronised and piece.annotation)
            ):
                text = Message(
                    "table.pieces.surplus_card",
                    "Take the {card} from {zone}, or press OK to play it.",
                    card=card_name,
                    zone=host.zone_word(zone),
                )
                answers = {
                    "play": Answer(Message("table.pieces.play", "Play it"), ReplayPieces((piece,))),
                    "leave": Answer(LEAVE_PIECE_LABEL, IgnorePieces((piece,), "", _DISMISSED_ANNOTATION)),
                }
                surplus_mismatches.append(StateMismatch(text, answers, is_leftover=is_synchronised))
        removed_cards = [
            (piece, card_name) for piece, card_name in zone_cards if piece.is_removed and missing_counts[card_name] > 0
        ]
        missing_counts = (
            missing_counts & Counter(card_name for _, card_name in removed_cards)
            if is_synchronised
            else +missing_counts
        )
        missing_pieces += [piece for piece, _ in removed_cards]
        for piece, card_name in zone_cards:
            if piece.status == "new" and missing_counts[card_name] > 0:
                missing_counts[card_name] -= 1
                restored_pieces.append(piece)
        if missing_counts.total() > sum(
            bool(other_zone and other_zone.is_same_zone(zone)) for other_zone in unlabelled_zones
        ):
            missing_cards = format_list(missing_counts.elements(), "comma")
            zone_name = host.zone_word(zone)
            continue_answer = IgnorePieces(tuple(piece for piece, _ in removed_cards), is_synchronised=True)
            # Players who use only the buttons have no cards on the table, and a prompt would cost them a press per
            # move.
            mismatch = StateMismatch(
                Message(
                    "table.pieces.missing_cards_or_continue",
                    "Put the {cards} in {zone}, or press OK to go on.",
                    cards=missing_cards,
                    zone=zone_name,
                ),
                {"continue": Answer(Message("table.pieces.continue", "Go on"), continue_answer)},
            )
            missing_card_issues.append(
                mismatch
                if cards
                else PlacementWarning(
                    Message(
                        "table.pieces.missing_cards", "Put the {cards} in {zone}.", cards=missing_cards, zone=zone_name
                    )
                )
            )
    return restored_pieces, missing_pieces, next(iter([*surplus_mismatches, *missing_card_issues]), None)
