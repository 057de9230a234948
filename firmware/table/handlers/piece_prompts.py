"""The dialogs that ask about a piece, and the commands that their answers give."""

from collections.abc import Mapping, Sequence
from typing import Any

from firmware.dialogs.fields import Dialog, ExplainedChoice
from firmware.layouts.surface import Surface
from firmware.layouts.zones import Zone
from firmware.rules.card_values import CardValues
from firmware.rules.chips import POKER_LABEL_PREFIX, ROUND_CHIPS, ChipId, PokerChipValues
from firmware.rules.fields import Choice, Number, Option
from firmware.table.chip_bets import LEAVE_PIECE_LABEL
from firmware.table.commands import (
    Decision,
    PlayMove,
    RunTask,
    SetPieceLabel,
    SetPieceStatus,
    SetPieceZone,
    Speak,
    StoreMoveImage,
)
from firmware.table.enrolment.poker_chips import run_poker_chip_menu
from firmware.table.enrolment.unknown_card import ENROL_UNKNOWN_LABEL, enrol_unknown_card
from firmware.table.handlers.chip_questions import (
    MAX_STACK_CHIP_COUNT,
)
from firmware.table.hosting import (
    Answers,
    Host,
    IgnorePieces,
    Piece,
    PieceAction,
    ReplayPieces,
)
from hal.protocols import SpeechPriority
from messages import Message, Verbatim, capitalise_text
from vision.events import TrackedPiece


def convert_answer(answer: PieceAction) -> Decision:
    if isinstance(answer, ReplayPieces):
        return [SetPieceStatus(answer.pieces, "new")]
    if isinstance(answer, IgnorePieces):
        return [
            Speak(answer.message, priority=SpeechPriority.RESULT),
            SetPieceStatus(answer.pieces, "old", answer.annotation, is_synchronised=answer.is_synchronised),
        ]
    if not answer.move:
        return [SetPieceStatus(answer.pieces, "counted", answer.annotation)]
    status_command = SetPieceStatus(
        answer.pieces, "counted", answer.annotation, is_part_of_move=True, is_synchronised=not answer.replaces_last_move
    )
    image_command = StoreMoveImage(tuple(piece.id for piece in answer.pieces))
    return [
        PlayMove(answer.move, is_manual=False, replaces_last_move=answer.replaces_last_move),
        image_command,
        status_command,
    ]


def prompt_for_answer(prompt_text: str, answers: Answers, is_explained: bool) -> Dialog[Decision]:
    selected_value = yield (ExplainedChoice if is_explained else Choice)(
        prompt_text, tuple(Option(answer_id, answer.label) for answer_id, answer in answers.items())
    )
    return convert_answer(answers[selected_value].action)


def prompt_for_zone(piece: Piece, card_name: str, zones: Sequence[Zone], host: Host[Any]) -> Dialog[Decision]:
    zone_names = [host.zone_word(zone) for zone in zones]
    piece_name = (
        Message("table.pieces.named_card", "the {card}", card=card_name)
        if piece.card_values
        else Message("table.pieces.chip", "the chip")
    )
    prompt = (
        Message(
            "table.pieces.between_two_zones",
            "{piece} lies between {first_zone} and {second_zone}. Move it, or choose.",
            piece=piece_name,
            first_zone=zone_names[0],
            second_zone=zone_names[1],
        )
        if len(zone_names) == 2
        else Message(
            "table.pieces.between_zones", "{piece} lies between your places. Move it, or choose.", piece=piece_name
        )
    )
    options = (
        *(Option(str(index), capitalise_text(zone_name)) for index, zone_name in enumerate(zone_names)),
        Option("", Message("table.pieces.leave_out", "Leave it out")),
    )
    selected_value = yield Choice(capitalise_text(prompt), options)
    return [SetPieceZone(piece.id, zones[int(selected_value)] if selected_value else None)]


