"""Grading a class. Each run of a notebook is stored as it ends, so a stopped grading resumes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from optarium.core import InputError, Progress
from optarium.core.errors import typed
from optarium.course import gradebook, migration
from optarium.course.folder import Course
from optarium.course.lab import released_labs
from optarium.course.marks import Row, row_of
from optarium.course.received.archive import (
    Archive,
    by_key,
    digest,
    download_from,
    read_record,
    write_record,
)
from optarium.course.received.attribution import attributed
from optarium.course.received.contents import Contents
from optarium.course.received.downloads import files_in
from optarium.course.received.hand_ins import HandIn, hand_ins
from optarium.course.received.roster import kept_roster
from optarium.course.releasing import check_seed, lecturers_files, release, runner_for, stamp
from optarium.course.running import confinement
from optarium.course.running.runner import Runner
from optarium.course.running.scoring import Run, score, surroundings
from optarium.systems import cores

Say = Callable[[str], None]
_GRADER_VERSION = 2  # raise it when a notebook could now run to another result


class Term:
    """A course as it stands on disk. Use it while the course is locked."""

    def __init__(self, course: Course, labs: Sequence[str] = (), say: Say = print) -> None:
        check_seed(course)
        self.course, self.say = course, say
        self.archive, self.roster = Archive(course.root), kept_roster(course)
        migration.archive_old_submissions(self.archive)
        gradebook.keep_hand_marks(course.root, say)
        released = released_labs(course)
        if not released or set(labs) - set(released):
            name = next(x for x in course.chosen(labs) if x not in released)
            command = f"optarium course release {typed(course.root)}"
            raise InputError(f"{name} has not been released; run: {command}")
        self.chosen = [name for name in course.chosen(labs) if name in released]
        for name, lab in released.items():
            if "key" not in lab.about:
                say(f"{name} is from an earlier Optarium, so it is checked and released again.")
                release(course, name)
            elif name in self.chosen and lab.about["stamp"] != stamp(course, name):
                say(f"The master of {name} has changed, so it is checked and released again.")
                release(course, name)
        self.contents = Contents(self.archive, released_labs(course))

    def take_in(self, where: Path) -> None:
        root, place = self.course.root, where.resolve()
        own = ("submitted", "archive", "autograded", "release", "source")
        if root.is_relative_to(place) or place in [root / name for name in own]:
            raise InputError(f"{where} holds the course's own files; keep submissions apart")
        files = [[x.path, self.archive.store(x.data), x.time] for x in files_in(where, self.say)]
        name = place.parent.name if place.suffix == ".ipynb" else place.name
        listing = {"name": name, "labs": self.chosen, "files": files}
        download = download_from(listing)
        placed = attributed(download, self.contents, self.roster)
        if not placed:
            raise InputError(f"{where} holds no notebook for {' or '.join(self.chosen)}")
        self.archive.add(listing)
        owned = {sent.file for _, sent in placed}
        for file in download.files:
            if file not in owned and not file.path.endswith((".yml", "index.html", ".zip")):
                self.say(f"Passed over {file.path}: it is no notebook, and no student's.")
        for lab, sent in placed:
            if lab and lab not in self.chosen and sent.name.endswith(".ipynb"):
                self.say(f"Kept {sent.file.path} for later: it is the lab {lab}.")

    def hand_ins(self) -> list[HandIn]:
        decisions = by_key(self.archive.decisions())
        found = hand_ins(self.archive.downloads(), self.contents, self.roster, decisions)
        order = [*self.course.labs, ""]
        return sorted(found, key=lambda each: order.index(each.lab))

    def run_all(self, jobs: int | None, again: bool, progress: Progress, *hidden: Path) -> int:
        due = [
            each
            for each in self.hand_ins()
            if each.lab in self.chosen and (again or self._stored(each) is None)
        ]
        if warning := confinement.warning():
            self.say(warning)
        runners = {lab: runner_for(self.course, lab, *hidden) for lab in self.chosen}
        with ThreadPoolExecutor(jobs or cores()) as pool:
            futures = {pool.submit(self._run, each, runners[each.lab]): each for each in due}
            try:
                for done, future in enumerate(as_completed(futures), 1):
                    write_record(self._run_file(futures.pop(future)), asdict(future.result()))
                    progress(done, len(due))
            finally:
                for runner in runners.values():
                    runner.stop.set()
                pool.shutdown(cancel_futures=True)
        return len(due)

    def rows(self) -> list[Row]:
        return [row_of(each, self._stored(each), self.contents) for each in self.hand_ins()]

    def _run(self, each: HandIn, runner: Runner) -> Run:
        facts, lab = self.contents.facts(each.sha), self.contents.labs[each.lab]
        if facts.is_blank or not facts.is_notebook:
            return Run("empty" if facts.is_blank else "unreadable")
        files = {name: self.archive.path(sha) for name, sha in each.beside.items()}
        ours = lecturers_files(self.course, each.lab)
        # Last, so that on a disk which ignores case no DATA.csv handed in replaces data.csv.
        files = {name: path for name, path in files.items() if name not in ours} | ours
        setting = surroundings(lab, files, each.data_id, lab.about["key"])
        return score(self.contents.work(each.sha, each.lab), lab, runner, setting)

    def _run_file(self, each: HandIn) -> Path:
        """Named after everything that the result depends on."""
        about, course = self.contents.labs[each.lab].about, self.course
        limits = [float(course.cell_seconds), float(course.megabytes)]
        work = [each.sha, each.beside, each.data_id, each.student]
        name = digest([_GRADER_VERSION, about["stamp"], about["key"], limits, work])
        return course.root / "runs" / each.lab / f"{name[:32]}.json"

    def _stored(self, each: HandIn) -> Run | None:
        with suppress(FileNotFoundError, InputError, TypeError):
            return Run(**read_record(self._run_file(each))) if each.lab else None
        return None


def grade(
    course: Course,
    submissions: Path | None = None,
    labs: Sequence[str] = (),
    *,
    jobs: int | None = None,
    again: bool = False,
    say: Callable[[str], None] = print,
    progress: Progress = lambda done, total: None,
) -> int:
    """Archive ``submissions``, grade whatever on file is new or out of date, and count those.

    ``again`` regrades those that are up to date too.
    """
    with course.locked():
        term, places = Term(course, labs, say), [Path(submissions)] if submissions else []
        for place in places:
            term.take_in(place)
        graded = term.run_all(jobs, again, progress, *places)
        gradebook.show(course, term.contents, term.rows)
    return graded
