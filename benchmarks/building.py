"""Building the book.

``optarium book`` by the clock, on all the cores, in a copy of the sources. The cold build has no
results, pages or compiled kernels; only the browser's Python and JupyterLite are there already.
Then a comment is added to one chapter's method, so that its experiments and page are made again.
"""

import shutil
import tempfile
from pathlib import Path

from timing import at_most, python_usage, report

from optarium.core.files import cache_dir, sources_dir

RUNS = 1


def build(folder: Path) -> float:
    variables = {"PYTHONPATH": str(folder / "src"), "OPTARIUM_CACHE": str(folder / "cache")}
    command = ["-m", "optarium", "book", "--out", "site"]
    return python_usage(*command, cwd=folder, **variables).clock_seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy, made = Path(scratch), shutil.ignore_patterns("__pycache__", "results", "book")
        shutil.copytree(cache_dir(), copy / "cache", ignore=made)
        for name in ("src", "book", "labs"):
            compiled = shutil.ignore_patterns("__pycache__")
            shutil.copytree(sources_dir() / name, copy / name, ignore=compiled)
        for name in ("_config.yml", "package.json", "package-lock.json"):
            shutil.copy(sources_dir() / name, copy)
        rows = [["The whole book, cold", at_most(build(copy) / 60, 4, "min")]]
        with (copy / "src/optarium/papers/drag/method.py").open("a", encoding="utf-8") as method:
            method.write("# changed\n")
        rows.append(["After a change to `drag`", at_most(build(copy), 45, "s")])
    note = "Most of a cold build is the claims, their controls and the figures, run at full size."
    report("The whole site", ["Build", "Time"], rows, note)
