"""What an op gives the runner: its types, its inputs, its judge and its ways to make an input smaller."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import msgspec
from flint import fmpq

from labelspec.arithmetic.notation import show
from labelspec.arithmetic.reals import Misshapen, NotFinite, Number, WireArithmetic, decode_input, from_float, reals_in
from labelspec.generation.choices import Choices, Size
from labelspec.generation.reductions import complexity
from labelspec.judging.admission import Unclaimed, require_moderate
from labelspec.judging.findings import Findings
from labelspec.judging.leeway import Leeway, Place
from labelspec.ops.claims import LOOSEST_ACCURACY, excluded_traits, parse_claims, with_needs
from labelspec.ops.sparse_form import compressed, with_dense_graph
from labelspec_tables import TRAITS, Regime

In = TypeVar("In", bound=msgspec.Struct)
Out = TypeVar("Out", bound=msgspec.Struct)
Truth = TypeVar("Truth")

Reduction: TypeAlias = Callable[[In], Iterator[In]]
Ask: TypeAlias = Callable[[In], Out | None]
TraitTests: TypeAlias = Mapping[str, Callable[[In], object]]


class Relation(msgspec.Struct, frozen=True):
    """A proved link between the outputs for two inputs. It is plain data, so that a failure of it can be saved."""

    clause: str
    indices: list[int] = []
    factors: list[fmpq] = []


@dataclass(frozen=True, slots=True)
class Draft(Generic[In]):
    """A generated input that is not yet admitted, with its relation to the first input of its family."""

    input: In
    relation: Relation | None = None


@dataclass(frozen=True)
class Picture:
    """An input as a graph. It stands for the input's field of that name."""

    field: str
    notes: Sequence[str]
    """Each vertex has a note, which is empty if the vertex is unlabeled."""
    edges: Sequence[tuple[int, int, str]]
    directed: bool = False


@dataclass(frozen=True)
class Working:
    """A step worked out in words, with the vertex that it decides and those that it draws on."""

    lines: list[tuple[str, str]]
    vertex: int
    expected: str
    observed: str
    neighbours: list[int]


