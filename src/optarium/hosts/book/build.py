"""Building the site. The work is done in the cache, so the sources may be read-only."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from optarium.core import InputError
from optarium.core.errors import ensure_installed, require
from optarium.core.files import cache_dir, sources_dir, write_whole
from optarium.curriculum import syllabus, tracks
from optarium.curriculum.projects import PROJECTS
from optarium.hosts.book import api
from optarium.hosts.book.edition import MASTERS_VARIABLE, Edition
from optarium.hosts.book.experiments import run_experiments
from optarium.hosts.book.lite.site import write_lite
from optarium.hosts.book.publishing import check_folder, publish
from optarium.hosts.book.runtime import install_runtime
from optarium.hosts.book.slides import files as decks
from optarium.lesson import Chapter, Part
from optarium.papers.catalogue import WHOLE_BOOK
from optarium.systems import check_names

# Sphinx keeps millions of nodes alive, which the collector would otherwise walk over and over.
_JUPYTER_BOOK = (
    "import gc; gc.set_threshold(200_000); from jupyter_book.cli.main import main; main()"
)
_REFERENCE = (
    *("notation", "glossary", "ledger", "departures", "paper-scale", "teaching", "slides"),
    *("publishing", "commands", "files", "race", "own-chapter", "devices", "benchmarks"),
    *("credits", "api"),
)
_NOTATION = "reference/notation.md"


class BuildError(RuntimeError):
    """Sphinx failed or warned. The message is the end of its log."""


def table_of_contents(
    chapters: Sequence[Chapter] = WHOLE_BOOK, edition: Edition | None = None
) -> str:
    """The text of ``book/_toc.yml``."""
    parts = {part.value: _pages_of(part, chapters) for part in Part}
    if edition and edition.has_syllabus:
        parts = {"Chapters": [*(each.document for each in chapters), "start/progress"]}
    parts["Tracks"] = [tracks.document(name) for name in tracks.TRACKS if not edition]
    projects = (each.document for each in PROJECTS)
    parts["Projects"] = [name for name in projects if not edition or f"{name}.md" in edition.pages]
    parts["Reference"] = [f"reference/{name}" for name in _REFERENCE]
    lines = ["# Written from the catalogue by `python3 tasks.py generate`.", "format: jb-book"]
    lines += ["root: index", "parts:"]
    for caption, documents in parts.items():
        if documents:
            lines += [f"  - caption: {caption}", "    chapters:"]
            for document in documents:
                lines.append(f"      - file: {document}")
                lines += ["        title: About this part"] * document.endswith("/index")
    lines += ["        sections:"]
    lines += [f"          - file: {api.document(module)}" for module in api.modules(chapters)]
    return "\n".join(lines) + "\n"


def _pages_of(part: Part, chapters: Sequence[Chapter]) -> list[str]:
    own = [each.document for each in chapters if each.part is part]
    if part is Part.START:
        return [*own, "start/progress"]
    if part in (Part.CLOSING, Part.OWN):
        return own
    return own and [f"{part.name.lower()}/index", *own]


def build_site(
    out: Path,
    chapters: Sequence[Chapter] = WHOLE_BOOK,
    say: Callable[[str], None] = print,
    edition: Edition | None = None,
) -> None:
    """Build the book, with warnings as errors, and copy it to ``out``. ``say`` gets the log."""
    for module in ("jupyter_book", "jupytext", "sphinx_proof", "plotly", "jupyterlite_core"):
        ensure_installed(module, "book")
    check_folder(out)
    selection = f"{sources_dir()} {[each.slug for each in chapters]} {edition and edition.masters}"
    selection += table_of_contents(chapters, edition)  # or a page that has left it would linger
    work = cache_dir() / "book" / hashlib.sha256(selection.encode()).hexdigest()[:12]
    with _alone_in(work, say):
        _build_in(work, out, chapters, say, edition)


@contextmanager
def _alone_in(work: Path, say: Callable[[str], None]) -> Iterator[None]:
    """Two builds of the same book share a folder, and each would delete the other's files."""
    filelock = require("filelock", "book")
    lock = filelock.FileLock(work / "lock")
    try:
        held = lock.acquire(blocking=False)
    except filelock.Timeout:
        say("Waiting for another build of this book to end")
        held = lock.acquire()
    with held:
        yield


