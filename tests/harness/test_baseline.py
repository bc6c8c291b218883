"""The gate: a known fault hides no new one, and does not turn it red by itself."""

import json
import warnings

import pytest

import labelspec
from labelspec.cases.baseline_file import read_baseline
from labelspec.running.merging import merged_shards
from tests.candidates.base.harmonic import FloatHarmonic
from tests.candidates.base.risk import ExactRisk
from tests.candidates.catalogue import FAULTY, in_process
from tests.support import check_small


def off_by(error, when, warns=lambda n: False):
    class Faulty(ExactRisk):
        def risk(self, **given):
            risks, n = list(super().risk(**given)["risks"]), len(given["mass"])
            if warns(n):
                warnings.warn("this may be wrong", stacklevel=1)
            return {"risks": [risks[0] + error * when(n), risks[1]]}

    return Faulty


KNOWN = off_by(1, lambda n: n == 3)


@pytest.fixture
def gate(tmp_path):
    def check(candidate, **options):
        return check_small(in_process(candidate), baseline=check.path, **{"cases": 40} | options)

    check.path = tmp_path / "new folder" / "baseline.json"
    return check


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))


def test_known_failures_pass_and_an_update_changes_nothing(gate):
    first = gate(KNOWN, update_baseline=True)
    written = gate.path.read_text()
    assert (first.verdict, first.failures, len(first.recorded)) == ("pass", [], 1)
    (cause,) = json.loads(written)["causes"]
    assert first.baseline_changes == [f"Added {cause['clause']} in risk: silently wrong, on {cause['count']} cases."]
    assert len(cause["example"]["input"]["mass"]) == 3
    report = gate(KNOWN)
    assert (report.verdict, report.counts.known, report.not_run[:-1]) == ("pass", cause["count"], [])
    assert report.cases >= check_small(in_process(KNOWN), cases=40).cases
    again = gate(KNOWN, update_baseline=True)
    assert (again.recorded, again.baseline_changes) == ([], ["Nothing was added or dropped."])
    assert gate.path.read_text() == written


@pytest.mark.parametrize(
    ("later", "is_worse", "said"),
    [
        (off_by(1, lambda n: n in (3, 5)), True, "failed anew, or in a worse way"),
        (off_by(2, lambda n: n == 3), True, "failed anew, or in a worse way"),
        (off_by(1, lambda n: n == 3, warns=lambda n: n == 3), False, "known failures now fail less badly; none is new"),
        (ExactRisk, False, "known failures now pass; none is new"),
        (FloatHarmonic, False, "no longer claimed; none is new"),
    ],
)
def test_any_change_is_red_until_it_is_recorded(gate, later, is_worse, said):
    gate(KNOWN, update_baseline=True)
    report = gate(later)
    assert (report.verdict, bool(report.failures), said in report.summary) == ("fail", is_worse, True)
    assert ("--update-baseline --cases 40 --max-size 140" in report.summary) != is_worse
    gate(later, update_baseline=True)
    assert gate(later).verdict == "pass"


def test_a_fault_that_only_generated_cases_reach_is_red_and_is_not_shrunk_into_the_known_one(gate):
    gate(KNOWN, update_baseline=True, cases=200)
    later = off_by(1, lambda n: n == 3 or n > 64)
    assert gate(later, frozen=True).verdict == "pass"
    (failure,) = gate(later, cases=200).failures
    assert failure.size == 65
    assert labelspec.replay(failure, in_process(KNOWN)).verdict == "pass"


def test_a_fault_at_size_is_red_under_a_known_one(tmp_path):
    options = {"baseline": tmp_path / "known.json", "cases": 5, "max_size": 600}
    labelspec.check(in_process(KNOWN), update_baseline=True, **options)
    (failure,) = labelspec.check(in_process(off_by(1, lambda n: n == 3 or n > 256)), **options).failures
    assert (failure.size, failure.large.right_at) == (257, 256)


def test_a_machine_that_climbs_fewer_rungs_is_green_and_forgets_none(tmp_path):
    known, options = in_process(off_by(1, lambda n: n > 256)), {"baseline": tmp_path / "known.json", "cases": 5}
    labelspec.check(known, update_baseline=True, max_size=1200, **options)
    before = read_baseline(options["baseline"])
    assert labelspec.check(known, max_size=300, **options).verdict == "pass"
    labelspec.check(known, update_baseline=True, max_size=140, **options)
    after = read_baseline(options["baseline"])
    assert (after.causes, after.coverage["risk"].rungs) == (before.causes, before.coverage["risk"].rungs)


