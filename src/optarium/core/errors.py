"""The errors that a user can mend, each with a message that says how."""

import re
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


class InputError(ValueError):
    """An argument, a setting or a file cannot be used. The message names the cause."""


class AmbiguityError(InputError):
    """An input can be taken in more than one way, and an option settles which.

    The message names the option as Python spells it. A command or a page words its own.

    Attributes:
        sentence: What is in doubt, with no word of any option.
        option: The keyword that settles it.
        values: Those that it could take here.
        column: For an option that is given column by column, the column's name.
    """

    def __init__(
        self, sentence: str, option: str, values: Sequence[object], column: str | None = None
    ) -> None:
        super().__init__(sentence, option, values, column)
        self.sentence, self.option, self.column = sentence, option, column
        self.values = tuple(values)

    def worded(self, settings: Sequence[str]) -> str:
        """The sentence, and then the ways to settle it."""
        *others, last = settings[:6]
        listed = f"{', '.join(others)} or {last}" if others else last
        return f"{self.sentence}{'; say which with' if others else ', or use'} {listed}"

    def __str__(self) -> str:
        values = (v if self.column is None else {self.column: v} for v in self.values)
        return self.worded([f"{self.option}={value!r}" for value in values])


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message names the extra that brings it."""


def install_command(extra: str) -> str:
    """What adds an extra to the running environment, whether Optarium came by wheel, git or folder.

    It names this Python, since a bare ``pip`` may be another's, and would fetch Optarium anew.
    """
    tasks = Path(__file__).resolve().parents[3] / "tasks.py"
    if Path(sys.prefix).resolve() == tasks.with_name(".venv").resolve() and extra != "flower":
        python = "py" if sys.platform == "win32" else "python3"
        return f"{python} {typed(tasks)} setup {extra}"
    return f'{typed(sys.executable)} -m pip install "optarium[{extra}]"'


def typed(path: str | Path) -> str:
    """A path as it is typed into this system's shell."""
    if sys.platform == "win32":
        return f'"{path}"' if re.search(r"[^\w:\\/.-]", str(path)) else str(path)
    return shlex.quote(str(path))


def ensure_installed(module: str, extra: str) -> None:
    """Raise ``MissingExtraError`` unless ``module`` could be imported."""
    top = module.partition(".")[0]
    if find_spec(top) is None:
        if sys.platform == "emscripten":
            remedy = "A browser cannot install it, so run this on your own computer"
        else:
            remedy = f"Run: {install_command(extra)}"
        raise MissingExtraError(
            f"this needs {top}, which comes with Optarium's '{extra}' extra. {remedy}", name=top
        )


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    ensure_installed(module, extra)
    return import_module(module)
