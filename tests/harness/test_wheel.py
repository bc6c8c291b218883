"""A scratch project that installs the wheel."""

import json
import subprocess
import sys
import sysconfig
import venv
from functools import partial

import pytest

from tests.support import ROOT, SMALL_ONLY, labelspec

pytestmark = pytest.mark.thorough

SOLVER = (ROOT / "conformance/examples/python/solver.py").read_text()
OFF_BY_ONE = ("> cap:", ">= cap:")
LOOPS_ALLOWED = ("W[i][i] or ", "")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel in an environment of its own, which borrows only the dependencies from this one."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    venv.create(folder / "env")
    python = folder / "env/bin/python"
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--quiet",
            "--no-deps",
            "--no-index",
            *folder.glob("*.whl"),
        ],
        check=True,
    )
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = "import labelspec as a, labelspec_reference as b, labelspec_tables as c; print(a, b, c)"
    assert subprocess.check_output([python, "-c", where], cwd=folder, text=True).count(str(site)) == 3
    return partial(labelspec, command=[folder / "env/bin/labelspec"])


def test_the_life_of_a_baseline(installed, tmp_path):
    def run(*arguments, faults):
        source = SOLVER
        for right, wrong in faults:
            assert right in source
            source = source.replace(right, wrong)
        (tmp_path / "solver.py").write_text(source)
        done = installed(
            *arguments, "--json", "r.json", "--html", "r.html", "--", sys.executable, "solver.py", cwd=tmp_path
        )
        return done.returncode, json.loads((tmp_path / "r.json").read_text())

    gate = ("check", *SMALL_ONLY, "--cases", 100, "--baseline", "known.json")
    assert run(*gate, "--update-baseline", faults=[LOOPS_ALLOWED])[0] == 0
    assert run(*gate, faults=[LOOPS_ALLOWED])[0] == 0

    status, report = run(*gate, faults=[LOOPS_ALLOWED, OFF_BY_ONE])
    failure = next(failure for failure in report["failures"] if failure["clause"] == "solve.budget")
    assert status == 1
    assert "off by one" in failure["hint"]
    assert run("replay", failure["file"], faults=[LOOPS_ALLOWED, OFF_BY_ONE])[0] == 1
    assert run("replay", failure["file"], faults=[LOOPS_ALLOWED])[0] == 0
    assert run(*gate, faults=[LOOPS_ALLOWED])[0] == 0

    status, report = run(*gate, faults=[])
    assert (status, report["failures"], {entry["reason"] for entry in report["stale"]}) == (1, [], {"it now passes"})
    assert run(*gate, "--update-baseline", faults=[])[0] == 0
    assert json.loads((tmp_path / "known.json").read_text())["causes"] == []
    assert run(*gate, faults=[])[0] == 0


def test_the_wheel_and_the_checkout_write_the_same_vectors(installed, tmp_path):
    for arithmetic in ("exact", "binary64"):
        for name, command in (("wheel", installed), ("checkout", labelspec)):
            command(
                "vectors", f"{name}/{arithmetic}", "--arithmetic", arithmetic, "--seed", 3, "--cases", 60, cwd=tmp_path
            )
    written = [
        {str(p.relative_to(tmp_path / name)): p.read_bytes() for p in (tmp_path / name).rglob("*.jsonl")}
        for name in ("wheel", "checkout")
    ]
    assert written[0] == written[1]
    assert [content.count(b"\n") for content in written[0].values()] == [60] * 20
    assert sorted(path.name for path in tmp_path.iterdir()) == ["checkout", "wheel"]