@pytest.mark.parametrize("always", [False, True])
def test_a_warning_that_falls_silent_is_red_even_beside_an_unrelated_one(gate, always):
    def with_notice(candidate):
        class Notices(candidate):
            def risk(self, **given):
                if always:
                    warnings.warn("no GPU was found", stacklevel=1)
                return super().risk(**given)

        return Notices

    gate(with_notice(off_by(1, lambda n: n == 3, warns=lambda n: n == 3)), update_baseline=True)
    assert [failure.kind for failure in gate(with_notice(KNOWN)).failures] == ["silently wrong"]


@pytest.mark.parametrize("options", [{"seed": 5}, {"cases": 120}])
def test_cases_that_the_baseline_cannot_speak_for_are_run_and_accounted_for(gate, options):
    recorded = gate(KNOWN, update_baseline=True)
    report = gate(KNOWN, **options)
    assert (report.verdict, report.counts.uncovered > 0, report.cases > recorded.cases) == ("pass", True, True)
    assert f"they ran, and {report.counts.uncovered} failed" in report.summary
    assert report.counts.known == gate(KNOWN).counts.known
    assert gate(off_by(1, lambda n: n in (3, 5)), **options).verdict == "fail"


def test_fewer_cases_are_honoured_and_said(gate):
    recorded = gate(KNOWN, update_baseline=True)
    report = gate(KNOWN, cases=10)
    assert (report.verdict, report.cases < recorded.cases) == ("pass", True)
    assert any("more generated cases than the 10" in note for note in report.notes)


def test_the_cases_of_a_gate_owe_nothing_to_hypothesis(gate, monkeypatch):
    monkeypatch.setattr("labelspec.generation.draws.drawn_batch", None)
    assert gate(KNOWN, update_baseline=True, cases=200).verdict == "pass"


def test_a_reason_outlives_updates_and_a_change_of_example(gate):
    gate(off_by(1, lambda n: n in (3, 5)), update_baseline=True)
    edit(gate.path, lambda stored: stored["causes"][0].update(reason="See the tracker."))
    for later, options in ((off_by(1, lambda n: n in (3, 5)), {"seed": 3}), (off_by(1, lambda n: n == 5), {})):
        assert [cause.reason for cause in gate(later, update_baseline=True, **options).known] == ["See the tracker."]
    (change,) = gate(ExactRisk, update_baseline=True).baseline_changes
    assert change.startswith("Dropped")
    assert change.endswith("Its reason: See the tracker.")


def test_a_cause_that_is_deleted_by_hand_fails_again(gate):
    gate(KNOWN, update_baseline=True)
    edit(gate.path, lambda stored: stored["causes"].clear())
    assert gate(KNOWN).failures


def test_a_long_example_is_packed_away(gate):
    large = off_by(1, lambda n: n > 64)
    gate(large, update_baseline=True, cases=200)
    assert max(map(len, gate.path.read_text().splitlines())) <= 120
    assert gate(large, frozen=True).counts.known == 1


def test_other_generators_make_the_baseline_stale_and_not_blunt(gate):
    gate(KNOWN, update_baseline=True)
    edit(gate.path, lambda stored: stored["bookkeeping"]["ops"]["risk"].update(fingerprint="0"))
    report = gate(KNOWN)
    assert (report.verdict, report.failures, "give other cases" in report.summary) == ("fail", [], True)


def test_a_known_crash_is_recorded_as_far_as_is_affordable(gate, monkeypatch):
    class Garbles(ExactRisk):
        def risk(self, **given):
            return super().risk(**given) if len(given["mass"]) < 20 else {"risks": ["1"] * 300_000}

    monkeypatch.setattr("labelspec.running.part._MOST_BREAKDOWNS_RECORDED", 6)
    assert "a known fault made them too costly" in gate(Garbles, update_baseline=True, cases=600).summary
    assert gate(Garbles, cases=600).verdict == "pass"


