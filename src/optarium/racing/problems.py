"""The problems of the race. Each is made from a seed, and knows its ``least`` loss if it can."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from optarium.core import Array, Seed, generator, require
from optarium.core.columns import standardised
from optarium.lesson.datasets import BREAST_CANCER, DIGITS
from optarium.optimise import Clients, Function, Logistic, Quadratic, SoftmaxRegression
from optarium.optimise.protocols import Rng, Sampler
from optarium.papers import channels, error_feedback
from optarium.papers.channels.descent import Batches
from optarium.papers.drag.method import transport_costs
from optarium.papers.drag.problems import midpoints
from optarium.papers.fed_nga.attacks import forge


@dataclass(frozen=True)
class Family:
    """A family of problems. ``least`` gives their optimum, or is ``None`` if it is unknown."""

    about: str
    make: Callable[[Seed], Any]
    least: Callable[[], float] | None = None
    clients: bool = False


def _zero() -> float:
    return 0.0


def _quadratic(seed: Seed) -> Quadratic:
    return Quadratic(np.geomspace(1e-3, 1, 50), generator(seed, 9).standard_normal(50), 0.01)


def _rosenbrock(seed: Seed) -> Function:
    def gradient(p: Array) -> Array:
        bend = p[1] - p[0] ** 2
        return np.array([2 * (p[0] - 1) - 400 * p[0] * bend, 200 * bend])

    start = np.array([-1.2, 1.0]) + 0.1 * generator(seed, 9).standard_normal(2)
    return Function(lambda p: (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2, gradient, start)


@cache
def _biopsies() -> SoftmaxRegression:
    table = BREAST_CANCER.load()
    return SoftmaxRegression(standardised(table["features"]), table["labels"], batch=16)


@cache
def _digits() -> SoftmaxRegression:
    data = DIGITS.load()
    return SoftmaxRegression(data["pixels"] / 16, data["labels"], batch=16)


@cache
def _least(make: Callable[[], Any]) -> float:
    """Of a smooth, strongly convex problem, by L-BFGS to rounding error."""
    problem, minimize = make(), require("scipy.optimize", "data").minimize
    options = {"ftol": 0, "gtol": 1e-10, "maxiter": 5000}
    found = minimize(
        problem.loss, problem.start, jac=problem.gradient, method="L-BFGS-B", options=options
    )
    return float(found.fun)


def _channel(seed: Seed) -> Batches:
    start = np.array([1.39, 1.41, 4.3, -2.15]) + 0.005 * generator(seed, 9).standard_normal(4)
    return Batches(channels.two_neurons(), start)


class SemiDual:
    """DRAG's objective: prices that share a square's 1,024 cells among 20 atoms.

    The atoms' weights are the shares under some chosen prices, so those prices are optimal.
    """

    def __init__(self, seed: Seed) -> None:
        rng = generator(seed, 9)
        self.costs, self.start = (
            transport_costs(midpoints(32, 32), rng.random((20, 2))),
            np.zeros(20),
        )
        best = 0.01 * rng.standard_normal(20)
        self.masses = self._shares(best, self.costs)
        self._least = self._value(best)

    def _shares(self, g: Array, costs: Array) -> Array:
        return np.bincount((g - costs).argmax(axis=1), minlength=len(g)) / len(costs)

    def _value(self, g: Array) -> float:
        return float((g - self.costs).max(axis=1).mean() - self.masses @ g)

    def loss(self, g: Array) -> float:
        return self._value(g) - self._least

    def gradient(self, g: Array) -> Array:
        return self._shares(g, self.costs) - self.masses

    def sampler(self, rng: Rng) -> Sampler:
        return lambda g: self._shares(g, self.costs[rng.integers(1024, size=8)]) - self.masses


def _network(seed: Seed) -> Any:
    nn, data = require("torch", "torch").nn, DIGITS.load()
    from optarium.racing.networks import Network

    def model() -> Any:
        return nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))

    return Network(model, data["pixels"] / 16, data["labels"])(seed)


@cache
def _hospitals() -> Logistic:
    """Twenty clients, nearly all of whom see only one diagnosis."""
    table = BREAST_CANCER.load()
    signs = 2.0 * table["labels"] - 1
    owners = signs.argsort(kind="stable").argsort() * 20 // len(signs)
    return Logistic(standardised(table["features"]), signs, owners, penalty=0.0)


class Federation(Clients):
    """Ridge logistic regression among clients, whose gradients have a little noise.

    Attributes:
        attackers: How many further clients send a sign-flipped vector. They come last.
        k: The entries that a client may send in a round, if that is limited.
    """

    def __init__(self, seed: Seed = 0, attackers: int = 0, k: int | None = None) -> None:
        self._honest, self.attackers, self.k = _hospitals(), attackers, k
        self.start = 0.1 * generator(seed, 9).standard_normal(30)
        self.weights = np.full(20 + attackers, 1 / (20 + attackers))

    def loss(self, x: Array) -> float:
        return self._honest.loss(x) + 0.005 * float(x @ x)

    def gradient(self, x: Array) -> Array:
        return self._honest.gradient(x) + 0.01 * x

    def client_sampler(self, rng: Rng) -> Sampler:
        def sample(x: Array) -> Array:
            rows = self._honest.gradients(x) + 0.01 * x + 0.005 * rng.standard_normal((20, 30))
            if not self.attackers:
                return rows
            return np.vstack(
                [rows, *[forge("sign-flip", rows, self.attackers, "", rng)] * self.attackers]
            )

        return sample


PROBLEMS = {
    "quadratic": Family(
        "a noisy bowl in 50 dimensions, with condition number 1,000", _quadratic, _zero
    ),
    "rosenbrock": Family("Rosenbrock's curved valley, without noise", _rosenbrock, _zero),
    "polynomial": Family(
        "the (L₀, L₁)-smooth quartic of the chapter on error feedback, from far away",
        lambda seed: error_feedback.polynomial(seed=seed),
        _zero,
    ),
    "logistic": Family(
        "logistic regression on 569 biopsies, in batches of 16",
        lambda seed: _biopsies(),
        lambda: _least(_biopsies),
    ),
    "softmax": Family(
        "softmax regression on 1,797 digits, in batches of 16",
        lambda seed: _digits(),
        lambda: _least(_digits),
    ),
    "channel": Family("two neurons that set out along a channel to infinity", _channel),
    "semi-dual": Family(
        "DRAG's semi-dual of optimal transport, which is not smooth", SemiDual, _zero
    ),
    "network": Family("a 64-32-10 ReLU network on the digits, in batches of 32", _network),
    "compressed": Family(
        "logistic regression among 20 unlike clients, each sending 1 of 30 entries",
        lambda seed: Federation(seed, k=1),
        lambda: _least(Federation),
        clients=True,
    ),
    "attacked": Family(
        "the same clients, sending everything, and 4 more who flip the sign",
        lambda seed: Federation(seed, attackers=4),
        lambda: _least(Federation),
        clients=True,
    ),
}
"""By name. The last two have many clients."""
