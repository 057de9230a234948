"""Exercises `PiCamera` on the real picamera2 and libcamera. test_real_picamera2.py runs it in a Debian chroot."""

import contextlib
import json
import mmap
import os
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import libcamera
import numpy as np

from hal.camera.pi import PiCamera
from hal.camera.reconnect import ReconnectingCamera
from hal.protocols import DeviceError

sys.modules.update(dict.fromkeys(["pykms", "pidng", "pidng.camdefs", "pidng.core"], MagicMock()))
allocators = import_module("picamera2.allocators")
picamera2 = import_module("picamera2.picamera2")


def allocate_frame_buffer(stream):
    luma_bytes = stream.stride * stream.size.height
    memory_fd = os.memfd_create("frame")
    os.ftruncate(memory_fd, stream.frame_size)
    plane_offsets = {"NV12": [0, luma_bytes], "YUV420": [0, luma_bytes, luma_bytes * 5 // 4]}.get(
        str(stream.pixel_format), [0]
    )
    planes = []
    for start_offset, end_offset in zip(plane_offsets, [*plane_offsets[1:], stream.frame_size], strict=True):
        planes.append(plane := libcamera.FrameBuffer.Plane())
        plane.fd = memory_fd
        plane.offset = start_offset
        plane.length = end_offset - start_offset
    buffer = libcamera.FrameBuffer(planes)
    os.close(memory_fd)
    return buffer


class HeapAllocator(allocators.Allocator):
    """Allocates frame buffers with memfd, in place of the Pi's DMA heap."""

    def __init__(self):
        self.sync = lambda _, buffer, is_write: contextlib.nullcontext(mmap.mmap(buffer.planes[0].fd, 0))

    def allocate(self, configuration, _):
        self.buffers = {
            stream_config.stream: [allocate_frame_buffer(stream_config) for _ in range(stream_config.buffer_count)]
            for stream_config in configuration
        }.get


picamera2.DmaAllocator = HeapAllocator
picamera2.Picamera2._get_raw_modes = lambda _: [{"format": "NV12", "size": (2304, 1296)}]
picamera2.Picamera2.sensor_modes = [{"size": (2304, 1296), "bit_depth": 10, "crop_limits": (0, 0, 4608, 2592)}]


def count_open_files():
    return len(list(Path("/proc/self/fd").iterdir()))


def main():
    opened_cameras = []
    reports = []
    results = {}

    def open_camera():
        if len(reports) > 2 or (reports and not opened_cameras):
            raise SystemExit(reports)
        opened_cameras.append(PiCamera(0, None, 50))
        return opened_cameras[-1]

    camera = ReconnectingCamera(open_camera, reports.append)
    frames = camera.iterate_frames()
    captured_frames = [next(frames) for _ in range(30)]
    scene_image = cv2.imread("/opt/table.jpg")
    frame = captured_frames[-1]
    expected_preview = cv2.resize(
        cv2.cvtColor(scene_image, cv2.COLOR_BGR2GRAY), frame.small.shape[::-1], interpolation=cv2.INTER_AREA
    )
    results["shapes"] = [frame.small.shape, frame.full().shape]
    results["colour error"] = float(cv2.absdiff(frame.full(), scene_image).mean())
    results["small view agrees"] = float(np.corrcoef(expected_preview.ravel(), frame.small.ravel())[0, 1])

    initial_fd_count = count_open_files()
    for _ in range(5):
        try:
            PiCamera(0, None, 50)
        except DeviceError as error:
            results["second opener"] = error.user_message
    results["files leaked by retries"] = count_open_files() - initial_fd_count

    # With every buffer retained, the next capture times out, as it does when the CSI cable is disconnected.
    opened_cameras[0]._replace_request(None)
    retained_requests = [opened_cameras[0]._camera.capture_request(wait=5) for _ in range(4)]
    captured_frames += [next(frames) for _ in range(5)]
    results["held"] = len(retained_requests)
    results["opened"] = len(opened_cameras)
    results["problems"] = [report.error_message for report in reports]
    results["time rises"] = all(np.diff([frame.time for frame in captured_frames]) > 0)
    frames.close()
    results["picture after closing"] = captured_frames[-1].full().shape
    print(json.dumps(results))


main()
