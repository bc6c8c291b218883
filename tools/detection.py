"""Measures detection and rewrites its tables in docs/detection.md.

Its argument is `faults`, `panel` or `scale`. Each takes some minutes.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from statistics import median

import labelspec
from labelspec.report.record import Counts, Report
from labelspec.running.investigation import Inquiry
from labelspec.running.options import Options
from labelspec.running.session import Session
from labelspec.running.verdict import total
from labelspec_tables import OPS
from tests.candidates import catalogue
from tests.candidates.catalogue import CORRECT, FAULTY, FAULTY_AT_SCALE, first_failure, profile, results
from tools.markdown import ROOT, filled, table

FRESH_SEEDS = (101,)
PANEL_SEEDS = range(1, 11)
PANEL_CASES = 100


def _by_profile(measure: Callable[[list[str]], dict], candidates: dict[str, type]) -> dict:
    """Candidates with the same claims go to one process, which builds their cases once."""
    groups = [list(names) for _, names in groupby(candidates, key=lambda name: profile(candidates[name]))]
    with ProcessPoolExecutor() as pool:
        return {
            name: found
            for part in pool.map(measure, sorted(groups, key=len, reverse=True))
            for name, found in part.items()
        }


def _counterexample_size(fault: type) -> int | None:
    """This is the size of the counterexample that a default check shows first."""
    inquiry = Inquiry([result for result in results(fault) if result.violations])
    with Session(catalogue.in_process(fault), Options()) as session:
        inquiry.refine(session)
    return min((failure.size for failure in inquiry.failures), default=None)


def _measure_faults(names: list[str]) -> dict[str, dict]:
    found = {name: {"frozen": bool(first_failure(FAULTY[name], frozen=True)), "generated": 0} for name in names}
    for seed in FRESH_SEEDS:
        for name in names:
            found[name]["generated"] += bool(first_failure(FAULTY[name], generated=True, seed=seed))
    for name in names:
        found[name]["size"] = _counterexample_size(FAULTY[name])
    return found


def _fault_rows(found: dict[str, dict]) -> Iterator[list[object]]:
    for op in (*OPS, "all"):
        results = [result for name, result in found.items() if op in ("all", profile(FAULTY[name])[0])]
        sizes = [result["size"] for result in results if result["size"]]
        generated = sum(result["generated"] for result in results) / len(results) / len(FRESH_SEEDS)
        frozen = sum(result["frozen"] for result in results)
        small = sum(size <= 4 for size in sizes) / len(sizes)
        yield [
            op,
            len(results),
            frozen,
            f"{generated:.1%}",
            len(sizes),
            f"{median(sizes):g}",
            f"{small:.0%}",
            max(sizes),
        ]


def faults() -> tuple[dict[str, str], list[str]]:
    found = _by_profile(_measure_faults, FAULTY)
    for name, result in found.items():
        if result["generated"] < len(FRESH_SEEDS) or (result["size"] or 0) > 6:
            print(name, result)
    header = ["Op", "Faults", "Frozen alone", "Generated alone", "Together", "Median size", "Size ≤ 4", "Largest"]
    return {"faults": table(header, _fault_rows(found))}, [name for name in found if not found[name]["size"]]


def _measure_panel(runs: list[dict], names: list[str]) -> dict[str, Counter]:
    found: dict[str, Counter] = defaultdict(Counter)
    for options in runs:
        for name in names:
            alarms = [bool(result.violations) for result in results(CORRECT[name], **options)]
            found[name].update(
                decided=len(alarms), alarms=sum(alarms), inconclusive=catalogue.inconclusive(CORRECT[name], **options)
            )
            if any(alarms):
                print("False alarm:", name, options, flush=True)
    return found


def panel() -> tuple[dict[str, str], list[str]]:
    runs = [{}, *({"generated": True, "seed": seed, "cases": PANEL_CASES} for seed in PANEL_SEEDS)]
    found, rows = _by_profile(partial(_measure_panel, runs), CORRECT), []
    for arithmetic in ("exact", "binary64", "binary32", "all"):
        counts = [count for name, count in found.items() if arithmetic in ("all", profile(CORRECT[name])[1])]
        summed = sum(counts, Counter())
        share = summed["inconclusive"] / (summed["inconclusive"] + summed["decided"])
        rows.append([arithmetic, len(counts), f"{summed['decided']:,}", summed["alarms"], f"{share:.1%}"])
    header = ["Arithmetic", "Candidates", "Cases decided", "False alarms", "Inconclusive"]
    return {"panel": table(header, rows)}, [name for name, count in found.items() if count["alarms"]]


def _climb(candidate: type) -> Report:
    """The candidate runs in a process of its own, so that being too slow ends a climb as it does for a user."""
    return labelspec.check(f"{candidate.__module__}:{candidate.__name__}", generated=True, cases=1)


def scale() -> tuple[dict[str, str], list[str]]:
    right = {name: candidate for name, candidate in CORRECT.items() if name.startswith("at_scale:")}
    rows, misjudged = [], []
    for kind, candidates, verdict in (("Faulty", FAULTY_AT_SCALE, "fail"), ("Correct", right, "pass")):
        reports = {name: _climb(candidate) for name, candidate in candidates.items()}
        misjudged += (name for name, report in reports.items() if report.verdict != verdict)
        counts = total(Counts, (report.counts for report in reports.values()))
        failing = sum(report.verdict == "fail" for report in reports.values())
        rows.append([kind, len(reports), failing, counts.decided, counts.inconclusive])
    return {"scale": table(["Kind", "Candidates", "Failed", "Cases decided", "Inconclusive"], rows)}, misjudged


if __name__ == "__main__":
    sections, misjudged = {"faults": faults, "panel": panel, "scale": scale}[sys.argv[1]]()
    page = ROOT / "docs/detection.md"
    page.write_text(filled(page, sections))
    print(*sections.values(), *(f"Misjudged: {name}" for name in misjudged), sep="\n")
    sys.exit(bool(misjudged))
