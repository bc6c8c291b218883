"""Measures how many hints are true: `python -m tools.hints [SET]`.

hint_labels.toml says of each pair of a fault and a hint whether it is true. The pairs that it lacks are printed.
"""

import sys
import tomllib
from collections.abc import Mapping

import labelspec
from labelspec._support.text import gist
from tests.candidates.catalogue import FAULTY, by_profile, collect, in_process
from tools.markdown import ROOT, filled, table

_HEADER = ["Set", "Faults", "Caught", "With a hint", "Hints shown", "True"]


def _hints_of(fault: type) -> set[str] | None:
    report = labelspec.check(in_process(fault), cases=200, max_size=140)
    suggested = (f"suggests the claims {claims}" for claims in report.suggested_claims.values())
    return (
        {*(gist(failure.hint) for failure in report.failures if failure.hint), *suggested} if report.failures else None
    )


def _row(title: str, faults: Mapping[str, type]) -> list[object]:
    labels = tomllib.loads((ROOT / "tools/hint_labels.toml").read_text())
    caught, hinted, verdicts = 0, 0, []
    for name, fault in faults.items():
        hints = _hints_of(fault)
        caught, hinted = caught + (hints is not None), hinted + bool(hints)
        for hint in sorted(hints or ()):
            is_true, is_false = (name in labels[verdict].get(hint, ()) for verdict in ("true", "false"))
            verdicts.append(is_true)
            if not (is_true or is_false):
                print(f"Unlabelled: {name} | {' '.join((fault.__doc__ or '').split())} | {hint}", flush=True)
    return [title, len(faults), caught, hinted, len(verdicts), f"{sum(verdicts)} ({sum(verdicts) / len(verdicts):.1%})"]


def main() -> None:
    sets = {"everyday": by_profile(collect("everyday")), "catalogue": FAULTY}
    figures = table(_HEADER, [_row(title, sets[title]) for title in sys.argv[1:] or sets])
    print(figures)
    if not sys.argv[1:]:
        page = ROOT / "docs/detection.md"
        page.write_text(filled(page, {"hints": figures}))


if __name__ == "__main__":
    main()
