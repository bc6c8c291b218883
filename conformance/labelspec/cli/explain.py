"""Entries of the spec tables, as text."""

from collections.abc import Collection, Iterator
from textwrap import fill

from labelspec._support.errors import LabelspecError, suggestion
from labelspec_tables import CLAIMS, CLAUSES, FLAGS, OPS, PHASES, RULINGS, STATUSES, Claim, claims_of

_TABLES: dict[str, Collection[str]] = {
    "Ops": OPS,
    "Clauses": CLAUSES,
    "Claims": dict.fromkeys(claim.name for claim in CLAIMS),
    "Statuses": STATUSES,
    "Rulings": RULINGS,
    "Counting flags": FLAGS,
    "Phases": PHASES,
}


_ORIGINS = {"source": "", "extension": " (an extension of the core specification)"}
_EFFECTS = {"definition": "picks a definition", "inputs": "picks the inputs", "tolerance": "sets the tolerance"}


def _claim_paragraphs(claim: Claim) -> Iterator[str]:
    yield f"{claim.name}: a claim of {', '.join(claim.ops)}, which {_EFFECTS[claim.effect]}{_ORIGINS[claim.origin]}"
    yield claim.meaning
    for entry in claim.values:
        yield f"{'By default,' if entry is claim.default else 'Or'} {entry.described()}."


def _outputs(op: str) -> str:
    from labelspec.ops import op_class

    fields = op_class(op).output_type.__struct_fields__
    return fields[0] if len(fields) == 1 else f"some or all of {', '.join(fields)}, as spec/protocol.md says"


def _paragraphs(entry: str) -> Iterator[str]:
    if clause := CLAUSES.get(entry):
        yield f"{entry}: a {clause.level} clause of {', '.join(clause.ops)}{_ORIGINS[clause.origin]}"
        yield clause.statement
        if not clause.observable:
            yield f"Not observable from outside. {clause.hidden}"
    elif claims := [claim for claim in CLAIMS if claim.name == entry]:
        for claim in claims:
            yield from _claim_paragraphs(claim)
    elif status := STATUSES.get(entry):
        yield f"{entry}: a status of {status.op}, with precedence {status.precedence}"
        yield status.meaning
        yield f"Payload: {', '.join(status.payload) or 'none'}. Reachable: {', '.join(status.reachable)}."
        yield f"Clause: {status.clause}"
    elif ruling := RULINGS.get(entry) or RULINGS.get(f"ruling.{entry}"):
        yield f"{ruling.id}: a decision of this specification, not part of the mathematics"
        yield ruling.decision
        yield f"Why: {ruling.reason}"
    elif flag := FLAGS.get(entry):
        yield f"{entry}: a counting flag of solve, written {flag.symbol} in the formulas"
        yield f"{flag.question} By default, {'yes' if flag.default else 'no'}."
    elif phase := PHASES.get(entry):
        yield f"{entry}: a phase of solve"
        yield f"For each column, {phase.title} costs {phase.formula} operations."
    elif op := OPS.get(entry):
        yield f"{entry}: an op{_ORIGINS[op.origin]}"
        yield f"{op.summary}."
        yield f"It is called as {op.call}, and returns a mapping with {_outputs(entry)}."
        yield f"Claims: {', '.join(claims_of(entry)) or 'none'}"
        yield "Clauses: " + ", ".join(name for name, clause in CLAUSES.items() if entry in clause.ops)
    else:
        close = suggestion(entry, [name for table in _TABLES.values() for name in table])
        hint = close if close.startswith("Did") else "`labelspec explain` lists every id."
        raise LabelspecError(f"No op, clause, claim, status or ruling has the id {entry!r}.", hint)


def _wrapped(paragraph: str) -> str:
    return fill(paragraph, 100, break_on_hyphens=False)


def explanation(entry: str) -> str:
    return "\n\n".join(map(_wrapped, _paragraphs(entry)))


def index() -> str:
    return "\n\n".join(f"{title}\n{_wrapped(', '.join(table))}" for title, table in _TABLES.items())