def prompt_for_label(
    tracked_piece: TrackedPiece,
    host: Host[Any],
    values_by_label: Mapping[str, CardValues],
    chip_values_by_label: Mapping[str, PokerChipValues],
    can_enrol: bool,
) -> Dialog[Decision]:
    is_card = tracked_piece.kind == "card"

    def make_label_options(labels: tuple[str, ...]) -> tuple[Option, ...]:
        """Return one option for each distinct name that `labels` have in this game."""
        options: dict[str, Option] = {}
        for label in labels:
            card_name = (
                host.card_word(values_by_label.get(label, CardValues()))
                if is_card
                else _get_chip_name(label, chip_values_by_label)
            )
            if card_name:
                options.setdefault(card_name, Option(f"={label}", card_name))
        return tuple(options.values())

    zone = host.layout.find_zone_at(tracked_piece.centre)
    zone_name = host.zone_word(zone) if zone else Message("table.pieces.table", "the table")
    nothing_option = Option("", Message("table.pieces.nothing", "Nothing"))
    leave_option = Option("", LEAVE_PIECE_LABEL)
    options: tuple[Option, ...]
    prompt: str
    if tracked_piece.is_unknown and is_card:  # its labels are only the nearest matches, so none is offered
        prompt = Message("table.pieces.unknown_card", "I do not know that card. Take it away, or press OK to leave it.")
        options = leave_option, Option("other", Message("table.pieces.name_card", "Name it"))
        options += (Option("enrol", ENROL_UNKNOWN_LABEL),) if can_enrol else ()
    elif not tracked_piece.label:
        prompt = Message(
            "table.pieces.unknown_object",
            "Something on {zone} is no chip that I know. Take it away, or press OK to leave it.",
            zone=zone_name,
        )
        options = leave_option, Option("other", Message("table.pieces.is_chip", "It is a chip"))
        learn_option = Option("enrol-chips", Message("table.pieces.learn_chips", "Learn our chips"))
        options += (learn_option,) if "poker_chips" in host.sought else ()
    else:
        prompt = _format_label_prompt(is_card, zone_name, host.surface)
        likely_options = make_label_options((tracked_piece.label, *tracked_piece.alternative_labels))[:3]
        options = (
            *likely_options,
            Option(
                "other",
                Message("table.pieces.other_card", "Another card")
                if is_card
                else Message("table.pieces.other_chip", "Another chip"),
            ),
            nothing_option,
        )
    field_type = ExplainedChoice if options[0] is leave_option else Choice
    label = yield field_type(prompt, options)
    if label == "enrol":
        return [SetPieceLabel(tracked_piece.id, None, 1), RunTask(enrol_unknown_card)]
    if label == "enrol-chips":
        return [SetPieceLabel(tracked_piece.id, None, 1), RunTask(run_poker_chip_menu)]
    if label == "other":
        all_options = make_label_options(
            tuple(values_by_label if is_card else (*chip_values_by_label, *(chip.label for chip in ROUND_CHIPS)))
        )
        label = yield Choice(
            Message("table.pieces.which_card", "Which card is it?")
            if is_card
            else Message("table.pieces.which_chip", "Which chip is it?"),
            all_options or (nothing_option,),
        )
    chip_count = (
        (yield Number(Message("table.pieces.chip_count", "How many were put down?"), 1, MAX_STACK_CHIP_COUNT))
        if label and tracked_piece.kind == "chip"
        else 1
    )
    return [SetPieceLabel(tracked_piece.id, label.removeprefix("=") or None, chip_count)]


def _format_label_prompt(is_card: bool, zone_name: str, surface: Surface) -> str:
    if is_card:
        return surface.select(
            mat=Message("table.pieces.which_card_on_zone", "Which card was just laid on {zone}?", zone=zone_name),
            cloth=Message("table.pieces.which_card_in_zone", "Which card was just laid in {zone}?", zone=zone_name),
        )
    return Message("table.pieces.which_chip_on_zone", "Which chip was just laid on {zone}?", zone=zone_name)


def _get_chip_name(label: str, chip_values_by_label: Mapping[str, PokerChipValues]) -> str:
    if chip_values := chip_values_by_label.get(label):
        return chip_values.describe() or Verbatim(label.removeprefix(POKER_LABEL_PREFIX))
    chip = ChipId.parse(label)
    return (
        chip.display_name
        if chip
        else Message("table.pieces.marker", "marker {number}", number=label.removeprefix("marker-"))
        if label
        else ""
    )
