"""Large cases as a user meets them: the climb, its verdict, and the files that hold a large failure."""

import json
import time
from hashlib import sha256

import numpy as np
import pytest
from jsonschema import validate
from scipy import sparse

import labelspec
from labelspec.ladder.building import built, shapes_of
from labelspec.ladder.recipes import Recipe
from labelspec.ops import claimed
from labelspec.report.terminal import failure_text
from labelspec.running.merging import merged_shards
from labelspec_tables import OPS
from tests.candidates.base.harmonic import ExactHarmonic, FloatHarmonic
from tests.candidates.base.risk import ExactRisk
from tests.candidates.base.solve import LiteralSolve
from tests.candidates.catalogue import CORRECT, in_process, large_results
from tests.support import ROOT
from tests.support import labelspec as run

pytestmark = pytest.mark.thorough

QUICK = {"generated": True, "cases": 5, "max_size": 300}
SOURCE = """
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

claims = {"harmonic": {"graph": "sparse"}}

def harmonic(W, labeled, Y):
    n = W.shape[0]
    free, scores = np.setdiff1d(np.arange(n), labeled), np.zeros((n, Y.shape[1]))
    scores[labeled] = Y
    if len(free):
        M = (sparse.diags_array(W.sum(axis=1)) - W).tocsr()[free][:, free]
        scores[free] = splu(M.tocsc(), diag_pivot_thresh=0).solve(W[free] @ scores)
    scores[256:] = 0
    return {"scores": scores}
"""


class LosesRowsPast200(FloatHarmonic):
    def harmonic(self, W, labeled, Y):
        scores = np.array(super().harmonic(W, labeled, Y)["scores"])
        scores[200:] = 0
        return {"scores": scores}


