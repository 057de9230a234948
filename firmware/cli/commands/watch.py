"""The `croupier watch` command: run a video through the live vision pipeline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from firmware.cli.output import JsonFlag, print_error, print_json
from firmware.errors import InputError
from firmware.storage.data_directory import get_data_directory
from firmware.table.camera_alignment import SLANTED_CAMERA_PROBLEM
from firmware.table.deck_loader import load_deck
from firmware.table.vision_factory import MARKER_LAYOUT, create_readers
from hal.camera.video import REPEAT_INTERVAL_SECONDS, read_video_frames
from hal.protocols import DeviceError, Frame
from vision.detections import Point
from vision.events import DiceRolled, Observation, PieceAdded, PieceMoved, PieceRemoved, TrackedPiece, VisionEvent
from vision.geometry.camera_model import CameraTransform
from vision.pipeline import VisionPipeline

_MERGE_WINDOW_SECONDS = 0.25
_TRAILING_FRAME_COUNT = 75  # 5 seconds, for the pipeline to resolve pending detections


def run_command(
    video: Annotated[Path, typer.Argument(help="A recording of the table, from above.")],
    deck: Annotated[str | None, typer.Option(help="Follow this deck's cards as well as the dice.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a recording through the live pipeline, and print each throw and each card that arrives or leaves."""
    # The video may be from another camera, so the stored calibration is neither read nor written.
    pipeline = VisionPipeline(
        create_readers(None if deck is None else load_deck(get_data_directory(), deck)), MARKER_LAYOUT
    )
    pipeline.set_detection_targets(dice=True, cards=deck is not None)
    line_count = 0
    has_reported_tilt = False
    try:
        for observation in _iterate_observations(pipeline, video):
            entry = _serialize_observation(observation, pipeline.transform)
            print_json(entry) if as_json else print(_format_entry(entry), flush=True)
            line_count += 1
            if entry["dice"] and observation.is_too_slanted and not has_reported_tilt:
                print_error(SLANTED_CAMERA_PROBLEM.message)
                has_reported_tilt = True
    except DeviceError as error:
        raise InputError(str(error)) from error
    if not line_count and not as_json:
        print("Nothing was thrown, laid or taken. What lies there from the first frame does not count.")


def _iterate_observations(pipeline: VisionPipeline, video_path: Path) -> Iterator[Observation]:
    """Yield the observations that have printable events. Card events within _MERGE_WINDOW_SECONDS are merged."""
    pending_observation = None
    pending_timestamp = 0.0
    for frame, timestamp in _iterate_frames(video_path):
        observation = pipeline.process_frame(frame.time, frame.small, frame.full)
        events = tuple(_select_printable_events(observation.events if observation else ()))
        if observation and events:
            pending_observation = replace(
                observation,
                timestamp=timestamp,
                events=(*(pending_observation.events if pending_observation else ()), *events),
            )
            pending_timestamp = frame.time
        if pending_observation and (
            frame.time - pending_timestamp > _MERGE_WINDOW_SECONDS
            or any(isinstance(event, DiceRolled) for event in events)
        ):
            yield pending_observation
            pending_observation = None
    if pending_observation:
        yield pending_observation


def _select_printable_events(events: Sequence[VisionEvent]) -> Iterator[VisionEvent]:
    """Yield the arrivals, removals and rolls. A card that was taken and dealt to the same position gives two events."""
    for event in events:
        if isinstance(event, PieceAdded | PieceRemoved | DiceRolled):
            yield event
        elif isinstance(event, PieceMoved) and event.is_replaced:
            yield from (PieceRemoved(event.piece), PieceAdded(event.piece))


def _iterate_frames(video_path: Path) -> Iterator[tuple[Frame, float]]:
    """Yield each frame and its timestamp in the video. The last frame is repeated, as `VideoCamera` does."""
    for frame in read_video_frames(video_path):
        yield frame, frame.time
    for frame_index in range(1, _TRAILING_FRAME_COUNT):
        yield replace(frame, time=frame.time + frame_index * REPEAT_INTERVAL_SECONDS), frame.time


def _serialize_observation(observation: Observation, camera_transform: CameraTransform | None) -> dict[str, Any]:
    """Return the visible cards, the removed cards and any dice just rolled, with positions in pixels."""

    def convert_to_pixels(point: Point) -> list[float]:
        return [
            round(float(coordinate), 1)
            for coordinate in (camera_transform.to_image(point)[0] if camera_transform else point)
        ]

    def serialize_card(piece: TrackedPiece) -> dict[str, Any]:
        return {
            "label": piece.label,
            "sure": piece.is_confident,
            "corners": list(map(convert_to_pixels, piece.corners)),
        }

    added_pieces = [event.piece for event in observation.events if isinstance(event, PieceAdded)]
    removed_pieces = [
        replace(event.piece, is_confident=event.piece.is_confident and event.is_confident)
        for event in observation.events
        if isinstance(event, PieceRemoved)
    ]
    rolls = [event for event in observation.events if isinstance(event, DiceRolled)]
    added_ids = {piece.id for piece in added_pieces}
    existing_pieces = [piece for piece in observation.pieces if not piece.is_hidden and piece.id not in added_ids]
    dice = [
        {"pips": die.pips, "sure": die.is_confident and roll.is_confident, "centre": convert_to_pixels(die.centre)}
        for roll in rolls
        for die in sorted(roll.dice, key=lambda die: die.pips)
    ]
    cards = [{**serialize_card(piece), "new": piece in added_pieces} for piece in (*existing_pieces, *added_pieces)]
    return {
        "at": round(observation.timestamp, 3),
        "cards": cards,
        "dice": dice,
        "left": list(map(serialize_card, removed_pieces)),
    }


def _format_entry(entry: dict[str, Any]) -> str:
    labels_by_action = {
        "taken": [card["label"] + "?" * (not card["sure"]) for card in entry["left"]],
        "laid": [card["label"] + "?" * (not card["sure"]) for card in entry["cards"] if card["new"]],
        "thrown": [str(die["pips"]) + "?" * (not die["sure"]) for die in entry["dice"]],
    }
    return f"{entry['at']:7.2f} s  " + "; ".join(
        f"{action}: {' '.join(labels)}" for action, labels in labels_by_action.items() if labels
    )
