"""Find objects of a chip's size and shape that no reader detects, such as a coin."""

from collections.abc import Iterator

from vision.geometry.plane import CELL_SIZE
from vision.geometry.regions import ConnectedComponents, Mask, Rect, create_circle, dilate_mask, get_coverage
from vision.tracking.presence import Presence, compute_contrast
from vision.tracking.track import Detection
from vision.tracking.track_store import MIN_OVERLAP, TrackStore

_SIZE_RATIO_RANGE = 0.6, 1.7  # to a chip's diameter
_MIN_SOLIDITY = 0.6  # the fraction of the object's circle that is foreground
_MIN_CONTRAST_GAIN = 0.25  # over the background's, which is about 12% of brightness


def find_unknown_chips(store: TrackStore, searched_mask: Mask, chip_diameter: float) -> Iterator[Detection]:
    """Yield an unlabelled detection for each new, untracked object that lies wholly in `searched_mask`."""
    plane, background = store.plane, store.background
    if not (background.foreground_mask & searched_mask).any():
        return
    diameter_cells = chip_diameter / CELL_SIZE
    min_side, max_side = (ratio * diameter_cells for ratio in _SIZE_RATIO_RANGE)
    components = ConnectedComponents(dilate_mask(background.foreground_mask, 1))
    for component in components.get_masks(round(diameter_cells**2 / 2)):
        mask = component & background.foreground_mask
        rect = Rect.from_mask(mask, 0, plane.grid_size)
        if (mask & ~searched_mask).any() or not min_side < min(rect.size) <= max(rect.size) < max_side:
            continue
        outline = create_circle(rect.corners.mean(axis=0) * CELL_SIZE - 0.5, max(rect.size) * CELL_SIZE / 2)
        detection = Detection("chip", "", False, outline)
        if (
            get_coverage(mask, plane.get_cell_mask(outline)) > _MIN_SOLIDITY
            and all(detection.get_overlap(track.detection) < MIN_OVERLAP for track in store.tracks)
            and store.classify_background(detection, background.capture) is Presence.REMOVED
            # Foreground also results from an object that only the background still shows.
            and compute_contrast(background.capture.extract_crops(detection))
            > compute_contrast(background.extract_crops(detection)) + _MIN_CONTRAST_GAIN
        ):
            yield detection
