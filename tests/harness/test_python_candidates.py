"""Python objects behind the protocol: how they are named, what they get, and what they may return."""

import json
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
import sympy
from flint import fmpq

import labelspec
from labelspec.candidates.host import encoded_output
from labelspec.candidates.python_values import arguments, to_wire
from tests.candidates.base.risk import ExactRisk
from tests.support import ROOT, SMALL_ONLY
from tests.support import labelspec as run

pytestmark = pytest.mark.thorough

EXAMPLE = (ROOT / "conformance/examples/python/harmonic.py").read_text()
QUICK = ("--generated", "--cases", 20, *SMALL_ONLY)


@pytest.mark.parametrize("target", ["mine.py", "mine.py:harmonic", "mine:", "mine:Holder", "mine.py:Holder.instance"])
def test_ways_to_name_a_candidate(target, tmp_path):
    holder = "\nclass Holder:\n    harmonic = staticmethod(harmonic)\nHolder.instance = Holder()\n"
    (tmp_path / "mine.py").write_text(EXAMPLE + holder)
    assert run("check", target, *QUICK, cwd=tmp_path).returncode == 0


def test_printing_reading_and_shadowing_do_no_harm(tmp_path):
    noise = "    print('hello')\n    os.write(1, b'raw')\n    assert not sys.stdin.read()\n    U = "
    (tmp_path / "json.py").write_text("import os, sys\nprint('importing')\n" + EXAMPLE.replace("    U = ", noise))
    done = run(
        "check", "json.py", *QUICK, "--json", "r.json", cwd=tmp_path, command=[sys.executable, "-P", "-m", "labelspec"]
    )
    assert done.returncode == 0
    assert "hello" in json.loads((tmp_path / "r.json").read_text())["stderr"]


def test_an_imported_namesake_and_an_odd_warning_do_no_harm(tmp_path):
    source = "import warnings\nfrom scipy.linalg import cholesky, solve\n" + EXAMPLE
    (tmp_path / "mine.py").write_text(source.replace("    U = ", "    warnings.warn('caf\\udce9')\n    U = "))
    done = run("check", "mine.py", *QUICK, cwd=tmp_path)
    assert done.returncode == 0
    assert "Not claimed: solve, cholesky" in done.text