def _build_in(
    work: Path,
    out: Path,
    chapters: Sequence[Chapter],
    say: Callable[[str], None],
    edition: Edition | None,
) -> None:
    site = work / "_build" / "html"
    say("Fetching the page's runtime")
    if (work / "unfinished").exists():
        # Sphinx would keep half-written files, and not repeat the warnings of pages it has read.
        shutil.rmtree(work / "_build", ignore_errors=True)
    install_runtime(site / "_static" / "optarium" / "vendor")
    run_experiments(chapters, say)
    _stage(work / "book", chapters, edition)
    try:
        _run_jupyter_book(work, say, str(edition.masters) if edition else "")
    except BuildError as error:
        raise BuildError(_with_real_paths(str(error), work / "book", chapters, edition)) from None
    say("Adding JupyterLab")
    write_lite(site / "lite", chapters, edition)
    write_whole(site / ".nojekyll", "")  # or GitHub Pages would hide _static
    try:
        publish(site, out)
    except OSError as error:
        raise InputError(f"cannot write the site to {out}: {error}") from error


def _with_real_paths(
    log: str, stage: Path, chapters: Sequence[Chapter], edition: Edition | None = None
) -> str:
    """Sphinx names our copy of a page, where a correction would be lost at the next build."""
    for each in chapters:
        log = log.replace(str(stage / f"{each.document}.md"), str(each.source))
    for name, path in decks.deck_files(chapters, edition).items():
        log = log.replace(str(stage / name), str(path))
    for name, path in edition.origins.items() if edition else ():
        log = log.replace(str(stage / name), str(path))
    return log


def _stage(stage: Path, chapters: Sequence[Chapter], edition: Edition | None) -> None:
    """Mirror the sources, touching only what changed, so that Sphinx rebuilds only that."""
    book = sources_dir() / "book"
    left_out = {f"{page}.md" for part in Part for page in _pages_of(part, WHOLE_BOOK)}
    left_out -= {f"{page}.md" for part in Part for page in _pages_of(part, chapters)}
    files = {path.relative_to(book).as_posix(): path for path in book.rglob("*") if path.is_file()}
    added = [each for each in chapters if each.is_added]
    for each in added:
        files[f"{each.document}.md"] = each.source
        beside = (path for path in each.folder.iterdir() if path.suffix.lower() in decks.PICTURES)
        for path in beside:
            first = files.setdefault(Path(each.document).with_name(path.name).as_posix(), path)
            if first.read_bytes() != path.read_bytes():
                raise InputError(f"{first} and {path} would share a name in the book; rename one")
    left_out |= set(filter(decks.is_deck, files))
    files["_config.yml"] = sources_dir() / "_config.yml"
    wanted = {
        stage / name: path.read_bytes() for name, path in files.items() if name not in left_out
    }
    wanted[stage / _NOTATION] = _notation_of(wanted[stage / _NOTATION], chapters)
    wanted |= {stage / "labs" / each.lab.name: each.notebook() for each in chapters if not edition}
    for name, text in () if edition else syllabus.pages().items():
        wanted[stage / name] = text.encode()
    for starter in () if edition else PROJECTS:
        wanted[stage / "labs" / f"{starter.document}.ipynb"] = starter.notebook()
    for cited in (path for each in added for path in each.folder.glob("references.bib")):
        wanted[stage / "references.bib"] += b"\n" + cited.read_bytes()
    wanted[stage / "_toc.yml"] = table_of_contents(chapters, edition).encode()
    for name, path in decks.deck_files(chapters, edition).items():
        wanted[stage / name] = decks.content(path)
    wanted |= {stage / name: text.encode() for name, text in api.pages(chapters).items()}
    for slug, text in edition.labs.items() if edition else ():
        wanted[stage / "labs" / f"{slug}.ipynb"] = text.encode()
    wanted |= {stage / name: content for name, content in edition.pages.items()} if edition else {}
    check_names("the book's file", (path.relative_to(stage).as_posix() for path in wanted))
    for path in list(stage.rglob("*")):
        if path.is_file() and path not in wanted:
            path.unlink()
    for path, content in wanted.items():
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)


def _notation_of(page: bytes, chapters: Sequence[Chapter]) -> bytes:
    """Without the sections of chapters that this book leaves out."""
    absent = {f"## {each.title}".encode() for each in WHOLE_BOOK if each not in chapters}
    sections = re.split(rb"(?m)^(?=## )", page)
    return b"".join(each for each in sections if each.splitlines()[0] not in absent)


def _run_jupyter_book(work: Path, say: Callable[[str], None], masters: str) -> None:
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", str(work / "book")]
    command += ["--path-output", str(work), "-W", "-n", "--keep-going"]
    environment = os.environ | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", "NO_COLOR": "1"}
    environment[MASTERS_VARIABLE] = masters
    unfinished, log = work / "unfinished", []
    write_whole(unfinished, "")
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        for line in process.stdout or ():
            log.append(re.sub(r"\x1b\[[\d;]*[mK]", "", line).rstrip())
            say(log[-1])
    write_whole(work / "build.log", "\n".join(log))
    if process.returncode:
        faults = [line for line in log if any(w in line for w in ("WARNING", "ERROR", "Error"))]
        raise BuildError("\n".join([*faults[-20:], f"The whole log is in {work / 'build.log'}"]))
    unfinished.unlink()
