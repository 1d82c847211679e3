"""A GIF written frame by frame. Pillow's `save_all` would hold every frame in memory, twice."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from odrace_ros.compiled.records import Array

UNCHANGED = 255
KEEP = 1  # A frame stays under the next.
TRAILER = b";"


def write_gif(file: BinaryIO, pictures: Iterable[Array], milliseconds: int) -> None:
    """The pictures are RGBA arrays of one size. Each frame holds only the pixels that differ from the last."""
    before = None
    for picture in pictures:
        pixels = picture.view(np.uint32)[..., 0].copy()
        frame = _frame_of(pixels, np.ones(pixels.shape, bool) if before is None else pixels != before)
        if before is None:
            file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        file.writelines(
            GifImagePlugin.getdata(
                frame, duration=milliseconds, transparency=UNCHANGED, disposal=KEEP, include_color_table=True
            )
        )
        before = pixels
    file.write(TRAILER)


def _frame_of(pixels: Array, changed: Array) -> Image.Image:
    changed[0, 0] = True  # A palette cannot be made from no pixel.
    strip = Image.frombytes("RGB", (int(changed.sum()), 1), pixels[changed].tobytes(), "raw", "RGBX")
    strip = strip.quantize(UNCHANGED, Image.Quantize.FASTOCTREE)
    indices = np.full(pixels.shape, UNCHANGED, np.uint8)
    indices[changed] = np.asarray(strip)[0]
    frame = Image.fromarray(indices)
    frame.putpalette(bytes(strip.getpalette() or []).ljust(3 * 256, b"\0"))
    return frame
