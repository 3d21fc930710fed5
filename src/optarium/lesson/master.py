"""A lab master: one MyST notebook, from which come the student's notebook, the solutions and the
exercises on the chapter's page.

An exercise starts at a Markdown cell whose first line is ``### Exercise: Title``. It has one
nbgrader solution cell, whose ``grade_id`` is the exercise's id, and for code a graded test cell.
Cells tagged ``hint``, ``solution`` or ``rubric`` belong to the exercise before them. The tag
``lab-only`` on the first cell keeps an editor off the page, for work that needs PyTorch, and the
tag ``assessed`` keeps the whole exercise off it. An nbgrader cell that is only locked is restored
for grading, and runs on the page before the exercise's tests. A student starts from the code
between ``### BEGIN STARTER`` and ``### END STARTER``, if there is any, in place of a blank.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path
from typing import Any

from optarium.core import InputError, require

Cell = dict[str, Any]

_HEADING = re.compile(r"(#+) Exercise(?: \d+)?: *(.+)")
_MARKER = re.compile(r"\s*### (BEGIN|END) (SOLUTION|HIDDEN TESTS|STARTER)\s*")
_LIKE_A_MARKER = re.compile(
    r"\s*#+\s*(begin|end|start)\W*(sol|hid|test|starter)\w*( \w+)?\W*", re.I
)
_STARTER = re.compile(r"^[ \t]*### BEGIN STARTER.*?### END STARTER.*?$\n?", re.M | re.S)
_TAGS = {"hint", "solution", "rubric", "lab-only", "assessed"}
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass
class Question:
    """One exercise of a master. ``stub`` and ``tests`` are empty if it is a written one."""

    number: int
    title: str
    prompt: str
    lab_only: bool
    assessed: bool
    id: str = ""
    cells: list[str] = field(default_factory=list)  # the ids of its answer and its tests
    points: float = 0
    answer: str = ""
    stub: str = ""
    tests: str = ""
    hints: list[str] = field(default_factory=list)
    explanation: str = ""
    rubric: str = ""


@dataclass(frozen=True)
class Master:
    name: str
    cells: list[Cell]

    def questions(self) -> list[Question]:
        questions: list[Question] = []
        headings: list[Cell] = []
        for cell in self.cells:
            if heading := _heading(cell):
                prompt, lab_only = cell["source"].partition("\n")[2], "lab-only" in _tags(cell)
                assessed = "assessed" in _tags(cell)
                questions.append(
                    Question(len(questions) + 1, heading[2], prompt.strip(), lab_only, assessed)
                )
                headings.append(cell)
            elif questions:
                self._absorb(questions[-1], cell)
            elif _marks(cell).get("grade") or _marks(cell).get("solution"):
                raise self.fault(cell, "a cell starting '### Exercise: Title' must come before it")
        for question, cell in zip(questions, headings, strict=True):
            if not question.id or not question.points:
                raise self.fault(
                    cell,
                    f"exercise {question.title!r} needs an answer cell, "
                    "and points on that cell or on a test cell",
                )
        return questions

    def fault(self, cell: Cell, problem: str, line: int | None = None) -> InputError:
        """It names the line for a text editor, and the cell for JupyterLab."""
        number = 1 + next(i for i, each in enumerate(self.cells) if each is cell)
        name = _marks(cell).get("grade_id") or cell["source"].strip().partition("\n")[0][:40]
        place = f"{self.name}, line {line or cell['line']}: in cell {number} ({name})"
        return InputError(f"{place}, {problem}")

    def _absorb(self, question: Question, cell: Cell) -> None:
        marks, tags, source = _marks(cell), _tags(cell), cell["source"]
        is_code = cell["cell_type"] == "code"
        question.points += marks.get("points", 0) if marks.get("grade") else 0
        question.cells += [marks["grade_id"]] if marks.get("grade") or marks.get("solution") else []
        if marks.get("solution"):
            if question.id:
                raise self.fault(
                    cell,
                    f"exercise {question.title!r} has two answer cells; a new exercise starts "
                    "with a line +++, and then '### Exercise: Title'",
                )
            question.id, question.answer = marks["grade_id"], _revealed(source)
            question.stub = _concealed(source, is_code) if is_code else ""
        elif marks and is_code:
            question.tests = f"{question.tests}\n{_concealed(source, is_code)}".strip()
        elif "hint" in tags:
            question.hints.append(source)
        elif "solution" in tags:
            question.explanation += f"```python\n{source}\n```\n\n" if is_code else f"{source}\n\n"
        elif "rubric" in tags:
            question.rubric = source

    def notebook(self, *, solutions: bool = False, hidden_tests: bool = False) -> dict[str, Any]:
        """The student's notebook in Jupyter's format, with the solutions or tests if asked."""
        cells: list[Cell] = [
            {"cell_type": cell["cell_type"], "id": f"cell-{i}", "metadata": dict(cell["metadata"])}
            | ({"execution_count": None, "outputs": []} if cell["cell_type"] == "code" else {})
            | {"source": source.splitlines(keepends=True)}
            for i, (cell, source) in enumerate(self._edition(solutions, hidden_tests))
        ]
        metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
        return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}

    def notebook_text(self, *, solutions: bool = False) -> str:
        notebook = self.notebook(solutions=solutions)
        return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"

    def _edition(self, solutions: bool, hidden_tests: bool) -> Iterator[tuple[Cell, str]]:
        number = hints = 0
        for cell in self.cells:
            source, tags = cell["source"], _tags(cell)
            if not solutions and tags & {"solution", "rubric"}:
                continue
            if heading := _heading(cell):
                number, hints = number + 1, 0
                source = source.replace(
                    heading[0], f"{heading[1]} Exercise {number}: {heading[2]}", 1
                )
            if "hint" in tags:
                hints += 1
                source = f"<details><summary>Hint {hints}</summary>\n\n{source}\n\n</details>"
            is_code = cell["cell_type"] == "code"
            yield (
                cell,
                _revealed(source) if solutions else _concealed(source, is_code, hidden_tests),
            )


def read_master(path: Path) -> Master:
    """Read a master, and refuse one whose markers could let a solution through."""
    if not path.is_file():
        raise InputError(f"there is no lab master {path}")
    myst = require("jupytext.myst", "book")
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = myst.myst_to_notebook(text, add_source_map=True)
    except Exception as error:  # jupytext has several kinds, and its message gives the line
        raise InputError(f"{path.name} cannot be read as a MyST notebook: {error}") from error
    lines = text.split("\n")
    cells = [
        {"cell_type": cell.cell_type, "metadata": dict(cell.metadata), "source": cell.source}
        | {"line": _first_line(lines, start, cell.source)}
        for cell, start in zip(notebook.cells, notebook.metadata["source_map"], strict=True)
    ]
    master = Master(path.name, list(_with_headings_apart(cells)))
    _check_markers(master, text)
    _check_cells(master)
    return master


def _with_headings_apart(cells: list[Cell]) -> Iterator[Cell]:
    """An exercise that is pasted after text has no ``+++`` to start a cell for its heading."""
    for cell, following in zip_longest(cells, cells[1:]):
        lines = cell["source"].split("\n")
        starts = [i for i, line in enumerate(lines) if _HEADING.fullmatch(line)]
        is_answered = following and _marks(following).get("solution")
        if cell["cell_type"] == "markdown" and is_answered and starts and starts[0]:
            yield cell | {"source": "\n".join(lines[: starts[-1]]).rstrip()}
            source, line = "\n".join(lines[starts[-1] :]), cell["line"] + starts[-1]
            yield cell | {"metadata": {}, "source": source, "line": line}
        else:
            yield cell


def _first_line(lines: list[str], start: int, source: str) -> int:
    first, start = source.partition("\n")[0].strip(), max(start - 1, 0)
    return next((i + 1 for i in range(start, len(lines)) if lines[i].strip() == first), start + 1)


def _check_cells(master: Master) -> None:
    seen = set()
    for cell in master.cells:
        for tag in _tags(cell) - _TAGS:
            if like := get_close_matches(tag.lower(), _TAGS, 1, 0.8):
                raise master.fault(cell, f"the tag {tag!r} looks like a mistyped {like[0]!r}")
        if not (marks := _marks(cell)):
            continue
        name, points = marks.get("grade_id"), marks.get("points", 0)
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name, re.A) or name in seen:
            raise master.fault(cell, "each grade_id must be new, and made of letters, digits and -")
        if marks.get("solution") and "BEGIN SOLUTION" not in cell["source"]:
            raise master.fault(cell, f"the answer cell {name!r} has no ### BEGIN SOLUTION")
        if marks.get("solution") and "HIDDEN TESTS" in cell["source"]:
            raise master.fault(cell, "hidden tests belong in a test cell, not in an answer cell")
        if marks.get("task") or not (isinstance(points, int | float) and 0 <= points < 1e6):
            raise master.fault(cell, "points must be a number, and task cells are not supported")
        seen.add(name)
        defaults = {"grade": False, "solution": False, "locked": not marks.get("solution")}
        scored = {"points": points} if marks.get("grade") else {}
        cell["metadata"]["nbgrader"] = defaults | {"schema_version": 3} | marks | scored


def _marks(cell: Cell) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader") or {})


def _check_markers(master: Master, text: str) -> None:
    def fault(line: int, problem: str) -> InputError:
        before = [cell for cell in master.cells if cell["line"] <= line] or master.cells[:1]
        return master.fault(before[-1], problem, line)

    opened: tuple[int, str] | None = None
    for number, line in enumerate(text.splitlines(), 1):
        if marker := _MARKER.fullmatch(line):
            expected = ("END", opened[1]) if opened else ("BEGIN", marker[2])
            if marker.groups() != expected:
                raise fault(number, f"expected ### {' '.join(expected)}")
            opened = None if opened else (number, marker[2])
        elif _LIKE_A_MARKER.fullmatch(line):
            raise fault(number, f"{line.strip()!r} is a mistyped marker")
        elif opened and line.startswith(("+++", "```{code-cell}")):
            break
    if opened:
        raise fault(opened[0], f"no ### END {opened[1]} follows in this cell")


def _tags(cell: Cell) -> set[str]:
    return set(cell["metadata"].get("tags", ()))


def _heading(cell: Cell) -> re.Match[str] | None:
    first_line = cell["source"].partition("\n")[0]
    return _HEADING.fullmatch(first_line) if cell["cell_type"] == "markdown" else None


def _revealed(source: str) -> str:
    lines = _STARTER.sub("", source).splitlines()
    return "\n".join(line for line in lines if not _MARKER.fullmatch(line))


def _concealed(source: str, is_code: bool, hidden_tests: bool = False) -> str:
    lines: list[str] = []
    inside = False
    for line in source.splitlines():
        marker = _MARKER.fullmatch(line)
        if marker and not (hidden_tests and marker[2] == "HIDDEN TESTS"):
            inside = marker[1] == "BEGIN" and marker[2] != "STARTER"
            if marker.groups() == ("BEGIN", "SOLUTION") and not _STARTER.search(source):
                lines.append(_stub(line[: line.index("#")], is_code))
        elif not inside:
            lines.append(line)
    return "\n".join(lines)


def _stub(indent: str, is_code: bool) -> str:
    if not is_code:
        return "*Your answer here.*"
    # Outside a function, raising would stop a notebook that is run from top to bottom.
    return (
        f"{indent}raise NotImplementedError  # your code here" if indent else "# your answer here"
    )
