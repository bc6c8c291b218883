"""Misbehaving candidates get a clear message, and leave nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from tests.support import ROOT, labelspec

pytestmark = pytest.mark.thorough

# -E, since PYTHONUNBUFFERED would do the flushing that one mode leaves out.
RUDE = ["--", sys.executable, "-E", ROOT / "tests/candidates/rude.py"]


def survivors(folder):
    pids = ",".join((folder / "pids").read_text().split())
    for _ in range(50):
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True).stdout.split()
        if not (alive := [state for state in states if not state.startswith("Z")]):
            break
        time.sleep(0.1)
    return alive


def check(mode, folder, *options):
    done = labelspec("check", "--frozen", "--json", "r.json", *options, *RUDE, mode, cwd=folder)
    assert not survivors(folder)
    return done, json.loads((folder / "r.json").read_text())


@pytest.mark.parametrize(
    ("mode", "clause", "cause"),
    [
        ("crash", "protocol.alive", "exited with status 1; standard error ends with 'giving up'"),
        ("orphan", "protocol.alive", "exited with status 1"),
        ("segfault", "protocol.alive", "killed by signal 11"),
        ("hang", "protocol.timely", "no reply within 1 s"),
        ("endless-stderr", "protocol.timely", "no reply within 1 s"),
        ("unflushed", "protocol.timely", "does not flush each line"),
        ("chatter", "protocol.framing", "'solving...' is not a reply"),
        ("not-utf8", "protocol.framing", "is not a reply"),
        ("endless-line", "protocol.framing", "longer than the limit of 8 MiB"),
        ("deep", "protocol.framing", "nested too deeply"),
        ("wrong-id", "protocol.framing", "the reply has the id 'x'"),
        ("deep-field", "protocol.shape", "a list is not an exact number"),
        ("wrong-shape", "protocol.shape", "risks has the length 1, and needs 2"),
        ("bloated", "protocol.shape", "risks has the length 400001"),
        ("no-field", "protocol.shape", "missing required field `risks`"),
        ("zero-denominator", "protocol.shape", '"1/0" is not'),
        ("huge-exponent", "protocol.shape", "out of range"),
        ("huge-exponent-text", "protocol.shape", '"1e999999999" is not'),
    ],
)
def test_a_breakdown_on_a_case_fails_and_names_the_cause(mode, clause, cause, tmp_path):
    done, report = check(mode, tmp_path, "--timeout", 1 if clause == "protocol.timely" else 30)
    (failure,) = report["failures"]
    assert (done.returncode, report["verdict"], failure["clause"]) == (1, "fail", clause)
    assert cause in failure["detail"]
    assert cause in done.text
    assert json.loads((tmp_path / failure["file"]).read_text())["input"] == failure["input"]
    assert len((tmp_path / "pids").read_text().split()) < 400


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("mute", "no hello: no reply within 1 s"),
        ("unflushed-hello", "does not flush each line"),
        ("banner", "'Welcome!', is not a hello"),
        ("misspelt-op", "Did you mean 'risk'?"),
        ("misspelt-claim", "Did you mean 'boundary'?"),
        ("bad-claim", "between 0 and 0.05"),
        ("literal-exact", "literal needs the arithmetic binary64"),
        ("no-ops", "claims no op"),
        ("protocol-2", "speaks protocol 2"),
        ("float64", "no arithmetic 'float64'"),
    ],
)
def test_a_bad_handshake_cannot_be_judged(mode, cause, tmp_path):
    done, report = check(mode, tmp_path, "--startup-timeout", 1 if "mute" in mode or "flush" in mode else 30)
    assert (done.returncode, report["verdict"], report["cases"]) == (2, "error", 0)
    assert cause in done.text


@pytest.mark.parametrize("mode", ["polite", "crlf", "stderr-flood", "slow-start", "lingers"])
def test_what_is_merely_untidy_passes(mode, tmp_path):
    done, report = check(mode, tmp_path, "--timeout", 1 if mode == "slow-start" else 30)
    assert (done.returncode, report["verdict"]) == (0, "pass")
    assert len(report["stderr"]) <= 4096


def test_a_crash_loses_no_other_result_and_is_shrunk(tmp_path):
    _, report = check("crash-past-4", tmp_path)
    assert report["counts"]["passed"] > 10
    assert report["failures"][0]["size"] == 5


def test_a_program_that_does_not_start(tmp_path):
    done = labelspec("check", "--", "./missing", cwd=tmp_path)
    assert done.returncode == 2
    assert "Cannot start './missing': No such file or directory" in done.text


def test_a_candidates_text_stays_text(tmp_path):
    done, _ = check("nasty", tmp_path, "--junit", "r.xml", "--html", "r.html")
    page, compared = (tmp_path / "r.html").read_text(), labelspec("compare", "r.json", cwd=tmp_path)
    junit = "".join(ElementTree.parse(tmp_path / "r.xml").getroot().itertext())
    for view in (done.stdout, page, junit, compared.stdout):
        assert not set(view) & set("\x1b\x07\x00\u202e")
        assert "\\x1b]0;title\\x07[red]" in view
    assert "\n::error::" not in done.stdout
    assert "<img" not in page


@pytest.mark.parametrize(("ending", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGINT, 2)])
def test_an_interruption_keeps_what_was_found(ending, jobs, tmp_path):
    options = [
        "--json",
        "r.json",
        "--timeout",
        "100",
        *(["--jobs", "2"] if jobs == 2 else ["--baseline", "b.json", "--update-baseline"]),
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "labelspec", "check", *options, *RUDE, "wrong-then-hang"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        while not (tmp_path / "hanging").exists() and run.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        os.kill(run.pid, ending)
        output = run.communicate(timeout=60)[0]
    report = json.loads((tmp_path / "r.json").read_text())
    assert "The run was interrupted." in output
    assert "Traceback" not in output
    assert (run.returncode, report["interrupted"], report["failures"][0]["clause"]) == (1, True, "property.risk-bound")
    assert not (tmp_path / "b.json").exists()
    assert not survivors(tmp_path)


def test_jobs_end_when_their_parent_is_killed(tmp_path):
    command = [sys.executable, "-m", "labelspec", "check", "--jobs", "2", "--timeout", "100", *RUDE, "hang"]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        while not (tmp_path / "hanging").exists() and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert not survivors(tmp_path)
