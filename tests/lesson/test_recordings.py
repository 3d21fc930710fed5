import json
import runpy
import shutil
from dataclasses import replace

import numpy as np
import pytest

from optarium.core import InputError, MissingExtraError
from optarium.lesson import Recorder
from optarium.lesson.tiny_runs import differences, summary
from optarium.papers.drag.chapter import recorders as drag
from optarium.papers.drag.method import Drag
from optarium.papers.fed_nga.chapter import recorders as fed_nga
from optarium.papers.pseudo_contractive.chapter import recorders as denoisers

CODE = """
import time
from optarium.lesson.tiny_runs import noted, rounded

def measure(progress, steps):
    x = 1.0
    for _ in range(steps):
        x -= 0.1 * x
    solved = noted("x", x) < 0.01
    return {"solved": solved, "loss": rounded(x * x / 2, 2), "seconds": time.perf_counter()}
"""


def recorder_in(folder, code=CODE, file="recorders.py"):
    (folder / file).write_text(code)
    measure = runpy.run_path(str(folder / file))["measure"]
    return Recorder(
        "descent", "", measure, settings={"steps": 9}, tiny={"steps": 2}, ignored=["seconds"]
    )


@pytest.fixture
def recorded(tmp_path):
    recorder = recorder_in(tmp_path)
    recorder.rebuild()
    return recorder


def test_a_missing_recording_is_stale_and_names_its_command(tmp_path):
    assert recorder_in(tmp_path).is_stale()
    with pytest.raises(InputError, match="optarium record"):
        recorder_in(tmp_path).load()


def test_the_data_are_the_full_runs_rounded_and_without_notes(recorded):
    assert recorded.load() | {"seconds": 0} == {"solved": False, "loss": 0.08, "seconds": 0}


def test_a_comment_a_moved_file_or_reordered_arithmetic_stales_nothing(recorded, tmp_path):
    moved = shutil.copytree(tmp_path / "recordings", tmp_path / "moved" / "recordings").parent
    code = "# A comment\n" + CODE.replace("x -= 0.1 * x", "x *= 0.9")
    assert recorder_in(moved, code, "renamed.py").changes() == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("0.1 * x", "0.10001 * x", "noted/x was [0.81] and is [0.8099820001]"),
        ("x * x / 2", "x * x / 2.001", "loss was [0.32805]"),
        ("< 0.01", "> 0.01", "solved was [false] and is [true]"),
        ('"loss"', '"error"', "loss is no longer measured"),
    ],
)
def test_a_changed_step_or_measurement_is_named(recorded, tmp_path, old, new, said):
    assert said in "\n".join(recorder_in(tmp_path, CODE.replace(old, new)).changes())


def test_changed_settings_are_named(recorded):
    assert replace(recorded, settings={"steps": 8}).changes() == [
        "the setting steps was 9 and is 8"
    ]
    assert replace(recorded, tiny={}).changes() == ["the tiny setting steps was 2 and is absent"]


def test_a_recording_of_format_1_opens_and_is_stale(recorded):
    recorded.path.write_text(json.dumps({"format": 1, "settings": {"steps": 9}, "data": {"a": 1}}))
    assert recorded.load() == {"a": 1} and recorded.is_stale()


def test_a_missing_library_is_named(tmp_path):
    recorder = recorder_in(tmp_path, "def measure(progress, steps): import not_installed")
    with pytest.raises(MissingExtraError, match=r"(?s)needs not_installed.*extra. Run: "):
        recorder.record()


def test_a_long_arrays_summary_notices_any_one_entry_but_not_rounding():
    values = np.geomspace(1e-3, 1e6, 200)

    def changes(new):
        return differences(summary({"a": values}), summary({"a": new}), 1e-6)

    assert not changes(values * (1 + 1e-9))
    assert all(changes(values * (1 + 1e-4 * row)) for row in np.eye(200))
    for new in (values[::-1], -values, values[:-1], np.r_[values[:-1], np.nan]):
        assert changes(new)


def test_a_shorter_step_stales_drag(monkeypatch):
    # The run is compiled; the parity tests tie that kernel to the readable step.
    assert not drag.ADAM.is_stale()
    monkeypatch.setattr(drag, "Drag", lambda: Drag(step_decay=Drag().step_decay + 1e-4))
    assert [each.split()[0] for each in drag.ADAM.changes()] == ["10/drag"]


def test_a_broken_accuracy_stales_fed_nga(monkeypatch):
    monkeypatch.setattr(fed_nga, "_accuracy", lambda *arguments, **options: 0)
    assert any(each.startswith("accuracy moved") for each in fed_nga.STALLS.changes())


def test_other_weights_stale_the_contest_between_denoisers(monkeypatch):
    deep = denoisers.record_of("deep")
    monkeypatch.setattr(denoisers, "record_of", lambda name: deep)
    assert any(each.startswith("noted/weights") for each in denoisers.CONTEST.changes())
