"""A screen as a PNG at twice its size. Pillow tries every filter on each row, which is five times slower."""

import struct

import numpy as np
from PIL import Image
from zlib_ng import zlib_ng

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_DEPTH, _RGB = 8, 2
_AS_ABOVE = 2
"""The filter that makes a repeated row all zeros."""


def doubled_png(screen: Image.Image) -> bytes:
    """The screen must be in RGB."""
    width, height = 2 * screen.width, screen.height
    rows = np.zeros((height, 2, 1 + 3 * width), np.uint8)
    rows[:, 0, 1:] = np.asarray(screen.resize((width, height), Image.Resampling.NEAREST)).reshape(height, -1)
    rows[:, 1, 0] = _AS_ABOVE
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", width, 2 * height, _DEPTH, _RGB),
        b"IDAT" + zlib_ng.compress(rows.data),
        b"IEND",
    )
    return _SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib_ng.crc32(chunk).to_bytes(4) for chunk in chunks
    )
