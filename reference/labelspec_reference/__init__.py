"""The exact reference: each algorithm of the specification, in the specification's own order."""

from labelspec_reference.classification import Classification, classify
from labelspec_reference.extension import harmonic
from labelspec_reference.factorization import cholesky
from labelspec_reference.graph import energy, laplacian
from labelspec_reference.inputs import DomainError
from labelspec_reference.kernels import affinity
from labelspec_reference.propagation import propagate
from labelspec_reference.pseudo_labeling import Classifier, PseudoLabeling, pseudo_label, pseudo_label_points
from labelspec_reference.risk_bound import risk
from labelspec_reference.solver import Solution, solve
from labelspec_reference.spreading import spread
from labelspec_reference.substitution import substitute
from labelspec_tables.counts import Counting

__all__ = [
    "Classification",
    "Classifier",
    "Counting",
    "DomainError",
    "PseudoLabeling",
    "Solution",
    "affinity",
    "cholesky",
    "classify",
    "energy",
    "harmonic",
    "laplacian",
    "propagate",
    "pseudo_label",
    "pseudo_label_points",
    "risk",
    "solve",
    "spread",
    "substitute",
]
