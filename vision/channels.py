"""Reduce the three channels of an image to one."""

import cv2

from vision.detections import ImageArray


def get_min_channel(image: ImageArray) -> ImageArray:
    """Return the minimum of B, G and R, which is high only on white paper."""
    blue, green, red = cv2.split(image)
    return cv2.min(cv2.min(blue, green), red)


def get_max_channel(image: ImageArray) -> ImageArray:
    """Return the maximum of B, G and R."""
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)
