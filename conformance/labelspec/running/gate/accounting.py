"""What a report says of the baseline that gated it."""

import shlex
from collections import Counter
from collections.abc import Iterator

from labelspec._support.text import counted, encodable
from labelspec.cases.baseline import Baseline, KnownCause, MadeWith
from labelspec.report.record import Known, Report
from labelspec.running.causes import causes
from labelspec.running.gate.resemblance import KnownFaults
from labelspec.running.gate.settling import Settlement
from labelspec.running.options import DEFAULT_STARTUP_TIMEOUT, DEFAULT_TIMEOUT, Options

_MOST_UNCOVERED_STUDIED = 300


def update_command(baseline: Baseline, options: Options, target_words: str) -> str:
    """The command keeps the cases that the baseline covers, whichever part of them this run judged."""
    made_with = baseline.made_with or MadeWith(max_size=options.max_size)
    words = ["labelspec", "check", "--baseline", str(options.baseline), "--update-baseline", *made_with.as_words()]
    if options.claims_file:
        words += "--claims", str(options.claims_file)
    if options.timeout != DEFAULT_TIMEOUT:
        words += "--timeout", f"{options.timeout:g}"
    if options.startup_timeout != DEFAULT_STARTUP_TIMEOUT:
        words += "--startup-timeout", f"{options.startup_timeout:g}"
    return encodable(f"{shlex.join(words)} {target_words}")


def as_known(cause: KnownCause, count: int) -> Known:
    return Known(cause.op, cause.entries[0].id, cause.clause, cause.kind, count, cause.reason)


def _notes(settlement: Settlement, options: Options) -> Iterator[str]:
    name, expected = settlement.ledger.op.name, settlement.ledger.expected
    if settlement.flipped:
        yield (
            f"In {name}, {counted(settlement.flipped, 'case')} went otherwise than the baseline says. That is put down "
            "to a known fault that turns on rounding or on the order of ties."
        )
    if expected.coverage and expected.coverage.generated and expected.made_with and not options.frozen:
        if expected.made_with.seed != options.seed:
            yield f"The baseline's own cases, from seed {expected.made_with.seed}, ran as well as those of this seed."
        if options.cases is not None and options.cases < expected.coverage.generated:
            yield f"The baseline covers more generated cases than the {options.cases:,} that were asked for."


def account_for(settlement: Settlement, options: Options, report: Report) -> None:
    ledger = settlement.ledger
    met = Counter(id(ledger.expected.cause_of(result.case)) for result in ledger.known)
    report.known += (as_known(cause, met[id(cause)]) for cause in ledger.expected.causes)
    report.stale += settlement.stale
    report.notes += (note for note in _notes(settlement, options) if note not in report.notes)
    faults = KnownFaults(ledger)
    unlike = [result for result in ledger.uncovered[:_MOST_UNCOVERED_STUDIED] if not faults.might_explain(result)]
    report.uncovered += (cause.as_found() for cause in causes(unlike))
