"""The record of `identify`, and its view in a terminal."""

from typing import Any, Literal

import msgspec
from rich.console import Console

from labelspec._support.text import counted
from labelspec._support.verdicts import WithVerdict
from labelspec.cases.claim_files import CLAIMS_VERSION, ClaimsByOp
from labelspec.report.record import Failure, Identity, Verdict
from labelspec.report.terminal import STYLES, print_failure, text


class IdentifiedOp(msgspec.Struct):
    op: str
    fits: bool
    """If this is false, the claims are only the nearest, and `departure` shows where the code differs."""
    description: str
    claims: dict[str, Any]
    probes: int
    departure: Failure | None = None


class Identification(msgspec.Struct, WithVerdict, kw_only=True):
    format: Literal["labelspec-claims"] = "labelspec-claims"
    version: int = CLAIMS_VERSION
    verdict: Verdict
    summary: str
    candidate: Identity | None = None
    ops: list[IdentifiedOp] = []
    seconds: float = 0

    @property
    def claims(self) -> ClaimsByOp:
        return {found.op: found.claims for found in self.ops}


def print_identification(console: Console, identification: Identification) -> None:
    for found in identification.ops:
        if found.departure:
            misses = f"{found.departure.count} of {counted(found.probes, 'mild input')}"
            line = f" fits no definition. The nearest is {found.description}. It departs from that on {misses}:"
        elif not found.fits:
            line = f" fits no definition. The nearest is {found.description}."
        else:
            line = f" computes {found.description}."
        console.print(text(found.op, "bold") + text(line), soft_wrap=True)
        if found.departure:
            console.print()
            print_failure(console, found.departure)
    fitting = {found.op: found.claims for found in identification.ops if found.fits}
    lines = (
        ("In Python", f"claims = {fitting!r}"),
        ("In a hello", f'"ops": {msgspec.json.encode(fitting).decode()}'),
    )
    console.print()
    for place, claims in lines if fitting else ():
        console.print(text(f"{place}: ", "dim") + text(claims), soft_wrap=True)
    summary = text(identification.summary, STYLES[identification.verdict])
    console.print(summary + text(f" ({identification.seconds:.1f} s)", "dim"), soft_wrap=True)
