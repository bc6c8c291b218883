"""Measures whether a known fault hides a new one: `python -m tools.stacking [TEXT]`.

Each catalogued fault is stacked on another of the same op and claims, whose baseline then gates the pair.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from random import Random
from statistics import median_low
from tempfile import TemporaryDirectory
from typing import Any

import labelspec
from labelspec.cases.case import Case
from labelspec.ops import claimed
from labelspec.running.options import Options
from labelspec.running.plan import Plan
from labelspec.running.session import Session
from tests.candidates.catalogue import FAULTY, profile
from tests.candidates.stacked import Stacked, wrong_on_five
from tools.markdown import ROOT, filled, table

OPTIONS: dict[str, Any] = {"cases": 300, "max_size": 140}
_FAULTS_ON_ONE_BASELINE = 8
_HEADER = [
    "Faults stacked",
    "Change a passing case",
    "Gate is red",
    "Example passes without the new fault",
    "Median size",
]


@dataclass(frozen=True)
class Outcome:
    is_red: bool
    has_slid: bool = False
    size: int = 0


def _recorded_known_fault(others: Sequence[type], fault: type, baseline: Path) -> type:
    """A fault that keeps state cannot be recorded, and one that passes these cases is no known fault."""
    for known in (*others[:3], wrong_on_five(fault)):
        baseline.unlink(missing_ok=True)
        report = labelspec.check(Stacked.of(known), baseline=baseline, update_baseline=True, **OPTIONS)
        if report.verdict == "pass" and report.counts.known:
            again = labelspec.check(Stacked.of(known), baseline=baseline, **OPTIONS)
            if again.verdict == "pass":
                return known
            print(f"Red on the known fault alone: {known.__name__}: {again.summary}", flush=True)
    sys.exit(f"No known fault could be recorded for {fault.__name__}.")


def _changes_a_passing_case(known: type, fault: type, baseline: Path) -> bool:
    options = Options(baseline=baseline, **OPTIONS)
    with Session(Stacked.of(known), options) as before, Session(Stacked.of(known, fault), options) as after:
        ((name, claims),) = before.hello.ops.items()
        plan = Plan(claimed(name, before.hello.arithmetic, claims), options)
        cases = [case for case in chain(plan.fixed(), plan.generated()) if isinstance(case, Case)]
        pairs = zip(before.results(cases), after.results(cases), strict=True)
        return any(now.violations and not then.violations for then, now in pairs)


def _outcome(known: type, fault: type, baseline: Path) -> Outcome | None:
    report = labelspec.check(Stacked.of(known, fault), baseline=baseline, **OPTIONS)
    if report.failures:
        shown = report.failures[0]
        return Outcome(True, labelspec.replay(shown, Stacked.of(known)).verdict == "fail", shown.size)
    return Outcome(False) if _changes_a_passing_case(known, fault, baseline) else None


def _outcomes(names: list[str], baseline: Path) -> Iterator[Outcome | None]:
    for shared, group in groupby(names, lambda name: profile(FAULTY[name])):
        alike, members = [fault for fault in FAULTY.values() if profile(fault) == shared], list(group)
        for start in range(0, len(members), _FAULTS_ON_ONE_BASELINE):
            batch = members[start : start + _FAULTS_ON_ONE_BASELINE]
            others = [fault for fault in alike if fault not in map(FAULTY.get, batch)]
            Random(batch[0]).shuffle(others)
            known = _recorded_known_fault(others, FAULTY[batch[0]], baseline)
            for name in batch:
                outcome = _outcome(known, FAULTY[name], baseline)
                if outcome and (outcome.has_slid or not outcome.is_red):
                    print(f"{'Slid' if outcome.is_red else 'Missed'}: {name} on {known.__name__}", flush=True)
                yield outcome


def main() -> None:
    names = [name for name in FAULTY if all(text in name for text in sys.argv[1:])]
    with TemporaryDirectory() as folder:
        changing = list(filter(None, _outcomes(names, Path(folder, "baseline.json"))))
    red = [outcome for outcome in changing if outcome.is_red]
    own = sum(not outcome.has_slid for outcome in red)
    shares = [f"{len(red)} ({len(red) / len(changing):.1%})", f"{own} ({own / len(red):.1%})"]
    figures = table(_HEADER, [[len(names), len(changing), *shares, median_low(outcome.size for outcome in red)]])
    print(figures)
    if not sys.argv[1:]:
        page = ROOT / "docs/detection.md"
        page.write_text(filled(page, {"stacking": figures}))


if __name__ == "__main__":
    main()
