"""The labs.

Each paper's student notebook runs from top to bottom in a fresh process, under IPython. One that
takes over 10 s is run again, in case Numba had to compile.
The last column is Run All in the site's JupyterLite, in Chromium, once its kernel has started.
"""

import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright
from timing import at_most, python_usage, report

from optarium.hosts.book.build import build_site
from optarium.hosts.book.pdf.printing import chromium_path
from optarium.hosts.book.serve import site_server
from optarium.lesson import Chapter
from optarium.papers import CHAPTERS, chapter

RUNS = 1
TOP_TO_BOTTOM = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        error = shell.run_cell("".join(cell["source"])).error_in_exec
        if error and "nbgrader" not in cell["metadata"]:
            raise error
"""
IS_IDLE = """() =>
  window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"""
RUN_ALL = """async () => {
  await jupyterapp.commands.execute("notebook:run-all-cells");
  const { cells } = jupyterapp.shell.currentWidget.model.toJSON();
  return cells.some(({ outputs }) => outputs?.some((each) => each.output_type === "error"));
}"""


def in_the_browser(chosen: Sequence[Chapter]) -> dict[Chapter, float]:
    """The seconds on the clock that Run All takes."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        build_site(Path(folder), chosen, say=lambda line: None)
        server = site_server(Path(folder), 0)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        chromium = playwright.chromium.launch(executable_path=chromium_path())
        for each in chosen:
            with chromium.new_page() as page:
                site = f"http://127.0.0.1:{server.server_port}"
                page.goto(f"{site}/lite/lab/index.html?path={each.lab.name}")
                page.wait_for_function(IS_IDLE, polling=250, timeout=300_000)
                start = time.perf_counter()
                if page.evaluate(RUN_ALL):
                    sys.exit(f"a cell of {each.slug} failed in the browser")
                seconds[each] = time.perf_counter() - start
        server.shutdown()
    return seconds


if __name__ == "__main__":
    chosen = [chapter(slug) for slug in sys.argv[1:]] or CHAPTERS
    rows, browser = [], in_the_browser(chosen)
    for each in chosen:
        with tempfile.TemporaryDirectory() as folder:
            used = python_usage("-c", TOP_TO_BOTTOM, each.lab, cwd=folder)
            if used.seconds > 10:  # perhaps it had to compile
                used = python_usage("-c", TOP_TO_BOTTOM, each.lab, cwd=folder)
        native = at_most(used.seconds, 20, "s"), at_most(used.megabytes, 1000, "MB")
        rows.append([f"`{each.slug}`", *native, at_most(browser[each], 90, "s")])
    note = (
        "The slowest labs import PyTorch, draw their explorer, and train networks or rerun a "
        "claim, at a few seconds each. A first run also pays for Numba's compilation. "
        "The browser has no compiler: it makes smaller runs, and passes over PyTorch's cells."
    )
    report("Top to bottom", ["Lab", "Time", "Peak memory", "In the browser"], rows, note)
