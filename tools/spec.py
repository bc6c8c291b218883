"""Rewrites the specification's tables and the JSON Schemas: `python -m tools.spec`."""

import json
from pathlib import Path

import sympy

from labelspec_tables import CLAIMS, CLAUSES, FLAGS, OPS, PHASES, RULINGS, STATUSES
from labelspec_tables.counts import formula, operations, symbols
from tools.markdown import ROOT, code, filled, table
from tools.schemas import schemas

_GREEK = {"sigma": "σ", "eta": "η", "phi": "φ", "**2": "²", "**3": "³", "*": "·", " - ": " − "}


def _written(expression: object) -> str:
    text = str(expression)
    for plain, pretty in _GREEK.items():
        text = text.replace(plain, pretty)
    return text


def _phases() -> str:
    defaults = {symbols()[flag.symbol]: int(flag.default) for flag in FLAGS.values()}
    total = sympy.expand(formula().subs(defaults))
    examples = ", ".join(f"{operations(u, b)} at ({u}, {b})" for u, b in ((1, 1), (2, 1), (3, 2), (5, 3)))
    costs = table(["Phase", "Operations"], [(phase.title, _written(phase.formula)) for phase in PHASES.values()])
    return f"{costs}\n\nTheir sum is N. With the default flags, N = {_written(total)}.\nBy (u, b), that is {examples}."


def _statuses(op: str) -> str:
    rows = [
        (code(s.id), s.meaning, s.precedence, code(*s.payload) or "none", ", ".join(s.reachable))
        for s in STATUSES.values()
        if s.op == op
    ]
    return table(["Status", "Meaning", "Precedence", "What may be nonempty", "Reachable in"], rows)


def _claims() -> str:
    rows = [
        (
            code(claim.name),
            "all" if len(claim.ops) == len(OPS) else code(*claim.ops),
            claim.effect,
            claim.origin,
            claim.meaning + " " + "; ".join(entry.described() for entry in claim.values) + ".",
        )
        for claim in CLAIMS
    ]
    return table(["Claim", "Ops", "Picks", "Origin", "Values, the default first"], rows)


def _sections() -> dict[str, str]:
    flags = [(code(f.id), _written(f.symbol), f.question, "yes" if f.default else "no") for f in FLAGS.values()]
    clauses = [
        (code(c.id), "all" if len(c.ops) == len(OPS) else code(*c.ops), c.level, c.origin, c.statement)
        for c in CLAUSES.values()
        if c.observable
    ]
    hidden = [(code(c.id), c.statement, c.hidden) for c in CLAUSES.values() if not c.observable]
    return {
        "ops": table(["Op", "Computes", "Origin"], [(code(op.id), op.summary, op.origin) for op in OPS.values()]),
        "flags": table(["Flag", "Symbol", "Question", "Default"], flags),
        "claims": _claims(),
        "phases": _phases(),
        "clauses": table(["Clause", "Ops", "Level", "Origin", "Statement"], clauses),
        "hidden clauses": table(["Clause", "Statement", "Why it cannot be seen"], hidden),
        "rulings": table(
            ["Ruling", "Decision", "Reason"], [(code(r.id), r.decision, r.reason) for r in RULINGS.values()]
        ),
    } | {f"statuses {op}": _statuses(op) for op in OPS}


def generated_files() -> dict[Path, str]:
    pages = {
        page: filled(page, _sections())
        for page in (ROOT / "spec/README.md", ROOT / "spec/clauses.md", ROOT / "spec/protocol.md")
    }
    return pages | {
        ROOT / f"spec/schemas/{name}.json": json.dumps(schema, indent=1, ensure_ascii=False, sort_keys=True) + "\n"
        for name, schema in schemas().items()
    }


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content)
