"""Helpers that several test modules share."""

import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import strategies as st

from labelspec.running.api import check

ROOT = Path(__file__).resolve().parent.parent
WORKED_CASES = {row["id"]: row for row in map(json.loads, (ROOT / "tests/cases.jsonl").read_text().splitlines())}


def labelspec(*arguments, cwd, command=(sys.executable, "-m", "labelspec"), **options):
    done = subprocess.run(
        [*command, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=240, **options
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    done.text = " ".join((done.stdout + done.stderr).split())
    return done


def path_graph(*weights):
    W = [[0] * (len(weights) + 1) for _ in range(len(weights) + 1)]
    for i, weight in enumerate(weights):
        W[i][i + 1] = W[i + 1][i] = weight
    return W


def complete_graph(n):
    return [[int(i != j) for j in range(n)] for i in range(n)]


@st.composite
def graphs(draw, *, anchored=True):
    """Drawn edge by edge, apart from the suite's own generators."""
    n = draw(st.integers(2, 6))
    W = [[Fraction(0)] * n for _ in range(n)]
    for i, j in combinations(range(n), 2):
        if draw(st.booleans()) or (anchored and j == i + 1):
            W[i][j] = W[j][i] = Fraction(draw(st.integers(1, 20)), draw(st.integers(1, 5)))
    return W, sorted(draw(st.sets(st.integers(0, n - 1), min_size=1, max_size=n - 1)))


def required_tool(name):
    """CI installs every tool, so there a missing one is a failure."""
    if not shutil.which(name):
        (pytest.fail if os.environ.get("LABELSPEC_TEST_ALL") else pytest.skip)(f"{name} is not installed")
    return name


SMALL_ONLY = ("--max-size", "140")
"""This leaves out the ladder, which has tests of its own."""


def check_small(target, **options):
    return check(target, max_size=140, **options)


def as_on_an_old_cpu():
    """Gives an environment in which OpenBLAS and NumPy use other kernels, and so round and sort otherwise."""
    from numpy._core._multiarray_umath import __cpu_dispatch__

    return os.environ | {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
