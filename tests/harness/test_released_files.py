"""What users stored with 0.1.0 still opens, whole and with the same meaning."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

import labelspec
from labelspec.cases.baseline_file import read_baseline
from labelspec.running.merging import read_report
from tests.support import labelspec as run

pytestmark = pytest.mark.thorough


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("released"), tmp_path / "released")


def holds(now, before):
    if isinstance(before, dict):
        return all(name in now and holds(now[name], value) for name, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_a_report_keeps_every_field_and_can_be_shown(folder):
    stored = folder / "report.json"
    assert holds(json.loads(msgspec.json.encode(read_report(stored))), json.loads(stored.read_text()))
    merged = run("merge", "report.json", "--html", "r.html", "--junit", "r.xml", cwd=folder)
    assert merged.returncode == 1
    assert json.loads(stored.read_text())["failures"][0]["detail"] in merged.text


def test_a_baseline_still_gates_and_an_update_migrates_it_whole(folder):
    candidate, path = folder / "candidate.py", folder / "baseline.json"
    options, entries = {"baseline": path, "cases": 100, "max_size": 140}, json.loads(path.read_text())["entries"]
    opened = [entry for cause in read_baseline(path).causes for entry in cause.entries]
    assert sorted(msgspec.to_builtins(opened), key=lambda entry: entry["id"]) == entries
    before = labelspec.check(candidate, **options)
    assert (before.verdict, before.counts.uncovered > 0) == ("pass", True)
    assert before.counts.known == len(entries)

    labelspec.check(candidate, update_baseline=True, **options)
    (cause,) = read_baseline(path).causes
    assert {entry["id"][:10] for entry in entries} <= set(cause.cases)
    after = labelspec.check(candidate, **options)
    assert (after.verdict, after.counts.uncovered, after.counts.known) == ("pass", 0, cause.count)


@pytest.mark.parametrize("fault", ["len(mass) in (5, 7)", "False"])
def test_a_baseline_of_version_1_is_still_red_on_a_change(folder, fault):
    candidate = folder / "candidate.py"
    candidate.write_text(candidate.read_text().replace("len(mass) == 7", fault))
    assert labelspec.check(candidate, baseline=folder / "baseline.json", frozen=True).verdict == "fail"


def test_a_case_and_a_vector_replay(folder):
    (failure,) = labelspec.replay(folder / "case.json", folder / "candidate.py").failures
    saved = json.loads((folder / "case.json").read_text())
    assert (failure.expected, failure.observed) == (saved["expected"], saved["observed"])
    vector = json.loads((folder / "vectors.jsonl").read_text().splitlines()[0])
    assert labelspec.replay(vector, folder / "candidate.py").verdict == "pass"


def test_a_verification_keeps_every_field(folder):
    stored = (folder / "verification.json").read_bytes()
    opened = msgspec.json.decode(stored, type=labelspec.Verification)
    assert holds(json.loads(msgspec.json.encode(opened)), json.loads(stored))
    assert opened.exit_status == 1