@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("def harmonics(): ...", 2, "It has 'harmonics'; did you mean 'harmonic'?"),
        ("import missing_package", 2, "ModuleNotFoundError: No module named 'missing_package' (mine.py, line 1)"),
        ("def harmonic(:", 2, "SyntaxError: invalid syntax (mine.py, line 1)"),
        ("def harmonic(**given): ...\nclaims = {'harmonik': {}}", 2, "Did you mean 'harmonic'?"),
        ("def solve(**given): raise ValueError('invalid-input')", 1, "it refused: ValueError: invalid-input"),
        ("import os\ndef solve(**given): os._exit(0)", 1, "protocol.alive in solve: crashed"),
        ("def harmonic(W, labeled, Y): return Y", 1, 'a bare array, and not a mapping such as {"scores"'),
        ("def harmonic(W, labeled, Y): pass", 1, "it returned nothing"),
        (
            "def harmonic(weights): ...",
            2,
            "called as harmonic(W, labeled, Y), with keywords, and this one takes (weights)",
        ),
        ("def harmonic(W, labeled, Y): return {'scores': W[0]}", 1, "scores[0] is one number, and needs to be a row"),
        ("def harmonic(W, labeled, Y): return {'scores': Y}", 1, "scores is 1 × 1, and needs to be 2 × 1"),
        ("import json\ndef harmonic(W, labeled, Y): json.loads('')", 1, "(mine.py, line 2)"),
        ("def harmonic(**given): ...\nclaims = {'max_size': 9}", 2, '{"harmonic": {"max_size": …}}'),
        ("def harmonic(**given): ...\nclaims = {'harmonic': {'graph': 'csr'}}", 2, "Its words are dense, sparse"),
        ("def harmonic(**given): ...\narithmetic = 'float64'", 2, "Did you mean 'binary64'?"),
    ],
)
def test_a_broken_candidate_gets_its_cause(source, status, cause, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    done = run("check", "mine.py", *QUICK, cwd=tmp_path)
    assert done.returncode == status
    assert cause in done.text


def test_a_long_root_is_written_whatever_order_sympy_reasons_in():
    radicand = sympy.Rational((2**64 + 1) * (2**64 + 3), 7)
    for seed in range(60):
        sympy.core.random.seed(seed)
        sympy.core.cache.clear_cache()
        root = sympy.Mul(-2, sympy.sqrt(radicand, evaluate=False), evaluate=False)
        assert to_wire(root, exact=True) == f"-sqrt({4 * radicand})"


def test_only_a_pass_is_true():
    assert labelspec.check(ExactRisk(), frozen=True)
    assert not labelspec.check("scipy-cg", frozen=True)


@pytest.mark.parametrize(
    ("options", "cause"), [({"maxsize": 9}, "Did you mean 'max_size'"), ({"shard": "1/2"}, "a shard is a pair")]
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        labelspec.check("scipy", **options)


def test_code_that_answers_nothing_is_not_identified(tmp_path):
    (tmp_path / "mine.py").write_text("def harmonic(W, labeled, Y): return np.zeros(3)")
    done = run("identify", "mine.py", cwd=tmp_path)
    assert done.returncode == 2
    assert "refused every mild input of harmonic: NameError" in done.text


def test_an_object_that_cannot_be_imported_is_sent_to_the_worker():
    class Local(ExactRisk):
        name = "local"

    report = labelspec.check(Local(), frozen=True)
    assert (report.verdict, report.candidate.name) == ("pass", "local")


def test_inputs():
    given = {"W": [[0.0, 1.0]], "labeled": [0], "unlabeled": [], "kernel": "knn", "steps": None}
    arrays = arguments(given, "binary32")
    assert [arrays[name].dtype for name in ("W", "labeled", "unlabeled")] == ["float32", "int64", "int64"]
    assert arguments(given | {"W": [["0", "-1/3"]]}, "exact") == given | {"W": [[0, Fraction(-1, 3)]]}


@pytest.mark.parametrize(
    ("value", "exact", "floating"),
    [
        (Fraction(1, 4), "1/4", 0.25),
        (np.float32(0.25), "1/4", 0.25),
        (np.longdouble(0.25), "1/4", 0.25),
        (Decimal("0.25"), "1/4", 0.25),
        (fmpq(1, 4), "1/4", 0.25),
        (sympy.Rational(1, 4), "1/4", 0.25),
        (sympy.Float(0.25), "1/4", 0.25),
        (-sympy.sqrt(6) / 2, "-sqrt(3/2)", -(6**0.5) / 2),
        (np.int8(3), 3, 3),
        (np.nan, "nan", "nan"),
        (2**60, f"{2**60}/1", 2.0**60),
        ({3}, [3], [3]),
        (scipy.sparse.eye_array(1).tocsr(), [[1]], [[1]]),
        (np.array([[True]]), [[1]], [[1]]),
    ],
)
def test_outputs(value, exact, floating):
    written = [
        json.loads(bytes(encoded_output("risk", {"x": value}, arithmetic))) for arithmetic in ("exact", "binary64")
    ]
    assert json.dumps(written) == json.dumps([{"x": exact}, {"x": floating}])


def test_a_sympy_column_is_a_vector_only_where_one_is_due():
    column = sympy.Matrix([1, 2])
    assert json.loads(bytes(encoded_output("solve", {"columns": [column], "Y": column}, "exact"))) == {
        "columns": [[1, 2]],
        "Y": [[1], [2]],
    }


@pytest.mark.parametrize("target", ["mine.py", "mine:", "run:1/mine.py", "run:1/mine.py:harmonic", "scipy"])
def test_stray_modules_and_colons_in_a_path_do_no_harm(target, tmp_path):
    (tmp_path / "run:1").mkdir()
    for folder in (tmp_path, tmp_path / "run:1"):
        (folder / "helper.py").write_text("")
        (folder / "mine.py").write_text("import helper, numpy.random\n" + EXAMPLE)
        for stray in ("numpy.py", "secrets.py"):
            (folder / stray).write_text("raise SystemExit('stray')")
    assert run("check", target, *QUICK, cwd=tmp_path).returncode == 0


def test_a_check_from_python_leaves_nothing_in_the_working_directory(tmp_path):
    script = (
        "import labelspec; assert labelspec.check('scipy', only='cholesky', cases=30, max_size=140).verdict == 'pass'"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []
