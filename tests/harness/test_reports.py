"""The views of a report."""

import os
import warnings
from io import StringIO
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from rich.console import Console

import labelspec
from labelspec._support.files import write_atomically
from labelspec.report.comparison import print_comparison
from labelspec.report.junit import junit_xml
from tests.candidates.base.harmonic import FloatHarmonic
from tests.candidates.catalogue import FAULTY, in_process


class Warns(FloatHarmonic):
    def harmonic(self, W, labeled, Y):
        if len(W) < 3:
            return super().harmonic(W, labeled, Y)
        warnings.warn("gave up", stacklevel=1)
        return {"scores": 2 + np.array(super().harmonic(W, labeled, Y)["scores"]) * 2}


@pytest.fixture(scope="module")
def reports():
    return [
        labelspec.check(in_process(c), frozen=True)
        for c in (FAULTY["solve_counting:CapIsExclusive"], Warns, FloatHarmonic)
    ]


def test_junit_has_a_test_for_each_clause_and_the_counterexample(reports):
    failing, _, passing = (ElementTree.fromstring(junit_xml(report)) for report in reports)
    assert "budget-exhausted" in failing.find(".//testcase[@name='solve.budget']/failure").text
    assert failing.find(".//property[@name='seed']").get("value") == "0"
    assert (passing.get("failures"), passing.get("errors")) == ("0", "0")
    assert int(passing.get("tests")) == len(reports[2].ops[0].clauses) + 1 + len(reports[2].not_run)
    # The junit-10 schema allows no other attribute on the root.
    assert set(passing.attrib) <= {"name", "time", "tests", "failures", "errors"}


def test_the_json_report_reads_back(reports):
    assert msgspec.json.decode(msgspec.json.encode(reports[0]), type=labelspec.Report) == reports[0]


def test_the_comparison_tells_the_kinds_apart(reports):
    print_comparison(Console(file=(screen := StringIO()), width=30), reports)
    rows = {words[0]: words[1:] for words in map(str.split, screen.getvalue().splitlines()) if words}
    assert rows["solve.budget"] == ["silent", "–", "–"]
    assert rows["harmonic.boundary"] == ["–", "warned", "pass*"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(labelspec.LabelspecError, match="No space left"):
        write_atomically(tmp_path / "r.json", b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("r.json", "old")]
