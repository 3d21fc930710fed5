"""The methods of the race, and how a user's class becomes one."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from optarium.core import Array, InputError
from optarium.optimise import SGD, Adam, Method, Momentum
from optarium.optimise.methods import Moments, Point
from optarium.optimise.protocols import Rng
from optarium.papers import error_feedback, fed_nga, stab_sgd
from optarium.papers.error_feedback.method import State, unit
from optarium.papers.stopping_time.online import OLA, Rate

STEP_NAMES = ("step_size", "lr", "learning_rate", "eta", "alpha", "rate", "stepsize", "step")


@dataclass(frozen=True)
class Entrant:
    """``make(step)`` gives the method. ``tuned`` names its step size, if it has one."""

    about: str
    make: Callable[[Any], Method]
    tuned: str | None = "step_size"
    clients: bool = False


class Normalized(SGD):
    """Steps of a set length, whatever the gradient's."""

    def step(self, problem: Any, state: Point, g: Array) -> Point:
        return super().step(problem, state, unit(g))


class Adapting(NamedTuple):
    x: Array
    moments: Moments
    rate: Any = None
    direction: Array = None
    loss: float = 0.0


@dataclass(frozen=True)
class AdamOla:
    """It adapts when the next gradient arrives, as the PyTorch form does, and so needs no other."""

    step_size: float

    def init(self, problem: Any, rng: Rng) -> Adapting:
        return Adapting(problem.start, Moments(problem.start))

    def step(self, problem: Any, state: Adapting, g: Array) -> Adapting:
        loss = problem.loss(state.x)
        rate = state.rate or Rate(self.step_size, loss, 0)
        if state.direction is not None:
            rate = OLA()(rate, float(g @ state.direction), state.loss, loss)
        moments, direction = Adam().observe(state.moments, g)
        return Adapting(state.x - float(rate.alpha) * direction, moments, rate, direction, loss)


@dataclass(frozen=True)
class Ef21:
    """It sends as many entries as the problem allows."""

    step_size: float
    normalize: bool = False
    per_client = compresses = True

    def _rule(self, problem: Any) -> error_feedback.EF21:
        k = getattr(problem, "k", None) or len(problem.start)
        return error_feedback.EF21(self.step_size, k, normalize=self.normalize)

    def init(self, problem: Any, rng: Rng) -> State:
        return error_feedback.Server(self._rule(problem)).init(problem, rng)

    def step(self, problem: Any, state: State, gradients: Array) -> State:
        return self._rule(problem).step(state, gradients, state.rng)


@dataclass(frozen=True)
class Robust:
    """A rule of Fed-NGA's chapter, told how many attackers there are, on that paper's schedule."""

    rule: str
    step_size: float
    per_client = True

    def _server(self, problem: Any) -> fed_nga.Server:
        schedule = fed_nga.Schedule(self.step_size)
        return fed_nga.Server(self.rule, schedule, getattr(problem, "attackers", 0))

    def init(self, problem: Any, rng: Rng) -> Any:
        return self._server(problem).init(problem, rng)

    def step(self, problem: Any, state: Any, uploads: Array) -> Any:
        return self._server(problem).step(problem, state, uploads)


METHODS = {
    "sgd": Entrant("SGD with a constant step", SGD),
    "sgd-decay": Entrant("SGD with steps that fall as 1/√t", partial(SGD, decay=0.5)),
    "momentum": Entrant("the heavy ball, with β = 0.9", Momentum),
    "adam": Entrant("Adam with a constant step", Adam),
    "schedule-free": Entrant("Schedule-Free SGD", stab_sgd.ScheduleFree),
    "normalized": Entrant("steps of length γ/√t", partial(Normalized, decay=0.5)),
    "stab-sgd": Entrant("Stab-SGD, whose pauses are paid for", stab_sgd.Inline),
    "adam-ola": Entrant("Adam-OLA, which also reads the exact loss", AdamOla),
    "ef21": Entrant("error feedback with top-k", Ef21, clients=True),
    "normalized-ef21": Entrant(
        "the same, with steps of a set length", partial(Ef21, normalize=True), clients=True
    ),
} | {
    rule: Entrant(f"the robust rule {title}", partial(Robust, rule), clients=True)
    for rule, title in fed_nga.RULES.items()
    if rule != "mean"
}
"""By name. From ``ef21`` on, they are for the problems with many clients."""


def own_entrant(given: Any) -> Entrant:
    """A class or a function is tuned in its step size. An object is raced as it is."""
    target = given.func if isinstance(given, partial) else given
    torch = sys.modules.get("torch")
    if torch and isinstance(given, torch.optim.Optimizer):
        raise InputError("give the optimizer's class or a functools.partial of it, not an instance")
    if not inspect.isclass(target) and hasattr(given, "init") and hasattr(given, "step"):
        return Entrant("your own, not tuned", lambda step: given, None)
    if not callable(given):
        raise InputError(
            f"a method is a name, a class with init and step, or an optimizer; got {given!r}"
        )
    names = inspect.signature(given).parameters
    free = [name for name in names if name not in getattr(given, "keywords", ())]
    fixed = len(free) < len(names) and any(name in STEP_NAMES[:3] for name in given.keywords)
    tuned = None if fixed else next((name for name in STEP_NAMES if name in free), None)
    if torch and inspect.isclass(target) and issubclass(target, torch.optim.Optimizer):
        tuned = tuned or (
            "lr"
            if not fixed and any(each.kind is each.VAR_KEYWORD for each in names.values())
            else None
        )
    elif next(iter(names), "") != "params":
        return Entrant("your own", partial(_made, given, tuned), tuned)
    return Entrant("your own, from PyTorch", partial(_wrapped, given, tuned), tuned)


def _made(make: Callable[..., Method], name: str | None, step: float | None) -> Method:
    return make(**({name: step} if name else {}))


def _wrapped(make: Callable[..., Any], name: str | None, step: float | None) -> Method:
    from optarium.racing.torch_method import TorchMethod

    return TorchMethod(partial(make, **({name: step} if name else {})))
