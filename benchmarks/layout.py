"""The benchmarks page as a whole: its opening, its table against peers, and its sections."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from timing import figure

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
_MACHINE = re.compile(r"^% machine: (.*)$", re.M)
_OPENING = """\
# Benchmarks

Each row compares Optarium with another library, in one run. The last column is the peer's time
divided by ours, so above 1 we are faster. A row's link leads to its method and its limits.

{table}

`python3 tasks.py benchmark [NAME]...` runs the scripts in `benchmarks/` and writes this page.
The machine was {machines}, and nothing else ran while anything was timed.
Times are the processor's, on one thread and without compilation, unless a section says otherwise.
Most are the median or the least of several calls.
"""


class Headline(NamedTuple):
    """A cell of a section's table, by the start of its row and the head of its column."""

    job: str
    peer: str
    script: str
    row: str
    column: str
    is_ours_over_theirs: bool = False


HEADLINES = (
    Headline(
        "Optimal transport to 100 atoms",
        "POT, tuned",
        "drag",
        "100 atoms, to 10⁻⁴ |",
        "POT's time ÷ ours",
    ),
    Headline(
        "Optimal transport to 10,000 atoms",
        "POT, tuned",
        "drag",
        "10,000 atoms",
        "POT's time ÷ ours",
    ),
    Headline(
        "A sparse network of 200 variables",
        "scikit-learn's graphical lasso, a different objective",
        "accord_newton",
        "graphical_lasso to 0.0001",
        "Random, λ = 0.1",
    ),
    Headline(
        "Label-noise gradient descent",
        "PyTorch's autograd",
        "label_noise",
        "float32 | train |",
        "Times faster",
    ),
    Headline(
        "A causal effect, with linear learners", "DoubleML", "nuisance_sgd", "RAND", "Peer ÷ ours"
    ),
    Headline(
        "A gradient flow, on a 2-4-1 network",
        "SciPy's LSODA",
        "channels",
        "2-4-1",
        "LSODA ÷ `flow`",
    ),
    Headline(
        "A simulated quantum gradient", "Qulacs", "quantum_minimax", "2 × 10", "Qulacs ÷ ours"
    ),
    Headline("HEFT on 1,000 tasks", "anrg-saga", "dag_scheduling", "anrg-saga", "Times ours"),
    Headline(
        "A Pareto front of 220,104 designs", "pymoo", "catransformers", "Exact front", "Peer ÷ ours"
    ),
    Headline(
        "A stopping time's gradient",
        "PyTorch, unrolled",
        "stopping_time",
        "differentiable_time",
        "÷ unrolled",
        True,
    ),
    Headline(
        "PCA with a forecast of its risk",
        "scikit-learn's PCA, without one",
        "pca_risk",
        "forecast",
        "÷ fastest PCA",
        True,
    ),
    Headline(
        "Reading a million rows", "pandas, told the layout", "reading", "6 digits", "÷ pandas", True
    ),
    Headline("Grading 100 students", "nbgrader", "grading", "`nbgrader", "÷ ours"),
)


def label(script: str) -> str:
    return f"benchmark-{script.replace('_', '-')}"


def sections_of(page: str) -> dict[str, str]:
    pieces = re.split(r"^% benchmark: (\w+)\n", page, flags=re.M)
    return {name: text.strip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def page_of(sections: Mapping[str, str]) -> str:
    machines = dict.fromkeys(m for text in sections.values() for m in _MACHINE.findall(text))
    rows = ["| Job | Peer | Peer ÷ ours |", "| --- | --- | --- |", *_headlines(sections)]
    opening = _OPENING.format(table="\n".join(rows), machines=" and on ".join(machines))
    return "\n".join([opening, *(f"% benchmark: {n}\n\n{text}\n" for n, text in sections.items())])


def _headlines(sections: Mapping[str, str]) -> Iterator[str]:
    """A peer that was not installed has no row in its section, and so none here."""
    for each in HEADLINES:
        if ratio := _cell(sections.get(each.script, ""), each.row, each.column):
            shown = figure(1 / ratio if each.is_ours_over_theirs else ratio)
            yield f"| [{each.job}](#{label(each.script)}) | {each.peer} | {shown} |"


def _cell(section: str, row: str, column: str) -> float | None:
    for table in re.findall(r"(?:^\|.*\n?)+", section, re.M):
        head, _, *lines = table.splitlines()
        columns = head.strip("| ").split(" | ")
        for line in lines:
            if column in columns and line.startswith(f"| {row}"):
                found = NUMBER.search(line[2:].split(" | ")[columns.index(column)])
                return float(found[0].replace(",", "")) if found else None
    return None
