"""Small synthetic files, written with the folders that they need."""

import numpy as np
from PIL import Image


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def image(path, size=(200, 100), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(list(path.name.encode())).integers(255, size=(*size[::-1], 3))
    Image.fromarray(noise.astype(np.uint8)).save(path, **options)
    return path