def test_rounding_does_not_make_a_known_failure_differ(gate):
    def scaled_by(factor):
        class Scaled(FloatHarmonic):
            def harmonic(self, **given):
                return {"scores": [[x * factor for x in row] for row in super().harmonic(**given)["scores"]]}

        return Scaled

    gate(scaled_by(2), update_baseline=True, frozen=True)
    assert gate(scaled_by(2 + 1e-15)).verdict == "pass"
    assert gate(scaled_by(2.001)).failures
    assert "now fails less badly" in gate(scaled_by(1.5)).summary


@pytest.mark.parametrize("first", [float("nan"), 1e30])
def test_one_wild_number_does_not_hide_a_change_in_the_others(gate, first):
    def wild(rest):
        class Wild:
            def substitute(self, R, b):
                return {"v": [first] * len(b), "z": [rest] * len(b)}

        return Wild

    gate(wild(1.5), update_baseline=True, frozen=True)
    assert (gate(wild(1.5)).verdict, gate(wild(-77.5)).verdict) == ("pass", "fail")


def test_another_exception_is_another_failure(gate):
    def raising(problem):
        class Raises:
            def cholesky(self, M):
                raise problem(object())

        return Raises

    gate(raising(NotImplementedError), update_baseline=True, frozen=True)
    assert (gate(raising(NotImplementedError)).verdict, gate(raising(IndexError)).verdict) == ("pass", "fail")


def test_failures_that_depend_on_the_order_cannot_be_recorded(gate):
    class Tires(KNOWN):
        calls = 0

        def risk(self, **given):
            self.calls += 1
            return {"risks": [risk + (self.calls > 40) for risk in super().risk(**given)["risks"]]}

    assert gate(Tires, update_baseline=True, frozen=True).verdict == "fail"
    assert not gate.path.exists()


def test_shards_share_the_baseline(gate):
    gate(KNOWN, update_baseline=True)
    whole, shards = gate(KNOWN), [gate(KNOWN, shard=(index, 3)) for index in (1, 2, 3)]
    assert [shard.verdict for shard in shards] == ["pass"] * 3
    assert (merged_shards(shards).counts, merged_shards(shards).known) == (whole.counts, whole.known)


@pytest.mark.parametrize("options", [{"only": "risk"}, {"shard": (1, 2)}])
def test_a_partial_run_cannot_update(gate, options):
    with pytest.raises(labelspec.LabelspecError, match="needs a whole run"):
        gate(KNOWN, update_baseline=True, **options)
    assert not gate.path.exists()


def test_a_failure_that_needs_earlier_cases_cannot_be_recorded(gate):
    report = gate(FAULTY["risk:LossesCachedAcrossCalls"], update_baseline=True, cases=None)
    assert report.verdict == "fail"
    assert not gate.path.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<<<<<<< HEAD", "is not a baseline"),
        ('{"name": "something else"}', "is not a baseline"),
        ('{"format": "labelspec-report", "version": 1}', "not a baseline"),
        ('{"format": "labelspec-baseline", "version": 3, "entries": []}', "Upgrade labelspec"),
    ],
)
def test_a_file_that_is_no_baseline_is_never_overwritten(gate, content, cause):
    gate.path.parent.mkdir()
    gate.path.write_text(content)
    with pytest.raises(labelspec.LabelspecError, match=cause):
        gate(KNOWN, update_baseline=True)
    assert gate.path.read_text() == content


def test_a_missing_baseline_is_an_error(gate):
    with pytest.raises(labelspec.LabelspecError, match="--update-baseline"):
        gate(KNOWN)


def test_a_baseline_as_windows_saves_it(gate):
    gate(KNOWN, update_baseline=True)
    gate.path.write_text(gate.path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert gate(KNOWN).verdict == "pass"


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored["bookkeeping"]["cases"].clear(),
        lambda stored: stored["causes"][0].update(example=None),
        lambda stored: next(iter(stored["bookkeeping"]["cases"].values())).update(packed=["AAAA"]),
    ],
)
def test_a_damaged_cause_is_named(gate, damage):
    gate(KNOWN, update_baseline=True, frozen=True)
    edit(gate.path, damage)
    with pytest.raises(labelspec.LabelspecError, match="is damaged"):
        gate(KNOWN)
