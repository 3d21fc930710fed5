import re
from pathlib import Path
from typing import Annotated

import typer

from optarium import sweeps
from optarium.cli.options import SchedulerOption, WorkersOption, assignments, listed
from optarium.cli.output import AsJson, print_json, print_table, progress_bar, remark, say
from optarium.core import InputError
from optarium.core.errors import ensure_installed
from optarium.core.files import write_whole
from optarium.core.user_files import split_reference
from optarium.hosts.standalone import figure_page
from optarium.lesson import format_number
from optarium.sweeps import journal
from optarium.sweeps.grid import EXPERIMENT
from optarium.sweeps.own_claims import one_claim

_TABLE, _PLOT = "table.csv", "plot.html"
_SHOWN_ROWS, _SHOWN_RESULTS = 20, 5


def sweep(
    target: Annotated[
        str, typer.Argument(help="The id of an explorer or of a claim, or FILE.py:ID.")
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="A,B,C or LOW:HIGH:COUNT. May be repeated."),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Fix a control. May be repeated."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="Repeat with N seeds, from 0.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder; by default sweep-TARGET.")] = None,
    show: Annotated[str | None, typer.Option(help="The results to plot, with commas.")] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    as_json: AsJson = False,
) -> None:
    """Run an explorer or a claim over a grid of settings and seeds. Run it again to resume."""
    for module in ("plotly", "distributed"):
        ensure_installed(module, "sweep")
    varied, held = assignments("--vary", vary), assignments("--set", fixed)
    if len(varied | held) < len(vary or ()) + len(fixed or ()):
        raise InputError("a control is named twice; list all its values in one --vary NAME=A,B")
    title = one_claim(target).id if split_reference(target) else target
    folder = out or Path("sweep-" + re.sub(r"[^\w.-]", "-", title))
    for name in () if (folder / journal.NAME).exists() else (_TABLE, _PLOT):
        if (folder / name).exists():
            raise InputError(f"{folder / name} would be overwritten; choose another --out")
    grid = varied | {name: [value] for name, value in held.items()}
    where = {"folder": folder, "workers": workers, "scheduler": scheduler}
    try:
        with progress_bar(f"Sweeping {target}") as progress:
            result = sweeps.sweep(target, grid, seeds=seeds, progress=progress, **where)  # type: ignore[arg-type]
    except KeyboardInterrupt:
        remark(f"Stopped. The finished runs are kept in {folder}; the same command resumes.")
        raise typer.Exit(130) from None
    write_whole(folder / _TABLE, result.to_csv())
    write_whole(folder / _PLOT, figure_page(result.figure(listed(show)), f"Sweep of {target}"))
    if len(result.code) > 1:
        remark(f"Warning: {len(result.code)} versions of the code made these runs.")
    if as_json:
        files = {"table": str(folder / _TABLE), "plot": str(folder / _PLOT)}
        print_json({"rows": result.rows, "failed": len(result.failed)} | files)
    else:
        _print(result, listed(show), folder)
    if result.failed:
        raise typer.Exit(1)


def _print(result: sweeps.Sweep, asked: list[str], folder: Path) -> None:
    columns = [*result.settings, *(asked or result.results[:_SHOWN_RESULTS])]
    columns += ["error"] * bool(result.failed)
    rows = result.rows[:_SHOWN_ROWS]
    print_table(columns, ([_text(row[name]) for name in columns] for row in rows))
    say("")
    if "run" in result.settings and "passes" in result.results:
        for run in dict.fromkeys(row["run"] for row in result.rows):
            passes = [row["passes"] for row in result.rows if row["run"] == run]
            who = "The experiment" if run == EXPERIMENT else f"The control {run}"
            say(f"{who} passes the rule on {passes.count(True):,} of {len(passes):,} seeds.")
    counts = f"{len(result.rows):,} runs, of which {len(result.failed):,} ended in an error"
    say(f"{counts}. All are in {folder / _TABLE} and {folder / _PLOT}.")


def _text(cell: object) -> object:
    return format_number(cell) if isinstance(cell, float) else "" if cell is None else cell
