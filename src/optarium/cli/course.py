import os
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from optarium.cli.jupyter import BrowserOption, JupyterPort, start_jupyter
from optarium.cli.options import AddOption, check_outputs, chosen_chapters, listed
from optarium.cli.output import AsJson, print_json, progress_bar, remark, say
from optarium.core import InputError
from optarium.core.errors import ensure_installed, typed
from optarium.core.files import PACKAGE
from optarium.course import gradebook, releasing, settling
from optarium.course.data_files import data_files
from optarium.course.folder import Course
from optarium.course.grading import Term
from optarium.course.marks import tidy
from optarium.course.received.roster import keep_roster
from optarium.course.reporting import Report, last_marks_file, write_report
from optarium.course.syllabus import SYLLABUS, start_course
from optarium.curriculum import planning, projects, tracks
from optarium.papers.added import add_folder

course = typer.Typer(
    help="Edit, release, grade and mark the labs of a course.", no_args_is_help=True
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")]
Labs = Annotated[list[str] | None, typer.Option("--lab", help="Only this lab. May be repeated.")]
Out = Annotated[Path | None, typer.Option(help="The marks; by default DIR/marks.csv.")]


def _serve(root: Path, page: str, browser: bool, port: int | None) -> None:
    """JupyterLab, with the extension in ``course/jupyter``."""
    folders = [str(PACKAGE / "course" / "jupyter"), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
    start_jupyter(root, page, browser, port)


def _opened(folder: Path, labs: list[str] | None = None) -> tuple[Course, list[str]]:
    for module in (
        "nbgrader",
        "jupytext",
        "psutil",
        "ipywidgets",
        "filelock",
        "nh3",
        "latex2mathml",
    ):
        ensure_installed(module, "instructor")
    return Course.open(folder), [name for each in labs or () for name in listed(each)]


@course.command()
def new(
    folder: Folder,
    chapters: Annotated[
        str | None, typer.Option(help="Slugs, with commas; by default all.")
    ] = None,
    track: Annotated[
        str | None, typer.Option(help=f"A planned term: {', '.join(tracks.TRACKS)}.")
    ] = None,
    project: Annotated[
        str, typer.Option(help=f"In place of a track's own: {', '.join(projects.BY_SLUG)}.")
    ] = "",
    add: AddOption = None,
    as_json: AsJson = False,
) -> None:
    """Start a course, with a syllabus, your own copies of the labs and a private seed."""
    ensure_installed("jupytext", "instructor")
    if track is None:
        plan = planning.from_chapters(
            folder.resolve().name, chosen_chapters(chapters, add), project
        )
    elif chapters is None:
        added = [each for place in add or () for each in add_folder(place)]
        plan = planning.adapted(tracks.track(track), list(dict.fromkeys(added)), project)
    else:
        raise InputError("a track has its own chapters; give --track or --chapters, and not both")
    made = start_course(folder, plan)
    needed = projects.project(plan.project).chapters if plan.project else ()
    if absent := [slug for slug in needed if slug not in made.labs]:
        remark(f"The project draws on {', '.join(absent)}, which this course leaves out.")
    if as_json:
        print_json({"folder": str(folder), "labs": made.labs, "syllabus": str(folder / SYLLABUS)})
    else:
        say(f"Started {folder}, with {', '.join(made.labs)}. Keep this folder private.")
        say(f"Edit {folder / SYLLABUS}, which is the front page of its site. Then:")
        say(f"  optarium course edit {typed(folder)}")
        say(f"  optarium course release {typed(folder)}")
        say(f"  optarium book --course {typed(folder)} --out site")


@course.command()
def edit(folder: Folder, browser: BrowserOption = True, port: JupyterPort = None) -> None:
    """Open the masters in JupyterLab. Right-click one, and choose Open With, Notebook."""
    _serve(_opened(folder)[0].root, "/lab/tree/masters", browser, port)


@course.command()
def release(folder: Folder, labs: Labs = None, as_json: AsJson = False) -> None:
    """Run each master, and write DIR/release/LAB/LAB.ipynb for the students."""
    opened, asked = _opened(folder, labs)
    chosen, written = opened.chosen(asked), []
    with progress_bar("Running the masters") as progress:
        for done, lab in enumerate(chosen):
            progress(done, len(chosen))
            written.append(str(releasing.release(opened, lab)))
            shipped = ", ".join(data_files(opened, lab)[0])
            remark(f"Wrote {written[-1]}" + f", with {shipped}" * bool(shipped))
    if as_json:
        print_json({"released": written})
    else:
        say(f"Hand out what is in {folder / 'release'}, and nothing else of the course.")


@course.command()
def grade(
    folder: Folder,
    submissions: Annotated[
        Path | None,
        typer.Argument(help="A folder or a zip; none, to update the marks."),
    ] = None,
    out: Out = None,
    labs: Labs = None,
    roster: Annotated[
        Path | None, typer.Option(help="A platform's gradebook, or any table of the class.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many to grade at once.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Regrade what is up to date.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grade notebooks, and write the term's marks, the feedback and a report on the class.

    On Linux each notebook is confined to a folder of its own, with no network.
    """
    opened, asked = _opened(folder, labs)
    out = _checked_out(out or folder / "marks.csv", submissions, roster)
    with opened.locked():
        if roster:
            keep_roster(opened, roster)
        term, places = Term(opened, asked, remark), [submissions] if submissions else []
        for place in places:
            term.take_in(place)
        graded = _bring_up_to_date(term, jobs, again, *places)
        report = write_report(term, out)
    _tell(folder, graded, report, as_json)


@course.command()
def settle(
    folder: Folder,
    who: Annotated[
        list[str] | None, typer.Argument(metavar="STUDENT", help="As in the marks.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Let the mark stand.")] = False,
    blanks: Annotated[
        bool, typer.Option("--blanks", help="Give 0 to written answers that were left blank.")
    ] = False,
    student: Annotated[
        list[str] | None, typer.Option(help="Whose work it is. Repeat it for a group.")
    ] = None,
    file: Annotated[str, typer.Option(help="The notebook that counts: its name or code.")] = "",
    data_id: Annotated[str, typer.Option("--id", help="Mark numbers on this id's data.")] = "",
    total: Annotated[float | None, typer.Option(help="Give this total.")] = None,
    lab: Annotated[str, typer.Option(help="Which lab it is about, or which a file is for.")] = "",
    everyone: Annotated[
        bool, typer.Option("--all", help="Everyone in review, or with blanks.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back what was settled.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Decide what the grader was unsure of, and bring the marks up to date."""
    opened, _ = _opened(folder)
    opened.chosen([lab] if lab else [])
    if bool(who) == everyone:
        raise InputError("name a student, as the marks do, or give --all")
    out = _checked_out(out or last_marks_file(opened) or folder / "marks.csv")
    verdict = settling.Verdict(accept, tuple(student or ()), file, data_id, total, undo, blanks)
    with opened.locked():
        term = Term(opened, (), remark)
        graded = _bring_up_to_date(term)
        settling.settle(term, who or [], lab, verdict)
        graded += _bring_up_to_date(term)
        report = write_report(term, out)
    _tell(folder, graded, report, as_json)


def _checked_out(out: Path, *inputs: Path | None) -> Path:
    check_outputs(out, inputs=tuple(filter(None, inputs)))
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, got {out}")
    return out


def _bring_up_to_date(
    term: Term, jobs: int | None = None, again: bool = False, *hidden: Path
) -> int:
    with progress_bar("Grading") as progress:
        graded = term.run_all(jobs, again, progress, *hidden)
    gradebook.show(term.course, term.contents, term.rows)
    return graded


def _tell(folder: Path, graded: int, report: Report, as_json: bool) -> None:
    unsure = [row for row in report.rows if row.doubts]
    if as_json:
        review = [{"student": x.student, "lab": x.lab, "reasons": x.doubts} for x in unsure]
        rows, files = [row.cells() for row in report.rows], list(map(str, report.files))
        more = {"review": review, "report": str(report.page)}
        print_json({"graded": graded, "rows": rows, "files": files} | report.findings | more)
        return
    statuses = Counter(row.status for row in report.rows)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    say(f"Graded {graded} now. In all: {counts or 'none'}.")
    for kind, students in report.findings.items():
        if students:
            say(f"{kind.capitalize()}: {', '.join(students)}")
    say(f"Wrote {' and '.join(map(str, report.files))}; feedback is in {folder / 'feedback'}.")
    say(f"How the class did: {folder / report.page.name}")
    if any(row.pending for row in report.rows):
        command = f"optarium course mark {typed(folder)}"
        say(f"Some answers wait for you. Mark them, and then grade again: {command}")
        command = f"optarium course settle {typed(folder)} --all --blanks"
        say(f"To give 0 to those that were left blank: {command}")
    if unsure:
        say(f"To review, and not exported until then ({len(unsure)}):")
        for row in unsure:
            so_far = f", {tidy(row.total)} of {tidy(row.out_of)}" * bool(row.marks)
            say(f"  {row.student} ({row.lab or 'no lab'}{so_far}): {'; '.join(row.doubts)}")
        command = f"optarium course settle {typed(folder)} {shlex.quote(unsure[0].student)}"
        is_stranger = any(row.person for row in report.rows) and not unsure[0].person
        say(f"Settle each, as in: {command} {'--student ID' if is_stranger else '--accept'}")
        say(
            "The choices are --accept, --student ID, --file NAME, --id ID, --total N and --lab LAB."
        )


@course.command()
def mark(folder: Folder, browser: BrowserOption = True, port: JupyterPort = None) -> None:
    """Open nbgrader's formgrader, to mark written answers. Afterwards, run grade again."""
    opened, _ = _opened(folder)
    if not (opened.root / "autograded").is_dir():
        command = f"optarium course grade {typed(folder)} SUBMISSIONS"
        raise InputError(f"nothing in {folder} has been graded yet; run: {command}")
    with opened.locked():
        _bring_up_to_date(Term(opened, (), remark))
    _serve(opened.root, "/formgrader/gradebook", browser, port)
