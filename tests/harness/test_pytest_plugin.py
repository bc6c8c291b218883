import subprocess
import sys
from importlib.metadata import distribution

import pytest

import labelspec
from tests.support import ROOT

pytestmark = pytest.mark.thorough

EXAMPLE = (ROOT / "conformance/examples/python/harmonic.py").read_text()
FAULTY = EXAMPLE.replace('{"scores": scores}', '{"scores": scores + (len(W) == 7)}')


def pytest_on(folder, source, options="", *arguments):
    (folder / "mine.py").write_text(source)
    test = f"test_mine = conformance_tests('mine.py', cases=20, max_size=140, {options})"
    (folder / "test_mine.py").write_text(f"from labelspec.pytest_plugin import conformance_tests\n{test}\n")
    command = [sys.executable, "-B", "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_shards_become_items_that_xdist_can_spread(tmp_path):
    assert "3 passed" in pytest_on(tmp_path, EXAMPLE, "shards=3", "-n", "2")


def test_a_failure_shows_its_counterexample(tmp_path):
    output = pytest_on(tmp_path, FAULTY)
    assert "FAILED test_mine.py::test_mine[harmonic]" in output
    assert "Replay: labelspec replay .labelspec/harmonic-" in output


def test_known_causes_are_strict_expected_failures_that_hide_nothing(tmp_path):
    (tmp_path / "mine.py").write_text(FAULTY)
    options, known = {"cases": 20, "max_size": 140, "baseline": tmp_path / "known.json"}, "baseline='known.json'"
    causes = len(labelspec.check(tmp_path / "mine.py", update_baseline=True, **options).known)
    assert f"1 passed, 1 skipped, {causes} xfailed" in pytest_on(tmp_path, FAULTY, known)
    assert "The baseline cannot speak for" in pytest_on(tmp_path, FAULTY, f"{known}, seed=3")
    mended = pytest_on(tmp_path, EXAMPLE, known)
    assert (f"{causes + 1} failed" in mended, "now pass; none is new" in mended) == (True, True)
    assert "now fails differently" in pytest_on(tmp_path, FAULTY.replace("scores + (", "scores - ("), known)
    assert "failed anew" in pytest_on(tmp_path, FAULTY.replace("== 7", "in (5, 7)"), known)


def test_a_candidate_that_claims_nothing_is_an_error(tmp_path):
    assert "1 error" in pytest_on(tmp_path, "")


def test_other_projects_pytest_runs_load_nothing():
    assert [point.group for point in distribution("labelspec").entry_points] == ["console_scripts"]
