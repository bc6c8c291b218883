import json
import os
import subprocess
import sys

import pytest

from labelspec import check as check_in_python
from labelspec.cli.explain import explanation
from labelspec_tables import CLAUSES, RULINGS, STATUSES
from tests.support import ROOT, SMALL_ONLY, WORKED_CASES, labelspec

pytestmark = pytest.mark.thorough

FAULT = "tests.candidates.faulty.solve_counting:CapIsExclusive"
ON_PATH = os.environ | {"PYTHONPATH": str(ROOT)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check", "Name one candidate"),
        ("check scipy -- cat", "Name one candidate"),
        ("check scipi", "Did you mean 'scipy'?"),
        ("check scipy-cg --set rtol=abc", "rtol is a number"),
        ("check json:loadss", "Did you mean 'loads'?"),
        ("replay mine.py case.json", "takes one case first"),
        ("check missing.py", "There is no file missing.py"),
        ("check scipy --only harmonik", "Did you mean 'harmonic'?"),
        ("check scipy --only risk", "does not claim risk"),
        ("check scipy --shard 3/2", "an I from 1 to N"),
        ("check scipy --timeout 0", "must be a positive number"),
        ("check scipy --update-baseline", "needs --baseline FILE"),
        ("check scipy --generated --cases 0", "no case of harmonic, cholesky, substitute was decided"),
        ("check scipy --json .", "is a directory"),
        ("check scipy --json b.json --baseline b.json", "named twice"),
        ("check networkx --set maxiter=5", "Did you mean 'max_iter'?"),
        ("replay missing.json scipy", "Cannot read missing.json"),
        ("explain solve.budgit", "Did you mean 'solve.budget'?"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(arguments, cause, tmp_path):
    done = labelspec(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.text


def test_an_old_green_report_does_not_outlive_a_run_that_cannot_start(tmp_path):
    (tmp_path / "r.json").write_text('{"format": "labelspec-report", "verdict": "pass"}')
    labelspec("check", "scipi", "--json", "r.json", "--junit", "r.xml", cwd=tmp_path)
    assert json.loads((tmp_path / "r.json").read_text())["verdict"] == "error"
    assert 'errors="1"' in (tmp_path / "r.xml").read_text()


def test_a_failure_is_shown_whole_and_its_command_replays_it(tmp_path):
    done = labelspec("check", FAULT, "--frozen", cwd=tmp_path, env=ON_PATH)
    assert done.returncode == 1
    for part in (
        CLAUSES["solve.budget"].statement,
        "[0,1] = 1",
        "cap 14",
        "N = 14",
        "status residual-passed budget-exhausted",
    ):
        assert part in done.text
    command = next(line for line in done.stdout.splitlines() if "Replay:" in line).split()[2:]
    assert labelspec(*command, cwd=tmp_path, env=ON_PATH).returncode == 1
    assert labelspec(*command[:2], "--", "labelspec", "serve", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("case", "status", "cause"),
    [
        ({"op": "harmonic", "input": WORKED_CASES["stiff-path"]["input"]}, 0, "Conforms on 1 case, up to 4 vertices."),
        (WORKED_CASES["lost-degree"], 2, "inconclusive in binary64"),
        (WORKED_CASES["island"], 2, "does not claim solve"),
        ({"op": "cholesky", "input": {"M": [["1/3"]]}}, 2, "a number that binary64 cannot hold"),
        ({"op": "cholesky", "input": {"M": [[2, 1], [0, 2]]}}, 2, "symmetric"),
        ({"op": "cholesky", "input": {}}, 2, "missing required field `M`"),
        ([], 2, "is not a case"),
    ],
)
def test_replay(case, status, cause, tmp_path):
    (tmp_path / "case.json").write_text(json.dumps(case))
    done = labelspec("replay", "case.json", "scipy", cwd=tmp_path)
    assert done.returncode == status
    assert cause in done.text


@pytest.mark.parametrize("too_many", [{"steps": 10**9}, {"classes": 10**9}])
def test_a_case_past_the_limits_is_refused(too_many, tmp_path):
    given = {"W": [[0, 1], [1, 1]], "labels": [0, -1], "classes": 2, "steps": 1} | too_many
    (tmp_path / "case.json").write_text(json.dumps({"op": "propagate", "input": given}))
    done = labelspec("replay", "case.json", "--", "labelspec", "serve", cwd=tmp_path)
    assert (done.returncode, "the limit is 10,000" in done.text) == (2, True)


def test_jobs_that_divide_the_ops_send_the_cases_of_their_shard():
    ops = ["affinity", "cholesky", "risk", "substitute"]
    options = {"only": ops, "cases": 30, "max_size": 8, "generated": True, "shard": (2, 3)}
    alone, in_jobs = (check_in_python([sys.executable, "-m", "labelspec", "serve"], jobs=n, **options) for n in (1, 2))
    assert all(op.counts.decided for op in alone.ops)
    assert in_jobs.ops == alone.ops


def test_shards_and_jobs_partition_the_cases(tmp_path):
    def check(name, *options):
        labelspec("check", *SMALL_ONLY, FAULT, "--cases", 150, "--json", name, *options, cwd=tmp_path, env=ON_PATH)
        return json.loads((tmp_path / name).read_text())

    whole, jobs = check("whole.json"), check("jobs.json", "--jobs", 2)
    shards = [check(f"{index}.json", "--shard", f"{index}/2") for index in (1, 2)]
    assert labelspec("merge", "1.json", "2.json", "--json", "merged.json", cwd=tmp_path).returncode == 1
    merged = json.loads((tmp_path / "merged.json").read_text())
    assert whole["ops"] == jobs["ops"] == merged["ops"]
    assert 0 < shards[0]["cases"] == whole["cases"] - shards[1]["cases"]
    assert [(f["clause"], f["count"]) for f in merged["failures"]] == [
        (f["clause"], f["count"]) for f in whole["failures"]
    ]
    assert "given twice" in labelspec("merge", "1.json", "1.json", cwd=tmp_path).text
    assert "not shards of one run" in labelspec("merge", "1.json", "whole.json", cwd=tmp_path).text


def test_a_missing_shard_is_never_green(tmp_path):
    assert labelspec("check", "scipy", "--frozen", "--shard", "2/2", "--json", "2.json", cwd=tmp_path).returncode == 0
    done = labelspec("merge", "2.json", cwd=tmp_path)
    assert done.returncode == 2
    assert "shard 1/2 is missing" in done.text


def test_explain_prints_every_entry(tmp_path):
    for table, field in ((CLAUSES, "statement"), (STATUSES, "meaning"), (RULINGS, "reason")):
        for name, row in table.items():
            assert getattr(row, field) in " ".join(explanation(name).split())
    assert "Payload: components" in labelspec("explain", "unanchored-component", cwd=tmp_path).text


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "labelspec", "--help"], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sympy", "scipy", "hypothesis", "numpy", "networkx", "flint"}


def test_a_command_that_starts_no_process_needs_no_posix_signal():
    script = "import signal, sys; del signal.SIGHUP, signal.SIGKILL; from labelspec.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "explain", "accuracy"], check=True, capture_output=True)