def test_a_large_failure_is_narrowed_saved_and_replayed(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    options = "--generated", "--cases", 20, "--max-size", 600, "--jobs", 2
    done = run("check", "mine.py", *options, "--json", "r.json", "--html", "r.html", "--junit", "r.xml", cwd=tmp_path)
    assert done.returncode == 1
    assert "right at 256 vertices; at 257, row 256 of scores is zero" in done.text
    assert "vertex 256 unlabeled, joined to" in done.text
    report = json.loads((tmp_path / "r.json").read_text())
    validate(report, json.loads((ROOT / "spec/schemas/report.json").read_text()))
    (failure,) = report["failures"]
    assert {"weighted", "shuffled"} <= set(failure["input"]["recipe"]["without"])
    assert (tmp_path / failure["file"]).stat().st_size < 1500
    assert run("replay", failure["file"], "mine.py", cwd=tmp_path).returncode == 1
    assert len(json.loads(run("expand", failure["file"], cwd=tmp_path).stdout)["W"]["indptr"]) == 258
    (tmp_path / "mine.py").write_text(SOURCE.replace("scores[256:] = 0", "pass"))
    assert run("replay", failure["file"], "mine.py", cwd=tmp_path).returncode == 0


def test_a_baseline_holds_a_large_failure_until_it_changes(tmp_path):
    gate = {"baseline": tmp_path / "known.json", "cases": 5, "max_size": 300}
    made = labelspec.check(in_process(LosesRowsPast200), update_baseline=True, **gate)
    (recorded,) = made.recorded
    assert (recorded.size, recorded.large.right_at) == (201, 200)
    (cause,) = json.loads(gate["baseline"].read_text())["causes"]
    assert len(json.dumps(cause)) < 1000
    assert labelspec.check(in_process(LosesRowsPast200), **gate).counts.known >= made.known[0].count > 1
    assert {entry.reason for entry in labelspec.check(in_process(FloatHarmonic), **gate).stale} == {"it now passes"}
    # An update that never tried the entry must keep it.
    labelspec.check(in_process(FloatHarmonic), update_baseline=True, **gate | {"max_size": 100})
    assert [kept["example"] for kept in json.loads(gate["baseline"].read_text())["causes"]] == [cause["example"]]


def test_a_fault_seen_only_at_size_keeps_its_own_cause():
    class AlsoWrongAtThree(LosesRowsPast200):
        def harmonic(self, W, labeled, Y):
            return {"scores": super().harmonic(W, labeled, Y)["scores"] * (1 + (len(W) == 3))}

    report = labelspec.check(in_process(AlsoWrongAtThree), **QUICK | {"cases": 60})
    assert {failure.size for failure in report.failures} == {3, 201}


def test_a_fault_of_every_size_is_shown_only_when_small():
    class Doubles(FloatHarmonic):
        def harmonic(self, W, labeled, Y):
            return {"scores": 2 * np.array(super().harmonic(W, labeled, Y)["scores"])}

    report = labelspec.check(in_process(Doubles), **QUICK)
    assert report.ops[0].largest > 150
    assert not any(failure.large for failure in report.failures)
    assert sum(failure.count for failure in report.failures) == report.counts.failed


def test_being_slow_ends_the_climb_and_is_no_failure():
    def harmonic(W, labeled, Y):
        if len(W) > 200:
            time.sleep(60)
        return FloatHarmonic().harmonic(W, labeled, Y)

    report = labelspec.check(harmonic, generated=True, cases=5, timeout=3)
    assert (report.verdict, len(report.ops[0].too_slow)) == ("pass", 3)
    assert report.ops[0].largest <= 200
    assert "Too slow for some large cases" in report.summary


def test_a_crash_at_size_fails_unless_the_size_is_claimed():
    class Bounded(FloatHarmonic):
        def harmonic(self, W, labeled, Y):
            if len(W) > 170:
                raise MemoryError
            return super().harmonic(W, labeled, Y)

    (failure,) = labelspec.check(in_process(Bounded), **QUICK).failures
    assert "right at 170 vertices; at 171, it refused" in " ".join(failure_text(failure).split())
    report = labelspec.check(in_process(Bounded), generated=True, cases=5, claims={"harmonic": {"max_size": 170}})
    assert (report.verdict, report.ops[0].largest) == ("pass", 170)
    assert "up to 170 vertices" in report.summary
    assert "max_size 170" in report.summary


def test_shards_share_the_rungs():
    whole = labelspec.check(in_process(ExactRisk), **QUICK)
    merged = merged_shards([labelspec.check(in_process(ExactRisk), shard=(index, 2), **QUICK) for index in (1, 2)])
    assert (merged.cases, merged.ops[0].largest) == (whole.cases, 300)


def test_a_dense_candidate_hears_of_the_sparse_form():
    report = labelspec.check(in_process(FloatHarmonic), generated=True, cases=5, shard=(1, 13))
    assert report.notes == [
        'The claim graph "sparse" would take harmonic past 70,000 vertices, with W in compressed rows.'
    ]


def test_an_exact_candidate_that_turns_to_floats_is_caught():
    class RoundsWhenLarge(ExactHarmonic):
        def harmonic(self, W, labeled, Y):
            scores = super().harmonic(W, labeled, Y)["scores"]
            return {"scores": [[float(x) for x in row] for row in scores]}

    assert not next(large_results(ExactHarmonic, only=("chain", 161))).violations
    assert next(large_results(RoundsWhenLarge, only=("chain", 161))).violations


def test_any_constant_is_right_on_a_large_unanchored_component():
    (result,) = large_results(CORRECT["harmonic_unusual_methods:ExactIslandsAtLongFractions"], only=("columns", 17))
    assert not result.violations


def test_a_literal_candidate_is_compared_bit_for_bit_at_size():
    class LastBitOff(LiteralSolve):
        def solve(self, **given):
            output = super().solve(**given)
            return output | {"columns": np.nextafter(output["columns"], 9)}

    assert not next(large_results(LiteralSolve, only=("chain", 161))).violations
    assert next(large_results(LastBitOff, only=("chain", 161))).clauses == ["literal.bits"]


class SparseOnly:
    array_forms = True

    def harmonic(self, W, labeled, Y):
        if not sparse.issparse(W):
            raise TypeError("W must be sparse")
        return FloatHarmonic().harmonic(W.toarray().astype(float), labeled, Y)


def test_a_sparse_candidate_is_identified_and_gets_other_formats():
    class ReadsEveryFormAsRows(SparseOnly):
        def harmonic(self, W, labeled, Y):
            return super().harmonic(sparse.csr_array((W.data, W.indices, W.indptr), W.shape), labeled, Y)

    (found,) = labelspec.identify(in_process(SparseOnly)).ops
    assert (found.fits, found.claims) == (True, {"graph": "sparse"})
    options = {"claims": {"harmonic": found.claims}, "generated": True, "cases": 30, "max_size": 140}
    assert labelspec.check(in_process(SparseOnly), **options).verdict == "pass"
    assert "given a coo_array" in labelspec.check(in_process(ReadsEveryFormAsRows), **options).failures[0].detail


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"recipe": {"shape": "chian", "extent": 200, "seed": 0}}, "no large case of the shape 'chian'"),
        ({"recipe": {"shape": "chain", "extent": 10**9, "seed": 0}}, "from 24 to 2,053"),
        ({"recipe": {"version": 2, "shape": "chain", "extent": 200, "seed": 0}}, "version"),
        ({"W": {"indptr": [0, 1, 3], "indices": [1, 0], "data": [1, 1]}, "labeled": [0], "Y": [[1]]}, "indptr"),
        ({"W": {"indptr": [0, 1, 2], "indices": [1, 2], "data": [1, 1]}, "labeled": [0], "Y": [[1]]}, "row 1"),
        ({"W": {"indptr": [0] * 9000, "indices": [], "data": []}, "labeled": [0], "Y": [[1]]}, "limit is 2,100"),
    ],
)
def test_a_bad_stored_input_is_refused(given, cause):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        labelspec.replay({"op": "harmonic", "input": given}, in_process(FloatHarmonic))


def test_stored_recipes_keep_their_meaning():
    """A change to a builder changes what users' files stand for, so it needs a new shape or version."""
    digest = sha256()
    for op in (claimed(name, "binary64", {}) for name in OPS):
        for shape in shapes_of(op).values():
            digest.update(built(op, Recipe(shape=shape.name, extent=30, seed=1)).request)
    assert digest.hexdigest()[:16] == "038185c71adb8b2a"
