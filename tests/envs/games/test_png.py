import io
import random

import pytest
from PIL import Image

from ch_ray.envs.games.png import doubled_png


@pytest.mark.parametrize("size", [(160, 144), (240, 160)])
def test_pillow_reads_the_screen_back_at_twice_its_size(size):
    screen = Image.frombytes("RGB", size, random.Random(0).randbytes(3 * size[0] * size[1]))
    Image.open(io.BytesIO(doubled_png(screen))).verify()
    read = Image.open(io.BytesIO(doubled_png(screen)))
    assert (read.mode, read.size) == ("RGB", (2 * size[0], 2 * size[1]))
    assert read.tobytes() == screen.resize(read.size, Image.Resampling.NEAREST).tobytes()
