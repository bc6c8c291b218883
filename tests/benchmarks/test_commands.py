"""Whole commands of the suite."""

import json
from pathlib import Path

import pytest

from labelspec.cases.baseline import Baseline, MadeWith
from labelspec.cases.baseline_file import write_baseline
from labelspec_tables import OPS
from tests.candidates.catalogue import CORRECT
from tests.support import ROOT, SMALL_ONLY, WORKED_CASES

pytestmark = pytest.mark.thorough

CANDIDATE = Path(__file__).with_name("plain_candidate.py")
LABELSPEC = "-m", "labelspec"
SERVE = "--", "labelspec", "serve"


def judged(folder):
    return json.loads((folder / "r.json").read_text())["cases"]


def test_cases_per_second_against_plain_hypothesis(race, command, sized, tmp_path):
    """The baseline gets a twentieth of the cases, so a ratio of 1 is 20 times its rate."""
    cases = sized(20_000, 40)
    check = *LABELSPEC, "check", CANDIDATE, "--cases", cases, *SMALL_ONLY, "--json", "r.json"
    race(
        lambda: command(*check),
        lambda: command(CANDIDATE, cases // 20),
        note=lambda *_: f"{judged(tmp_path):,} cases against {cases // 20:,}",
    )
    assert judged(tmp_path) >= cases


def test_check_of_every_op(race, command, sized, tmp_path):
    check = *LABELSPEC, "check", *sized((), ("--generated", "--cases", 5, *SMALL_ONLY)), "--json", "r.json", *SERVE
    race(lambda: command(*check), rounds=1, note=lambda *_: f"{judged(tmp_path):,} cases")


@pytest.mark.parametrize("name", [name for name in CORRECT if name.startswith("at_scale:")])
def test_default_check_of_production_code(name, race, command, sized, tmp_path):
    if sized(False, name != "at_scale:RiskInChunks"):
        pytest.skip("the smallest variant is enough to show that it runs")
    check = *LABELSPEC, "check", f"tests.candidates.correct.{name}", *sized((), ("--cases", 5)), "--json", "r.json"
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    race(lambda: command(*check), rounds=1, note=lambda peak, _: f"{judged(tmp_path):,} cases, {peak} MB")


@pytest.mark.parametrize("cases", [200, 2000])
def test_vectors(cases, race, command, sized):
    race(lambda: command(*LABELSPEC, "vectors", "out", "--cases", sized(cases, 5)), rounds=1)


@pytest.mark.parametrize("requests", [1000, 10_000])
def test_serve(requests, race, command, sized):
    lines = (json.dumps(WORKED_CASES["cap-enough"]) + "\n") * sized(requests, 5)
    race(lambda: command(*LABELSPEC, "serve", input=lines))


def test_replay(race, command, tmp_path):
    (tmp_path / "case.json").write_text(json.dumps(WORKED_CASES["stiff-path"]))
    race(lambda: command(*LABELSPEC, "replay", "case.json", CANDIDATE))


def test_help(race, command):
    race(lambda: command(*LABELSPEC, "--help"), lambda: command("-c", "pass"))


@pytest.mark.parametrize("cases", [2000, 20_000])
def test_reports_when_every_case_fails(cases, race, command, sized, tmp_path):
    (tmp_path / "wrong.py").write_text("def harmonic(W, labeled, Y):\n    return {'scores': Y[[0] * len(W)] + 1}\n")
    check = (
        *LABELSPEC,
        "check",
        "wrong.py",
        *SMALL_ONLY,
        "--cases",
        sized(cases, 5),
        "--json",
        "r.json",
        "--junit",
        "r.xml",
        "--html",
        "r.html",
    )
    race(lambda: command(*check, status=1), rounds=1, note=lambda peak, _: f"{peak} MB")


@pytest.mark.parametrize("with_baseline", [False, True])
@pytest.mark.parametrize("way", ["command", "python", "pytest"])
@pytest.mark.parametrize("op", OPS)
def test_each_op_each_way(op, way, with_baseline, race, command, sized, tmp_path):
    """The candidate is the reference, on the small cases of a default check."""
    if sized(False, op != "risk" or not with_baseline):
        pytest.skip("the smallest variant is enough to show that it runs")
    write_baseline(tmp_path / "known.json", Baseline(made_with=MadeWith(max_size=140)))
    options = {
        "only": op,
        "max_size": 140,
        **sized({}, {"cases": 5}),
        **({"baseline": "known.json"} if with_baseline else {}),
    }
    words = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
    call = f"(['labelspec', 'serve'], **{options!r})"
    (tmp_path / "test_it.py").write_text(f"from labelspec.pytest_plugin import *\ntest_it = conformance_tests{call}\n")
    arguments = {
        "command": (*LABELSPEC, "check", *words, *SERVE),
        "python": ("-c", f"import labelspec; exit(labelspec.check{call}.exit_status)"),
        "pytest": ("-m", "pytest", "-q"),
    }
    race(lambda: command(*arguments[way]), rounds=1)


def test_default_check_of_scikit_learn(race, command, sized):
    race(lambda: command(*LABELSPEC, "check", "sklearn", *sized((), ("--frozen", "--only", "classify")), status=1))


@pytest.mark.parametrize("op", ["harmonic", "pseudo_label", "propagate", "spread", "classify"])
def test_identify(op, race, command, sized):
    if sized(False, op != "spread"):
        pytest.skip("one op is enough to show that it runs")
    race(lambda: command(*LABELSPEC, "identify", "sklearn", "--only", op))
