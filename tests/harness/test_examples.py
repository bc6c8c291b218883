"""The candidates in conformance/examples."""

import re
import subprocess
import sys

import pytest

import labelspec
from labelspec_tables import OPS
from tests.support import ROOT, SMALL_ONLY, check_small, required_tool
from tests.support import labelspec as run

pytestmark = pytest.mark.thorough

EXAMPLES = ROOT / "conformance/examples"


def test_python_function():
    assert check_small(EXAMPLES / "python/harmonic.py").verdict == "pass"


def test_python_program_passes_until_its_budget_check_is_off_by_one(tmp_path):
    program = EXAMPLES / "python/solver.py"
    assert check_small([sys.executable, str(program)], cases=500).verdict == "pass"
    (tmp_path / "solver.py").write_text(program.read_text().replace("> cap:", ">= cap:"))
    (failure,) = check_small([sys.executable, str(tmp_path / "solver.py")], cases=100, generated=True).failures
    assert (failure.clause, failure.size, failure.input["cap"]) == ("solve.budget", 2, 14)


def test_javascript():
    report = check_small([required_tool("node"), str(EXAMPLES / "javascript/candidate.mjs")], cases=300)
    assert (report.verdict, [result.op for result in report.ops]) == ("pass", list(OPS))


def test_c(tmp_path):
    if subprocess.run([required_tool("cc"), "-E", "-"], input=b"#include <jansson.h>", capture_output=True).returncode:
        required_tool("Jansson")
    subprocess.run([required_tool("make"), "-C", EXAMPLES / "c", f"BUILD={tmp_path}"], check=True)
    report = labelspec.check([str(tmp_path / "candidate")])
    assert (report.verdict, report.advice, report.ops[0].claims) == ("pass", [], {"literal": True, "max_size": 300})
    assert report.ops[0].largest == 300


def test_the_workflow_lints():
    done = subprocess.run(
        [required_tool("actionlint"), EXAMPLES / "github-actions.yml"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_workflow_is_green_on_a_known_fault_and_red_on_a_new_one(tmp_path):
    (command,) = re.findall(r"- run: >-\n((?: {10}.*\n)+)", (EXAMPLES / "github-actions.yml").read_text())
    _, subcommand, *words = command.replace(" python ", f" {sys.executable} ").split()
    words, program = [*SMALL_ONLY, "--cases", 200, *words], tmp_path / "solver.py"
    program.write_text((EXAMPLES / "python/solver.py").read_text().replace("> cap:", ">= cap:"))
    assert "Baseline: Added" in run(subcommand, "--update-baseline", *words, cwd=tmp_path).text
    assert run(subcommand, *words, cwd=tmp_path).returncode == 0
    program.write_text(program.read_text().replace(">= cap:", ">= cap - 1:"))
    assert run(subcommand, *words, cwd=tmp_path).returncode == 1
    assert {"junit.xml", "report.html"} < {path.name for path in (tmp_path / "results").iterdir()}


def judged_from_vectors(implementation):
    if subprocess.run([required_tool("node"), "-e", "require('ml-matrix')"], capture_output=True).returncode:
        required_tool("ml-matrix")
    words = ["node", EXAMPLES / "vectors/judge.js", implementation, ROOT / "spec/labelspec_tables/vectors/binary64"]
    done = subprocess.run(words, capture_output=True, text=True)
    tallies = {op: (int(good), int(met)) for op, good, met in re.findall(r"(\w+): (\d+) of (\d+)", done.stdout)}
    return done.returncode, tallies


def test_vectors_alone_pass_a_real_library():
    status, tallies = judged_from_vectors(EXAMPLES / "vectors/ml_matrix.js")
    assert (status, list(tallies)) == (0, ["cholesky", "harmonic", "propagate"])
    assert all(good == met >= 25 for good, met in tallies.values()), tallies


@pytest.mark.parametrize(
    ("op", "right", "wrong"),
    [
        ("cholesky", "CholeskyDecomposition(M)", "CholeskyDecomposition(M.map((row) => row.map(Math.fround)))"),
        ("harmonic", 'weights.sum("row"))', 'weights.sum("row").map((d) => d + 1e-12))'),
        ("propagate", "step < steps", "step <= steps"),
    ],
)
def test_vectors_alone_catch_a_fault(op, right, wrong, tmp_path):
    (tmp_path / "faulty.js").write_text((EXAMPLES / "vectors/ml_matrix.js").read_text().replace(right, wrong))
    status, tallies = judged_from_vectors(tmp_path / "faulty.js")
    assert (status, [name for name, (good, met) in tallies.items() if good < met]) == (1, [op])
