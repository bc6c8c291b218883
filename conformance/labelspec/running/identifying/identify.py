"""A whole run of `identify`: each offered op's claims, with a sentence that says what they mean."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from labelspec.candidates.targets import Target
from labelspec.report.identification import Identification, IdentifiedOp
from labelspec.report.record import Failure
from labelspec.running.identifying.probes import Prober
from labelspec.running.identifying.search import Found, Search
from labelspec.running.investigation import Inquiry
from labelspec.running.options import Options
from labelspec.running.part import Progress
from labelspec.running.results import Passed
from labelspec.running.session import Session
from labelspec_tables import OPS, Claim, claims_of

_IN_WORDS = {"accuracy": "to within {:g}", "steps": "always {} steps", "max_size": "a size of at most {:,}"}


def _phrase(claim: Claim, value: Any) -> str:
    entry = claim.entry_for(value)
    if not entry.family:
        return entry.meaning
    return (
        _IN_WORDS[claim.name].format(value)
        if claim.name in _IN_WORDS
        else f"{claim.name} {msgspec.json.encode(value).decode()}"
    )


def description(op: str, claims: dict[str, Any]) -> str:
    """Names the op, then its definition, and then the inputs that it takes."""

    def phrases(*effects: str) -> Iterator[str]:
        for name, claim in claims_of(op).items():
            # The normalization is what people ask first, so it is named even when it is the default.
            worth_naming = name in claims or (name == "normalization" and not claim.shows_with)
            if claim.effect in effects and worth_naming:
                yield _phrase(claim, claims.get(name, claim.default.value))

    definition, inputs = ", ".join([OPS[op].noun, *phrases("definition", "tolerance")]), ", ".join(phrases("inputs"))
    return f"{definition}; it takes {inputs}" if inputs else definition


def _departure(session: Session, found: Found) -> Failure | None:
    """Shrinks one probe of the commonest cause."""
    if not found.departures:
        return None
    inquiry = Inquiry([result for result in found.departures if not isinstance(result, Passed)], most_causes=1)
    inquiry.refine(session)
    return msgspec.structs.replace(inquiry.failures[0], count=len(found.departures))


def run_identify(target: Target, options: Options, progress: Progress) -> Identification:
    started, ops = time.monotonic(), []
    with Session(target, options) as session:
        offered = session.claimed_ops()
        chosen = options.chosen_among(offered)
        for name in chosen:
            progress(name)
            found = Search(Prober(session, name), name).run()
            words = description(name, found.claims)
            ops.append(IdentifiedOp(name, found.fits, words, found.claims, found.probes, _departure(session, found)))
        identity = session.identity
    if unfit := [found.op for found in ops if not found.fits]:
        summary = f"No definition fits {', '.join(unfit)}."
    else:
        summary = "These claims hold on mild inputs. `labelspec check` gives the verdict on all the others."
    if skipped := [name for name in offered if name not in chosen]:
        summary += f" Not probed: {', '.join(skipped)}."
    seconds = round(time.monotonic() - started, 2)
    return Identification(
        verdict="fail" if unfit else "pass", summary=summary, candidate=identity, ops=ops, seconds=seconds
    )
