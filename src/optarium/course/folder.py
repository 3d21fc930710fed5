"""A course folder: its settings, and where each thing in it lives."""

import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from optarium.core import InputError, checks, require
from optarium.core.files import write_whole
from optarium.course import own_chapters
from optarium.lesson import Chapter
from optarium.readers.limits import SETTINGS_BYTES
from optarium.readers.nested import toml_value
from optarium.readers.text import decode, read_bytes
from optarium.systems import is_device

COURSE_VERSION = 1
_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]*")
_SETTINGS = """format = {version}
name = {name}
# Each lab is the file masters/NAME.md. You may add your own.
labs = {labs}
# Keep this private, and do not change it after a release: every student's data depend on it.
seed = "{seed}"

[limits]
cell_seconds = 30
megabytes = 2048
"""
_FOR_NBGRADER = """# Read by the formgrader, which `optarium course mark` opens.
c = get_config()
c.CourseDirectory.course_id = "course"
"""
_KNOWN_SETTINGS = ("format", "name", "labs", "seed", "book", "limits", "columns")


@dataclass(frozen=True)
class Course:
    """The settings in a folder's ``course.toml``. The other folders are laid out as nbgrader's."""

    root: Path
    name: str
    labs: tuple[str, ...]
    seed: str
    cell_seconds: float = 30
    megabytes: float = 2048
    book: str = ""
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)

    @classmethod
    def create(cls, root: Path, chapters: Sequence[Chapter], more_labs: Sequence[str] = ()) -> Self:
        """Start a course in a new or empty folder, with its own masters and slides."""
        if root.is_file() or (root.exists() and any(root.iterdir())):
            raise InputError(f"{root} already exists and is not an empty folder")
        for each in chapters:
            write_whole(root / "masters" / each.master.name, each.master.read_bytes())
            if (deck := each.deck).is_file():
                write_whole(root / "slides" / f"{each.slug}.md", deck.read_bytes())
            if each.is_added:
                own_chapters.keep(root, each)
        write_whole(root / "nbgrader_config.py", _FOR_NBGRADER)
        settings = _SETTINGS.format(
            version=COURSE_VERSION,
            name=json.dumps(root.resolve().name, ensure_ascii=False),
            labs=json.dumps([*(each.slug for each in chapters), *more_labs]),
            seed=secrets.token_hex(16),
        )
        write_whole(root / "course.toml", settings)
        return cls.open(root)

    @classmethod
    def open(cls, root: Path) -> Self:
        path = Path(root) / "course.toml"
        if not path.is_file():
            raise InputError(f"{root} has no course.toml; start one with: optarium course new DIR")
        settings = toml_value(decode(read_bytes(path, SETTINGS_BYTES), str(path)), str(path))
        own_chapters.load(path.parent)
        try:
            return cls._checked(path.parent.resolve(), settings)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def _checked(cls, root: Path, settings: dict[str, Any]) -> Self:
        checks.whole("format", settings.get("format"))
        if settings["format"] > COURSE_VERSION:
            raise InputError(f"its format, {settings['format']}, needs a newer Optarium")
        limits, labs, seed = settings.get("limits", {}), settings.get("labs"), settings.get("seed")
        for name in settings:
            checks.one_of("a setting", name, _KNOWN_SETTINGS)
        if not isinstance(limits, dict):
            raise InputError("limits must be a section, [limits]")
        for name, value in limits.items():
            checks.one_of("a limit", name, ("cell_seconds", "megabytes"))
            checks.positive(name, value)
        if not (isinstance(labs, list) and labs and all(_SLUG.fullmatch(str(x)) for x in labs)):
            raise InputError("labs must list names made of small letters, digits, - and _")
        if not isinstance(seed, str | int) or seed == "":
            raise InputError("seed is missing")
        name = str(settings.get("name", root.name))
        names = tuple(dict.fromkeys(map(str, labs)))
        book, columns = str(settings.get("book", "")), _columns(settings.get("columns", {}), names)
        return cls(root, name, names, str(seed), **limits, book=book, columns=columns)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One run at a time. Every file is written whole, so a run that fails loses nothing."""
        filelock = require("filelock", "instructor")
        try:
            with filelock.FileLock(self.root / ".lock", timeout=0, is_singleton=True):
                yield
        except filelock.Timeout as error:
            raise InputError(f"another run is using {self.root}; wait for it to end") from error
        except OSError as error:
            raise InputError(f"{error}. Nothing is lost: mend that, and run again.") from error

    def chosen(self, labs: Sequence[str]) -> list[str]:
        """The labs named, or all of them."""
        for lab in labs:
            checks.one_of("a lab of this course", lab, self.labs)
        return [lab for lab in self.labs if lab in labs or not labs]

    def key(self, lab: str) -> str:
        """What a released lab holds in place of the seed. It says nothing of other labs' keys."""
        return hmac.new(self.seed.encode(), lab.encode(), "sha256").hexdigest()[:16]

    def master(self, lab: str) -> Path:
        path = self.root / "masters" / f"{lab}.md"
        if not path.is_file():
            raise InputError(f"course.toml lists the lab {lab!r}, but there is no {path}")
        return path

    def released(self, lab: str) -> Path:
        return self.root / "release" / lab / f"{lab}.ipynb"

    def source(self, lab: str) -> Path:
        """The released notebook with its hidden tests, from which submissions are graded."""
        return self.root / "source" / lab / f"{lab}.ipynb"

    def place(self, stage: str, student: str, lab: str) -> Path:
        return self.root / stage / folder_name(student) / lab


def _columns(columns: Any, labs: Sequence[str]) -> dict[str, dict[str, Any]]:
    if not isinstance(columns, dict) or not all(isinstance(x, dict) for x in columns.values()):
        raise InputError("a lab's column is a section, [columns.LAB], with name and out_of")
    for lab, column in columns.items():
        checks.one_of("a lab under [columns]", lab, labs)
        for name in column:
            checks.one_of("a column's setting", name, ("name", "out_of"))
        checks.positive("out_of", column.get("out_of", 1))
    return columns


def folder_name(student: str) -> str:
    """An id as a name that is safe on any system, and that no other id shares."""
    safe = re.sub(r"[^\w@ .+-]|^[. ]|[. ]$", "_", student)[:60]
    safe = "_" * is_device(safe) + safe
    return safe if safe == student else f"{safe}-{hashlib.sha256(student.encode()).hexdigest()[:6]}"
