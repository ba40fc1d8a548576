"""Three entropies, and the similarity that they give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# Rounding stays far below this; one odd pixel in the largest image gives far more.
_NO_ENTROPY = 1e-11


@dataclass(frozen=True)
class Similarity:
    """I = H(A) + H(B) - H(A,B) and the score S = I / H(A,B). Entropies are in nats."""

    score: float
    mutual_information: float
    entropy_a: float
    entropy_b: float
    joint_entropy: float

    @classmethod
    def from_entropies(cls, entropy_a: float, entropy_b: float, joint_entropy: float) -> "Similarity":
        a, b, joint = float(entropy_a), float(entropy_b), float(joint_entropy)
        return cls(float(similarity_score(a, b, joint)), a + (b - joint), a, b, joint)


def similarity_score(entropy_a: ArrayLike, entropy_b: ArrayLike, joint_entropy: ArrayLike) -> np.ndarray:
    """S, element by element. Two sides without any structure match perfectly, so their S is 1."""
    information = np.add(entropy_a, np.subtract(entropy_b, joint_entropy))
    return np.divide(
        information,
        joint_entropy,
        out=np.ones_like(information),
        where=np.greater(joint_entropy, _NO_ENTROPY),
    )
