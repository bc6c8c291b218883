"""A pass covers all that was offered, or says what it left out. A fault in labelspec is never a verdict."""

import json
from io import StringIO
from types import ModuleType

import pytest
from flint import fmpq
from rich.console import Console

import labelspec
from labelspec.candidates.host import Host
from labelspec.ops.base import Draft
from labelspec.ops.cholesky import Cholesky, CholeskyInput
from labelspec.ops.harmonic import Harmonic
from labelspec.ops.risk import Risk
from labelspec.report.comparison import print_comparison
from labelspec.report.junit import junit_xml
from labelspec.report.pages import comparison_page, report_page
from labelspec.report.terminal import print_report
from labelspec.running.merging import merged_shards
from tests.candidates.base.cholesky import ExactCholesky
from tests.candidates.base.harmonic import ExactHarmonic
from tests.candidates.base.risk import ExactRisk
from tests.candidates.base.solve import LiteralSolve
from tests.candidates.catalogue import in_process, results
from tests.support import check_small

CHOLESKY = "def cholesky(M): ...\n"


def module_of(source, name="mine"):
    module = ModuleType(name)
    module.native = source if name == "native" else module_of("def harmonic(weights, labeled, Y): ...", "native")
    exec(source, vars(module))
    return module


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("harmonic = native.harmonic", "`harmonic` is meant as the op of that name, since it cannot be called with W"),
        ("from math import hypot as harmonic", "`harmonic` is meant"),
        ("def solve(A, b): ...", "`solve` is meant"),
        ("def solve(A, b, **options): ...", r"ops = \['cholesky'\] leaves it out"),
        ("ops = ['harmonik']", "names 'harmonik', for which there is no function"),
    ],
)
def test_a_function_that_may_not_be_an_op_stops_the_run(source, cause):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        Host(module_of(CHOLESKY + source))


@pytest.mark.parametrize(
    ("source", "ops"),
    [
        ("def solve(A, b): ...\nops = ['cholesky']", ["cholesky"]),
        ("harmonic = native.harmonic\nops = ['harmonic', 'cholesky']", ["harmonic", "cholesky"]),
        ("harmonic = native.harmonic\nclaims = {'harmonic': {}}", ["harmonic", "cholesky"]),
        ("def affinity(points, kernel, gamma): ...", ["cholesky", "affinity"]),
    ],
)
def test_the_user_chooses(source, ops):
    assert list(Host(module_of(CHOLESKY + source)).hello.ops) == ops


def test_a_librarys_namesake_is_left_out_and_named():
    hello = Host(module_of(CHOLESKY + "from scipy.linalg import solve")).hello
    assert (list(hello.ops), hello.notes[0][:30]) == (["cholesky"], "`solve` is scipy's own functio")


class TwoOps(ExactRisk, ExactCholesky):
    pass


def views(report):
    screen = Console(file=StringIO(), width=200)
    print_report(screen, report)
    yield screen.file.getvalue()
    screen = Console(file=StringIO(), width=200)
    print_comparison(screen, [report])
    yield screen.file.getvalue()
    yield from (view.decode() for view in (junit_xml(report), report_page(report), comparison_page([report])))


@pytest.mark.parametrize(
    ("options", "left_out"),
    [
        ({"only": "risk", "cases": 5}, ["the claimed op cholesky"]),
        ({"cases": 5, "max_size": 20}, ["cases of a size above 20"]),
        ({"frozen": True}, ["generated cases"]),
        (
            {"generated": True, "cases": 9, "shard": (2, 3), "max_size": 99},
            ["the frozen vectors", "cases of a size above 99", "every shard but 2/3"],
        ),
    ],
)
def test_every_view_names_what_was_not_run(options, left_out):
    report = labelspec.check(in_process(TwoOps), **options)
    assert (report.verdict, report.not_run) == ("pass", left_out)
    assert all(part in view for view in views(report) for part in left_out)


def test_a_replay_and_a_merge_name_only_what_was_not_run():
    replayed = labelspec.replay({"op": "cholesky", "input": {"M": [[4]]}}, in_process(TwoOps))
    assert (
        replayed.summary
        == "Conforms on 1 case, up to 1 row. Not run: the claimed op risk; the frozen vectors; generated cases."
    )
    shards = [labelspec.check(in_process(ExactRisk), cases=5, shard=(index, 2)) for index in (1, 2)]
    assert "Not run" not in merged_shards(shards).summary


class Renumbers(ExactHarmonic):
    """Its scores are a little off, by an amount that depends on the numbering."""

    def harmonic(self, **given):
        rows = super().harmonic(**given)["scores"]
        return {"scores": [[x + vertex for x in row] for vertex, row in enumerate(rows)]}


def test_a_broken_relation_fails_replays_and_can_be_recorded(monkeypatch, tmp_path):
    """The judge is blinded, so that only a relation can see the fault."""
    monkeypatch.setattr(Harmonic, "judge", lambda *_: None)
    report = check_small(in_process(Renumbers), generated=True, cases=200, save=tmp_path)
    failure = next(failure for failure in report.failures if failure.clause == "relation.renumbering")
    assert (report.exit_status, failure.recurs_alone) == (1, True)
    assert json.loads((tmp_path / f"harmonic-{failure.id}.json").read_text())["related"]["input"]
    assert labelspec.replay(failure.file, in_process(Renumbers)).failures[0].clause == "relation.renumbering"
    assert labelspec.replay(failure.file, in_process(ExactHarmonic)).verdict == "pass"

    gate = {"baseline": tmp_path / "known.json", "cases": 200}
    assert check_small(in_process(Renumbers), update_baseline=True, **gate).recorded
    assert check_small(in_process(Renumbers), **gate).counts.known >= report.counts.failed > 0
    assert check_small(in_process(ExactHarmonic), **gate).stale


def test_a_fault_in_a_judge_is_ours(monkeypatch):
    monkeypatch.setattr(Risk, "judge", lambda *_: int("one"))
    report = labelspec.check(in_process(ExactRisk), frozen=True)
    assert (report.exit_status, report.failures) == (2, [])
    assert "fault in labelspec itself, not in the candidate: ValueError" in report.problems[0]


def test_an_illegal_generated_input_is_ours(monkeypatch):
    monkeypatch.setattr(
        Cholesky, "construct", lambda *_: [Draft(CholeskyInput([[fmpq(2), fmpq(1)], [fmpq(0), fmpq(2)]]))]
    )
    report = check_small(in_process(ExactCholesky), cases=1)
    assert (report.exit_status, report.counts.inconclusive) == (2, 0)
    assert "symmetric" in report.problems[0]


def test_a_literal_solver_is_held_to_the_proved_properties():
    class Doubles(LiteralSolve):
        def solve(self, **given):
            output = super().solve(**given)
            return output | {"columns": [[2 * x for x in column] for column in output.get("columns", [])]}

    broken = {clause for result in results(Doubles, frozen=True) for clause in result.clauses}
    assert {"property.maximum-principle", "property.simplex", "literal.bits"} <= broken
