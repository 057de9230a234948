"""One full-resolution frame with the transform at its timestamp, for analysis later or on another thread."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.detections import ImageArray
from vision.geometry.camera_model import Points
from vision.geometry.plane import CELL_SIZE, OVERVIEW_SCALE, TablePlane
from vision.geometry.regions import Rect, get_size
from vision.tracking import presence
from vision.tracking.patch import Patch
from vision.tracking.track import Detection


@dataclass(frozen=True, eq=False)
class Capture:
    timestamp: float
    plane: TablePlane  # a copy, whose transform no longer changes
    image: ImageArray
    overview: ImageArray  # the whole plane, reduced by `OVERVIEW_SCALE`
    compensated_overview: ImageArray  # the same in the illumination of the first frame

    def extract_crops(self, detection: Detection) -> ImageArray:
        """Return the (detail, context) crops of the position of `detection`, in the first frame's illumination."""
        corners = _get_corners(detection)
        detail = presence.extract_crop(self.image, self.plane.to_image(corners), presence.DETAIL_SPAN)
        detail = cv2.transform(detail, np.diag(self._measure_gains(corners)))
        return np.stack([detail, _extract_context(self.compensated_overview, detection)])

    def extract_patch(self, outline: Points) -> Patch:
        """Return a copy of the image of the card at `outline`."""
        rect = self.plane.get_image_rect(Rect.from_points(outline, CELL_SIZE, self.plane.size))
        image = rect.crop_image(self.image).copy()
        return Patch(self.timestamp, self.plane, image, rect.origin, outline, self._measure_gains(outline))

    def _measure_gains(self, outline: Points) -> Points:
        """Return the gains of B, G and R that restore the first frame's illumination at `outline`."""
        overview_rect = Rect.from_points(_to_overview(outline), 0, get_size(self.overview))
        target, actual = (
            np.add(cv2.mean(overview_rect.crop_image(overview))[:3], 1)
            for overview in (self.compensated_overview, self.overview)
        )
        return np.asarray(target / actual)


def extract_overview_crops(overview: ImageArray, detection: Detection) -> ImageArray:
    """Return the (detail, context) crops of the position of `detection`, both from `overview`."""
    detail = presence.extract_crop(overview, _to_overview(_get_corners(detection)), presence.DETAIL_SPAN)
    return np.stack([detail, _extract_context(overview, detection)])


def _extract_context(overview: ImageArray, detection: Detection) -> ImageArray:
    span = presence.CARD_CONTEXT_SPAN if detection.kind == "card" else presence.ROUND_CONTEXT_SPAN
    return presence.extract_crop(overview, _to_overview(_get_corners(detection)), span)


def _to_overview(points: Points) -> Points:
    return np.asarray((points + 0.5) / OVERVIEW_SCALE - 0.5)


def _get_corners(detection: Detection) -> Points:
    """Return the corners of a card, or of the square around a chip or a die."""
    if detection.kind == "card":
        return detection.outline
    return np.asarray(detection.centre + presence.UNIT_SQUARE * np.ptp(detection.outline, axis=0))
