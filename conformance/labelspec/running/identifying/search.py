"""The search for one op's claims: what it returns, what it refuses, what it computes, and what more it can take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from labelspec._support.errors import LabelspecError
from labelspec._support.text import excerpt
from labelspec.judging.admission import Unclaimed
from labelspec.ops.claims import with_needs
from labelspec.running.identifying.definitions import Definition, Definitions, output_claim
from labelspec.running.identifying.probes import Probe, Prober
from labelspec.running.identifying.steps import fixed_steps
from labelspec.running.results import Result
from labelspec_tables import Claim, ClaimValue, claims_of

_FIRST_PROBES = 120
_LATER_PROBES = 200
_PROBES_FOR_WIDENING = 40, 200
_PROBES_OF_LABELS = 400
_PROBES_FOR_THE_NEAREST = 40
_SECONDS_FOR_PROBES = 0.8
_MOST_ROUNDS = 8
_ACCURACIES = (1e-9, 1e-6, 1e-4, 1e-3, 1e-2)


@dataclass(frozen=True)
class Found:
    claims: dict[str, Any]
    probes: int
    fits: bool = True
    departures: Sequence[Result] = ()
    """These probes fail even under the nearest claims."""


@dataclass(frozen=True)
class _Fit:
    """The candidate answered these probes as the first definition does. The others are less plain, and may fit."""

    fixed: dict[str, Any]
    definitions: list[Definition]
    probes: list[Probe]


class Search:
    def __init__(self, prober: Prober, name: str):
        self._prober, self._name = prober, name
        self._plain = prober.op({})
        self._narrowing: dict[str, Any] = {}
        self._sent = 0

    def _probes(self, claims: dict[str, Any], count: int) -> list[Probe]:
        probes = self._prober.probes(claims, count, _SECONDS_FOR_PROBES)
        self._sent += len(probes)
        return probes

    def _space(self, fixed: dict[str, Any]) -> Definitions:
        return Definitions(self._name, self._plain.arithmetic.name, fixed | self._prober.form)

    def _input_values(self) -> Iterator[tuple[Claim, ClaimValue]]:
        for claim in claims_of(self._name).values():
            if claim.effect == "inputs":
                usable = (
                    entry
                    for entry in claim.values
                    if self._plain.arithmetic.name in (entry.arithmetics or [self._plain.arithmetic.name])
                )
                yield from ((claim, entry) for entry in usable if not entry.family)

    def _narrow_around_refusals(self, probes: Sequence[Probe]) -> None:
        """Picks claims that keep the refused probes away. What was answered is still judged, whatever they exclude."""
        while True:
            op = self._prober.op(self._narrowing)
            left = [probe for probe in probes if not any(op.has(trait, probe.input) for trait in op.excluded)]
            options = []
            for claim, entry in self._input_values():
                before = claim.entry_for(self._narrowing.get(claim.name, claim.default.value))
                if claim.name in self._narrowing and not set(before.excludes) < set(entry.excludes):
                    continue
                kept_away = [probe for probe in left if any(op.has(trait, probe.input) for trait in entry.excludes)]
                refused = sum(probe.refused for probe in kept_away)
                # A trait explains refusals only if most inputs that have it are refused.
                if 2 * refused > len(kept_away):
                    options.append((refused / len(kept_away), refused, -len(entry.excludes), claim.name, entry.value))
            if not options:
                return
            *_, name, value = max(options, key=lambda option: option[:3])
            self._narrowing[name] = value

    def _to_judge(self, probes: Sequence[Probe]) -> list[Probe]:
        op = self._prober.op(self._narrowing)
        return [p for p in probes if not (p.refused and any(op.has(trait, p.input) for trait in op.excluded))]

    def _claims(self, fixed: dict[str, Any], definition: Definition) -> dict[str, Any]:
        return with_needs(
            self._name, self._space(fixed).stated(definition) | self._narrowing | fixed | self._prober.form
        )

    def _confirmed(self, fixed: dict[str, Any], definitions: list[Definition], probes: list[Probe]) -> _Fit | None:
        """Sifts the definitions, and then tries the plainest on inputs that were made for it, until one holds."""
        space, hardly_told_apart = self._space(fixed), fixed.get("output") == "labels"
        left = space.sift(definitions, self._to_judge(probes))
        for _ in range(_MOST_ROUNDS):
            if not left:
                return None
            plainest = left[0]
            fresh = self._probes(
                self._claims(fixed, plainest), _PROBES_OF_LABELS if hardly_told_apart else _LATER_PROBES
            )
            probes += fresh
            self._narrow_around_refusals(probes)
            judged = self._to_judge(fresh)
            if judged and space.sift([plainest], judged):
                return _Fit(fixed, left, self._to_judge(probes))
            left = space.sift(left[1:], judged)
        return None

    def _fit(self, fixed: dict[str, Any], probes: list[Probe]) -> _Fit | None:
        every = self._space(fixed).every()
        if fit := self._confirmed(fixed, every, probes):
            return fit
        if "accuracy" not in claims_of(self._name):
            return None
        if not (fit := self._confirmed(fixed | {"accuracy": _ACCURACIES[-1]}, every, probes)):
            return None
        for accuracy in _ACCURACIES[:-1]:
            # Mild inputs flatter an iteration, so the claim is ten times what they need.
            if left := self._space(fixed | {"accuracy": accuracy / 10}).from_the_plainest(fit.definitions, fit.probes):
                return _Fit(fixed | {"accuracy": accuracy}, left, fit.probes)
        return fit

    def _widened_by(self, fit: _Fit, fixed: dict[str, Any], opened: set[str]) -> _Fit | None:
        """A small batch goes first, since a candidate that cannot take such inputs soon shows it."""
        space, left, probes = self._space(fixed), fit.definitions, list[Probe]()
        if not space.op(left[0]):
            return None
        new = list[Probe]()
        for count in _PROBES_FOR_WIDENING:
            fresh = self._probes(self._claims(fixed, fit.definitions[0]), count)
            new += (probe for probe in fresh if any(self._plain.has(trait, probe.input) for trait in opened))
            if any(probe.refused for probe in new) or not (left := space.sift(left, fresh)):
                return None
            probes += fresh
        if left[0] != fit.definitions[0]:
            left = space.from_the_plainest(left, fit.probes)
        return _Fit(fixed, left, fit.probes + probes) if new and left else None

    def _widened(self, fit: _Fit) -> _Fit:
        """Claims each further kind of input that the candidate answers rightly."""
        for claim, entry in self._input_values():
            opened = set(claim.default.excludes).difference(entry.excludes)
            if opened and not entry.excludes and claim.name not in self._narrowing:
                fit = self._widened_by(fit, fit.fixed | {claim.name: entry.value}, opened) or fit
        return fit

    def _nearest(self, fixed: dict[str, Any], probes: list[Probe]) -> Found:
        space, judged = self._space(fixed), self._to_judge(probes)
        definition = space.nearest(judged[:_PROBES_FOR_THE_NEAREST])
        departures = []
        for probe in judged:
            try:
                result = space.result(definition, probe)
            except Unclaimed:
                continue
            if result and result.violations:
                departures.append(result)
        return Found(self._claims(fixed, definition), len(judged), False, departures)

    def _in_sparse_form(self) -> list[Probe]:
        """Gives no probes, and leaves the form as it was, unless the candidate answers some."""
        stated = self._prober.form
        if "graph" not in claims_of(self._name) or "graph" in stated:
            return []
        self._prober.form = stated | {"graph": "sparse"}
        probes = self._probes({}, _FIRST_PROBES)
        if all(probe.refused for probe in probes):
            self._prober.form = stated
            return []
        self._plain = self._prober.op({})
        return probes

    def _first_probes(self) -> tuple[dict[str, Any], list[Probe]]:
        """Gives the claims that the replies' fields and the refusals settle, with probes that those cover."""
        probes = self._probes({}, _FIRST_PROBES)
        if all(probe.refused for probe in probes):
            probes = self._in_sparse_form() or probes
        self._narrow_around_refusals(probes)
        if 2 * sum(probe.refused for probe in probes) > len(probes):
            probes += self._probes(self._narrowing, _FIRST_PROBES)
            self._narrow_around_refusals(probes)
        if probes and all(probe.refused for probe in probes):
            refusal = excerpt(str(probes[0].reply.error), 500)
            raise LabelspecError(f"The candidate refused every mild input of {self._name}: {refusal}")
        fixed = output_claim(self._name, (probe.fields() for probe in probes))
        # A claim that opens other inputs, as spreading alone does, must hold when they are judged too.
        known = claims_of(self._name)
        for name, value in self._narrowing.items():
            if not set(known[name].default.excludes) <= set(known[name].entry_for(value).excludes):
                fixed[name] = value
        if with_needs(self._name, fixed).keys() - {"output"}:
            probes = self._probes(self._narrowing | fixed, _FIRST_PROBES)
        return fixed, probes

    def _settings(self) -> Iterator[tuple[dict[str, Any], list[Probe]]]:
        fixed, probes = self._first_probes()
        has_steps = "steps" in claims_of(self._name) and probes
        counts = fixed_steps(self._prober, self._plain, probes[0].input) if has_steps else []
        if not counts:
            yield fixed, probes
        for count in counts:
            self._narrowing.pop("steps", None)
            yield fixed | {"steps": count}, self._probes(self._narrowing | fixed | {"steps": count}, _LATER_PROBES)

    def run(self) -> Found:
        tried = []
        for fixed, probes in self._settings():
            if fit := self._fit(fixed, probes):
                fit = self._widened(fit)
                return Found(self._claims(fit.fixed, fit.definitions[0]), self._sent)
            tried.append((fixed, probes))
        return self._nearest(*tried[0])
