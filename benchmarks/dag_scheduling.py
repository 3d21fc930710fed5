"""DAG scheduling by reinforcement learning.

HEFT on layered workflows, with four processors of speeds 1 to 4 and links of 10 MB/s. Our time
includes checking the graph and finding the lower bound. ``anrg-saga`` may not be used commercially,
so no extra installs it, and it is compared only if it is there. Given workflow files as arguments,
the script also compares HEFT with learning on them.
"""

import resource
import sys
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np
from timing import median_seconds, report

from optarium.papers import dag_scheduling as dag
from optarium.readers import Workflow, read_workflow

SPEEDS, BANDWIDTH = (1, 2, 3, 4), 1e7


def ours(workflow: Workflow, backend: str = "auto") -> float:
    """From the bare arrays, so the checks and the lower bound are timed too."""
    instance = dag.from_workflow(workflow, SPEEDS, BANDWIDTH)
    return dag.solve(instance, "heft", backend=backend).solution.makespan


def against_saga(workflow: Workflow) -> None:
    """Its graph is built before the clock starts."""
    from saga import Network, TaskGraph
    from saga.schedulers import HeftScheduler

    names, nodes = workflow.names, [(str(m), float(speed)) for m, speed in enumerate(SPEEDS)]
    network = Network.create(
        nodes, [(a, b, BANDWIDTH) for (a, _), (b, _) in combinations(nodes, 2)]
    )
    links = zip(workflow.edges.tolist(), workflow.sizes.tolist(), strict=True)
    graph = TaskGraph.create(
        list(zip(names, workflow.work.tolist(), strict=True)),
        [(names[parent], names[child], size) for (parent, child), size in links],
    )
    solvers = {
        "Optarium": lambda: ours(workflow),
        "Optarium, without Numba": lambda: ours(workflow, "numpy"),
        "anrg-saga": lambda: HeftScheduler().schedule(network, graph).makespan,
    }
    seconds = {name: median_seconds(solver, 5) for name, solver in solvers.items()}
    rows = [
        (name, f"{solvers[name]():.2f}", f"{1000 * each:.1f}", f"{each / seconds['Optarium']:.1f}")
        for name, each in seconds.items()
    ]
    report("HEFT on 1,000 tasks", ["Solver", "Makespan", "Milliseconds", "Times ours"], rows)


def at_scale() -> None:
    rows = []
    for width in (10, 316, 50_000):
        workflow = dag.random_workflow(100_000, width=width)
        seconds = median_seconds(lambda: ours(workflow), 1)  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        rows.append(
            (f"{width:,}", f"{len(workflow.edges):,}", f"{seconds:.1f}", f"{megabytes:.0f}")
        )
    report("HEFT on 100,000 tasks", ["Width", "Edges", "Seconds", "Peak MB so far"], rows)


def on_traces(paths: list[Path]) -> None:
    rows = []
    for path in paths:
        instance = dag.from_workflow(read_workflow(path), SPEEDS, BANDWIDTH, round_up=True)
        heft = dag.solve(instance).solution
        runs = [dag.train(instance, dag.Reinforce(placement="insertion"), seed=s) for s in range(5)]
        greedy = np.mean([run.solution.greedy.makespan for run in runs])
        best = np.mean([run.solution.best.makespan for run in runs])
        lengths = (f"{each:.2f}" for each in (heft.lower_bound, heft.makespan, greedy, best))
        rows.append((path.stem, len(instance), *lengths))
    report("Traces", ["File", "Tasks", "Bound", "HEFT", "Learned, greedy", "Learned, best"], rows)


if __name__ == "__main__":
    at_scale()
    if find_spec("saga"):
        against_saga(dag.random_workflow(1000))
    if sys.argv[1:]:
        on_traces([Path(each) for each in sys.argv[1:]])
