"""`tools/benchmark` runs these at full size. In the tests they run once, tiny, to show that they work."""

import subprocess
import sys
import time
from statistics import median

import pytest

_ROWS = []


@pytest.fixture
def sized(benchmark):
    return lambda full, tiny: tiny if benchmark.disabled else full


@pytest.fixture
def race(benchmark, request):
    """Times a function and its baseline by turns, so that both meet the same noise. Gives their last results."""

    def run(ours, baseline=None, *, rounds=3, note=None):
        theirs, results = [], [None, None]

        def run_baseline():
            if baseline:
                start, results[1] = time.perf_counter(), baseline()
                theirs.append(time.perf_counter() - start)

        results[0] = benchmark.pedantic(ours, setup=run_baseline, rounds=rounds)
        if not benchmark.disabled:
            seconds = benchmark.stats["median"]
            against = f"; baseline {median(theirs):.4g} s, ratio {median(theirs) / seconds:.3g}" if theirs else ""
            remark = f"; {note(*results)}" if note else ""
            benchmark.extra_info["baseline_seconds"] = theirs
            _ROWS.append(f"{request.node.name}: {seconds:.4g} s{against}{remark}")
        return results

    return run


@pytest.fixture
def command(tmp_path):
    """Runs Python with these arguments in a scratch folder, and gives its peak memory in MB."""

    def run(*arguments, status=0, **options):
        # A child's peak counts its parent's at the fork, so a small process stands between.
        watcher = (
            "import resource, subprocess, sys\n"
            "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
            "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        words = [sys.executable, "-S", "-c", watcher, sys.executable, *map(str, arguments)]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True, **options)
        ended, peak = map(int, done.stdout.split())
        assert ended == status, done.stderr
        return peak // (2**20 if sys.platform == "darwin" else 2**10)

    return run


def pytest_terminal_summary(terminalreporter):
    if _ROWS:
        terminalreporter.section("medians, beside their baselines")
        terminalreporter.line("\n".join(_ROWS))
