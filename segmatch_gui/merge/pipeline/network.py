"""The small fitted functions that turn a description into the odds of a boundary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True, eq=False)
class Network:
    """A perceptron with rectified hidden layers. Each layer is a matrix whose last row is the bias."""

    layers: tuple[np.ndarray, ...]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The log odds for each row of (n, features)."""
        values = features
        for layer in self.layers:
            values = (values if values is features else np.maximum(values, 0)) @ layer[:-1]
            values += layer[-1]
        return values[:, 0]


@dataclass(frozen=True, eq=False)
class Model:
    """All that is fitted. `tools/fit_segmenter.py` makes the one that ships."""

    arcs: Network  # judges the short arcs between superpixels
    early: Network  # judges pairs of regions while they are many
    late: tuple[Network, ...]  # each judges the rest of the way, giving a hierarchy of its own

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> "Model":
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            arcs, early, *late = (
                Network(tuple(arrays[name] for name in arrays if name.startswith(f"{index}.")))
                for index in range(int(arrays["networks"]))
            )
        return cls(arcs, early, tuple(late))

    def save(self, file: Path) -> None:
        """Write an NPZ file, in which "n.k" is layer k of network n."""
        networks = [self.arcs, self.early, *self.late]
        layers: dict[str, Any] = {
            f"{n}.{k}": layer for n, network in enumerate(networks) for k, layer in enumerate(network.layers)
        }
        np.savez(file, version=1, networks=len(networks), **layers)