class Op(ABC, Generic[In, Out, Truth]):
    """An op as one candidate claims it."""

    name: ClassVar[str]
    input_type: ClassVar[type[msgspec.Struct]]
    output_type: ClassVar[type[msgspec.Struct]]
    default_cases: ClassVar[int]
    profiles: ClassVar[Sequence[dict[str, Any]]] = ({},)
    """These claims between them cover each kind of input. The frozen vectors serve them all."""

    def __init__(self, arithmetic: WireArithmetic, declared: dict[str, Any]):
        """Raises LabelspecError for claims that are not legal."""
        self.arithmetic, self.declared = arithmetic, declared
        self.claims = parse_claims(self.name, arithmetic.name, declared)
        self.excluded = excluded_traits(self.name, arithmetic.name, self.claims)
        self.literal: bool = getattr(self.claims, "literal", False)
        self.accuracy: fmpq = getattr(self.claims, "accuracy", None) or fmpq(0)
        self.takes_sparse_graphs = getattr(self.claims, "graph", None) == "sparse"
        self.regime: Regime = "exact" if arithmetic.exact else "literal" if self.literal else "tolerant"

    def __reduce__(self) -> tuple[type[Self], tuple[WireArithmetic, dict[str, Any]]]:
        return type(self), (self.arithmetic, self.declared)

    @cached_property
    def output_decoder(self) -> msgspec.json.Decoder[Any]:
        return self.arithmetic.decoder(self.output_type)

    def wire(self, given: Any) -> bytes:
        """Writes an input as this candidate takes it."""
        if self.takes_sparse_graphs:
            given = msgspec.structs.replace(given, W=compressed(given.W))
        return self.arithmetic.encode(given)

    def read(self, wire: bytes) -> Any:
        """Reads an input that was written for any candidate. Raises DomainError or msgspec.ValidationError."""
        return decode_input(with_dense_graph(wire), self.input_type)

    def read_output(self, wire: bytes | msgspec.Raw) -> Any:
        """Raises Misshapen or NotFinite for an output that cannot be judged."""
        try:
            return self.output_decoder.decode(wire)
        except (ValueError, RecursionError) as problem:
            raise Misshapen(self._misreading_in_words(str(problem))) from None

    def _misreading_in_words(self, complaint: str) -> str:
        if found := re.fullmatch(r"Expected `object`, got `(\w+)`", complaint):
            returned = {"array": "a bare array", "null": "nothing"}.get(found[1], "a single value")
            return f'it returned {returned}, and not a mapping such as {{"{self.output_type.__struct_fields__[0]}": …}}'
        if found := re.fullmatch(r"Expected `array`, got `(?:int|float)` - at `\$\.(\w+)(\[\d+\])`", complaint):
            return f"{found[1]}{found[2]} is one number, and needs to be a row"
        return complaint

    @abstractmethod
    def construct(self, choices: Choices, size: Size) -> list[Draft[In]]:
        """Builds a family: one legal input that the arithmetic holds, then any that derive from it."""

    @abstractmethod
    def validate(self, given: In) -> None:
        """Raises DomainError for an input outside the specification."""

    @abstractmethod
    def answer(self, given: In) -> Out:
        """Gives the reference's output."""

    @abstractmethod
    def truth(self, given: In) -> Truth:
        """Works out what the judge needs. Raises Unclaimed or Inconclusive for an input that must not be sent."""

    @abstractmethod
    def judge(self, given: In, truth: Truth, output: Out, findings: Findings) -> None:
        """Records the clauses that the output meets and breaks. Raises Misshapen or NotFinite if it cannot be read."""

    @abstractmethod
    def size(self, given: In) -> int:
        """Counts the vertices, points or rows."""

    @abstractmethod
    def reductions(self) -> Sequence[Reduction[In]]:
        """Lists the ways to propose a smaller input, boldest first. A proposal may be illegal, or no smaller."""

    def trait_tests(self) -> TraitTests[In]:
        """Gives a test for each trait that the op's claims name."""
        return {}

    @cached_property
    def _trait_tests(self) -> TraitTests[In]:
        return {
            "out-of-range": self._is_out_of_range,
            "too-large": lambda given: self.size(given) > self.claims.max_size,
            **self.trait_tests(),
        }

    def _is_out_of_range(self, given: In) -> bool:
        least, greatest = map(from_float, self.claims.magnitudes)
        return not all(least <= abs(x) <= greatest for x in reals_in(given) if x)

    def has(self, trait: str, given: In) -> bool:
        return bool(self._trait_tests[trait](given))

    def allows(self, trait: str) -> bool:
        """A generator may ask this, to avoid building inputs that would not be sent."""
        return trait not in self.excluded

    def relation_holds(self, relation: Relation, first: tuple[In, Out], second: tuple[In, Out]) -> bool:
        """An op whose generator links inputs by relations says here what each one means."""
        raise NotImplementedError(relation.clause)

    def variations(self, choices: Choices, given: In) -> Iterator[In]:
        """Proposes inputs that differ little from this one. Sent next, they show a cache keyed on too little."""
        proposals = list(islice(choices.pick(self.reductions())(given), 4))
        return (proposal for proposal in choices.shuffled(proposals) if self.size(proposal) == self.size(given))

    def cost(self, given: In) -> tuple[float, ...]:
        """The reducer only goes down this order."""
        return self.size(given), *complexity(given)

    def explicit_claims(self) -> dict[str, Any]:
        """Gives the claims as a vector states them, for a reader who may not know the defaults."""
        return self.declared

    def adapted(self, given: In, written_for: dict[str, Any]) -> In:
        """Moves a frozen input so that it tests for this candidate what it tests under those claims."""
        return given

    def likely_cause(self, given: In, truth: Truth, output: Out, ask: Ask[In, Out]) -> str | None:
        """Names a cause that this output suggests. It is shown only if other failures suggest it too."""
        return None

    def leeway(self, given: In, truth: Truth) -> Leeway:
        """Says how a right output may differ from `answer`. Raises Inconclusive if only the judge can tell."""
        return Leeway()

    def nearest_answer(self, given: In, output: Out) -> Out:
        """Gives the right answer that is best shown beside this output."""
        return self.answer(given)

    def vertex_at(self, given: In, place: Place) -> int | None:
        """Gives the vertex or point that an entry of the output is about."""
        return place[1] if place[0] in ("scores", "labels", "predictions") and len(place) > 1 else None

    def workings(self, given: In, output: Out) -> Working | None:
        """Spells out the step at which the output first goes wrong, where the tables alone would not show it."""
        return None

    def picture(self, given: In) -> Picture | None:
        return None

    def caption(self, given: In) -> str | None:
        """Gives a fact about the input that helps in checking it by hand."""
        return None

    def admit(self, given: In) -> Truth:
        """Raises DomainError, Unclaimed or Inconclusive for an input that must not be sent."""
        self.validate(given)
        if not self.arithmetic.holds(given):
            raise Unclaimed(f"it has a number that {self.arithmetic.name} cannot hold")
        for trait in self.excluded:
            if self.has(trait, given):
                raise Unclaimed(TRAITS[trait].description)
        truth = self.truth(given)
        if self.regime == "tolerant":
            require_moderate(given, self.arithmetic)
        return truth

    def with_claims(self, claims: dict[str, Any]) -> Self:
        """Raises LabelspecError if they are not legal beside the op's own."""
        return type(self)(self.arithmetic, with_needs(self.name, self.declared | claims))

    def accepts(self, given: In, truth: Truth, output: Out) -> bool:
        findings = Findings()
        try:
            self.judge(given, truth, output, findings)
        except (Misshapen, NotFinite):
            return False
        return not findings.broken

    def lenient(self) -> Self:
        """Gives the op with four times the room for error. What fails even then makes a clear counterexample."""
        looser = {"accuracy": min(4 * float(self.accuracy), LOOSEST_ACCURACY)} if self.accuracy else {}
        return type(self)(self.arithmetic.coarser(), self.declared | looser)

    def show(self, number: Number) -> str:
        return show(number, self.arithmetic)

    def show_input(self, number: Number) -> str:
        return show(number, self.arithmetic, as_input=True)


AnyOp: TypeAlias = Op[Any, Any, Any]
