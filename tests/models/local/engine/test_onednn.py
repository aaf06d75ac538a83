"""What oneDNN's products keep between calls."""

import os
import subprocess
import sys

import pytest
import torch

from grounding.models.local.engine import onednn
from tests.support import ROOT

GROWTH = """
import psutil, torch
from grounding.models.local.engine import memory, onednn

packed = onednn.pack(torch.zeros(256, 256))
for rows in range(1, 801):
    onednn.linear(torch.zeros(rows, 256), packed)
    if rows in (200, 800):
        memory.return_freed_memory()
        print(psutil.Process().memory_info().rss / 2**20)
"""


@pytest.mark.skipif(not onednn.can_pack(torch.float32), reason="needs oneDNN")
def test_memory_does_not_grow_with_the_number_of_shapes():
    unset = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    printed = subprocess.check_output([sys.executable, "-c", GROWTH], cwd=ROOT, env=unset)
    early, late = map(float, printed.split())
    assert late - early < 30
