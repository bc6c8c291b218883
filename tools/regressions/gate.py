"""This module measures how many of the silent regressions turn labelspec's CI gate red."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import as_on_an_old_cpu
from tools.markdown import ROOT, filled, table
from tools.regressions.changes import changes
from tools.regressions.findings import Findings, Regression, read_findings
from tools.regressions.hook import environment_with
from tools.regressions.subjects import LIBRARIES, Library

_GREEN, _RED, _NOT_JUDGED = 0, 1, 2
_SMALL_CASES_ONLY = ("--max-size", "140")
_HEADER = ["Library", "Version", "Changes tried", "Silent regressions", "Caught by its own tests", "Caught by the gate"]


@dataclass(frozen=True)
class _Gate:
    adapter: str
    baseline: Path

    def run(self, *options: str, environment: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "labelspec", "check", self.adapter, "--baseline", str(self.baseline)]
        # Runs side by side must not share a folder for failing cases.
        with TemporaryDirectory() as folder:
            command += ["--save", folder, *_SMALL_CASES_ONLY, *options]
            return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def require_green(self, done: subprocess.CompletedProcess[str]) -> None:
        if done.returncode != _GREEN:
            sys.exit(f"The gate is not green on the unchanged {self.adapter}:\n{done.stdout}{done.stderr}")

    def can_judge(self, op: str) -> bool:
        """An op that the adapter does not claim cannot be judged. Any other must be green before a red counts."""
        done = self.run("--frozen", "--only", op)
        if done.returncode == _NOT_JUDGED:
            print(f"The quick check of {op} is skipped, since {self.adapter} cannot be judged on it.", flush=True)
            return False
        self.require_green(done)
        return True

    def status_under(self, regression: Regression, likely_ops: Sequence[str]) -> int:
        environment = environment_with(regression.module, regression.name)
        for op in likely_ops:
            if self.run("--frozen", "--only", op, environment=environment).returncode == _RED:
                return _RED
        return self.run(environment=environment).returncode


def _require_current(library: Library, findings: Findings) -> None:
    """A name that no longer exists would break the import, and that could pass for a catch."""
    modules = [import_module(subject.module) for subject in library.subjects]
    existing = {(module.__name__, change.name) for module in modules for change in changes(module)}
    recorded = {(regression.module, regression.name) for regression in findings.silent_regressions}
    if version(library.distribution) != findings.version or not recorded <= existing:
        sys.exit(f"The survey of {library.distribution} is out of date. Run `python -m tools.regressions survey`.")


def _count_caught(library: Library, regressions: Sequence[Regression], processes: int) -> int:
    with TemporaryDirectory() as folder:
        gate = _Gate(library.adapter, Path(folder) / "baseline.json")
        recording = gate.run("--update-baseline")
        if not gate.baseline.exists():
            sys.exit(f"No baseline was written for {library.adapter}:\n{recording.stdout}{recording.stderr}")
        gate.require_green(gate.run())
        gate.require_green(gate.run(environment=as_on_an_old_cpu()))
        likely_ops = {subject.module: list(filter(gate.can_judge, subject.likely_ops)) for subject in library.subjects}

        def is_caught(regression: Regression) -> bool:
            status = gate.status_under(regression, likely_ops[regression.module])
            if status != _RED:
                print(f"Missed (exit {status}): {regression.module} {regression.name}", flush=True)
            return status == _RED

        with ThreadPoolExecutor(processes) as pool:
            return sum(pool.map(is_caught, regressions))


def _matches(regression: Regression, filters: Sequence[str]) -> bool:
    return not filters or any(text in f"{regression.module} {regression.name}" for text in filters)


def measure_gate(filters: Sequence[str], processes: int) -> None:
    by_library, rows = read_findings(), []
    for library in LIBRARIES:
        findings = by_library[library.distribution]
        chosen = [regression for regression in findings.silent_regressions if _matches(regression, filters)]
        if chosen:
            _require_current(library, findings)
            by_tests = sum(regression.caught_by_own_tests for regression in chosen)
            by_gate = _count_caught(library, chosen, processes)
            shares = [f"{count} ({count / len(chosen):.0%})" for count in (by_tests, by_gate)]
            rows.append([library.distribution, findings.version, findings.changes_tried, len(chosen), *shares])
    if not rows:
        sys.exit("No silent regression matches.")
    figures = table(_HEADER, rows)
    print(figures)
    if not filters:
        page = ROOT / "docs/detection.md"
        page.write_text(filled(page, {"regressions": figures}))
