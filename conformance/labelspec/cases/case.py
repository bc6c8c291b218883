"""A case is an input that has been admitted: it is legal, claimed and conclusive, and its truth is known."""

from hashlib import sha256
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

from labelspec._support.errors import LabelspecError
from labelspec.arithmetic.reals import decode_input, reals_in
from labelspec.cases.stored import Entry, Related
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.ladder.recipes import Recipe, StoredRecipe, holds_a_recipe
from labelspec.ops.base import AnyOp, Relation
from labelspec_reference import DomainError
from labelspec_reference.inputs import ONE
from labelspec_tables import TRAITS

if TYPE_CHECKING:
    from labelspec.ladder.building import Built

UNFIT = (DomainError, Unclaimed, Inconclusive)
KEY_DIGITS = 10
_ORDINARY_RANGE = 10**6


def content_id(*parts: bytes) -> str:
    return sha256(b"\n".join(parts)).hexdigest()[:16]


def case_id(op: AnyOp, wire: bytes) -> str:
    return content_id(op.name.encode(), wire)


def recipe_key(op: AnyOp, recipe: Recipe) -> str:
    """Gives the key of a large case without building it."""
    return case_id(op, msgspec.json.encode(StoredRecipe(recipe)))[:KEY_DIGITS]


class Link(NamedTuple):
    origin: "Case"
    relation: Relation

    def stored(self) -> Related:
        relation = self.origin.op.arithmetic.to_builtins(self.relation)
        return Related(msgspec.json.decode(self.origin.wire), relation)


class Place(NamedTuple):
    """A generated case has this number in the stream of this seed."""

    seed: int
    number: int


class Case(msgspec.Struct, frozen=True, eq=False):
    op: AnyOp
    input: Any
    wire: bytes
    truth: Any
    frozen: bool = False
    place: Place | None = None
    link: Link | None = None
    entry: Entry | None = None
    """The baseline's entry for this input is here, if it has one."""

    @staticmethod
    def of(op: AnyOp, given: Any, wire: bytes | None = None, **provenance: Any) -> "Case":
        """Raises one of UNFIT for an input that must not be sent."""
        truth = op.admit(given)
        return Case(op, given, wire or op.wire(given), truth, **provenance)

    @property
    def id(self) -> str:
        return case_id(self.op, self.wire)

    @property
    def key(self) -> str:
        """A baseline names a case by this. A linked case may fail where the same input alone passes."""
        whole = content_id(self.wire, self.link.origin.wire) if self.link else self.id
        return whole[:KEY_DIGITS]

    @property
    def size(self) -> int:
        return self.op.size(self.input)

    @property
    def is_ordinary(self) -> bool:
        """No number is beyond 10^±6, and none is a million times another of the same field."""
        for name, field in msgspec.structs.asdict(self.input).items():
            # A tolerance is tiny in ordinary use.
            sizes = [abs(x) for x in reals_in(field) if x and name != "tolerance"] or [ONE]
            least, greatest = min(sizes), max(sizes)
            if max(greatest, 1 / least, greatest / least) > _ORDINARY_RANGE:
                return False
        return True

    @property
    def request(self) -> bytes:
        """This is the input as it is sent."""
        return self.wire


class LargeCase(Case, frozen=True, eq=False, kw_only=True):
    """Its `input` and `wire` are a recipe, so it is cheap to keep. The real input is built when it is needed."""

    built_size: int
    about: str

    @staticmethod
    def by_recipe(op: AnyOp, recipe: Recipe, entry: Entry | None = None) -> "LargeCase":
        """Raises one of UNFIT for an input that must not be sent, and LabelspecError for an unknown recipe."""
        large = _built(op, recipe).large
        if large.size > (op.claims.max_size or large.size):
            raise Unclaimed(TRAITS["too-large"].description)
        wire = msgspec.json.encode(StoredRecipe(recipe))
        return LargeCase(op, recipe, wire, None, entry=entry, built_size=large.size, about=large.about)

    @property
    def built(self) -> "Built":
        return _built(self.op, self.input)

    @property
    def size(self) -> int:
        return self.built_size

    @property
    def is_ordinary(self) -> bool:
        return True

    @property
    def request(self) -> bytes:
        return self.built.request


def _built(op: AnyOp, recipe: Recipe) -> "Built":
    from labelspec.ladder.building import built  # A run with no large case starts faster without SciPy.

    return built(op, recipe)


class NotSent(msgspec.Struct, frozen=True, eq=False):
    """This is the result of an input that was not admitted."""

    standing: Literal["inconclusive", "unclaimed", "left out"]
    """An input is left out if it is larger than the run allows, or than the candidate can answer in time."""
    reason: str
    entry: Entry | None = None


def stored_input(op: AnyOp, given: object) -> Any:
    """Reads an input that is in wire form. Raises DomainError or msgspec.ValidationError."""
    return op.read(msgspec.json.encode(given))


def stored_case(op: AnyOp, given: dict[str, Any], related: Related | None = None, entry: Entry | None = None) -> Case:
    """Admits an input that is in wire form. Raises Inconclusive, or LabelspecError if it is illegal or unclaimed."""
    try:
        if holds_a_recipe(given):
            return LargeCase.by_recipe(op, msgspec.convert(given, StoredRecipe).recipe, entry)
        link = None
        if related:
            relation = decode_input(msgspec.json.encode(related.relation), Relation)
            link = Link(Case.of(op, stored_input(op, related.input)), relation)
        return Case.of(op, stored_input(op, given), link=link, entry=entry)
    except (DomainError, msgspec.ValidationError) as problem:
        raise LabelspecError(f"The case is not a legal input of {op.name}: {problem}.") from None
    except Unclaimed as reason:
        raise LabelspecError(f"The case is outside the candidate's claims: {reason}.") from None
