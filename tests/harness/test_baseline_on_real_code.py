"""The gate on NumPy and SciPy code, whose failures move with the CPU and the stopping rule."""

import platform

import pytest

from tests.support import SMALL_ONLY, as_on_an_old_cpu, labelspec

pytestmark = pytest.mark.thorough

SOLVER = """
import numpy as np

def harmonic(W, labeled, Y):
    free = np.setdiff1d(np.arange(len(W)), labeled)
    M, right = (np.diag(W.sum(1)) - W)[np.ix_(free, free)], W[np.ix_(free, labeled)] @ Y
    scores = np.zeros((len(W), Y.shape[1]))
    scores[labeled] = Y
    scores[free] = np.linalg.solve(M.T @ M, M.T @ right)
    return {"scores": scores}
"""
GATE = ("check", "--baseline", "known.json", "--cases", 500, *SMALL_ONLY)


def test_noise_stays_green_and_a_dropped_batch_does_not(tmp_path):
    (tmp_path / "mine.py").write_text(SOLVER)
    assert "Baseline: Added" in labelspec(*GATE, "--update-baseline", "--jobs", 2, "mine.py", cwd=tmp_path).text
    assert "Nothing was added" in labelspec(*GATE, "--update-baseline", "mine.py", cwd=tmp_path).text
    if platform.machine() == "x86_64":
        assert labelspec(*GATE, "mine.py", cwd=tmp_path, env=as_on_an_old_cpu()).returncode == 0
    # Another order of summation rounds otherwise on any machine.
    (tmp_path / "mine.py").write_text(SOLVER.replace("M.T @ M", "M[::-1].T @ M[::-1]"))
    reordered = labelspec(*GATE, "mine.py", cwd=tmp_path)
    assert (reordered.returncode, "turns on rounding" in reordered.text) == (0, True)
    dropped = SOLVER.replace("    return", "    scores[free[free >= max(64, len(W) // 64 * 64)]] = 0\n    return")
    (tmp_path / "mine.py").write_text(dropped)
    assert "Does not conform" in labelspec(*GATE, "mine.py", cwd=tmp_path).text


def test_a_tighter_tolerance_is_told_from_a_looser_one(tmp_path):
    labelspec(*GATE, "--update-baseline", "scipy-cg", cwd=tmp_path)
    tighter = labelspec(*GATE, "scipy-cg", "--set", "rtol=1e-9", cwd=tmp_path)
    assert (tighter.returncode, "now pass" in tighter.text, "Does not conform" in tighter.text) == (1, True, False)
    assert "Does not conform" in labelspec(*GATE, "scipy-cg", "--set", "rtol=1e-3", cwd=tmp_path).text


def test_a_stopping_rule_that_moves_within_the_claimed_accuracy_is_noticed(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from labelspec.candidates.adapters.sklearn_adapter import OnSparseGraphs\n"
        "class Mine(OnSparseGraphs):\n"
        "    claims = {'harmonic': OnSparseGraphs.claims['harmonic']}\n"
        "    propagate = spread = None\n"
    )
    gate = ("check", "--baseline", "known.json", "--frozen", "mine.py:Mine")
    labelspec(*gate, "--update-baseline", cwd=tmp_path)
    for tol, status, said in ((1e-3, 0, "Conforms"), (2e-3, 1, "typical error grew"), (5e-4, 1, "typical error fell")):
        done = labelspec(*gate, "--set", f"tol={tol}", cwd=tmp_path)
        assert (done.returncode, said in done.text) == (status, True)
