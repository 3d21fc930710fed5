"""What each task installs, on each kind of computer. pip itself is not run."""

import re
import shutil
import sys
import tomllib
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from optarium.core.errors import MissingExtraError, require

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def brought(lines, system):
    found = []
    for each in map(Requirement, lines):
        if each.name == "optarium":
            for extra in each.extras:
                found += brought(PROJECT["optional-dependencies"][extra], system)
        elif not each.marker or each.marker.evaluate(system):
            found.append(each)
    return found


def needs_pytorch(target, system):
    return "torch" in {each.name for each in brought([f"optarium{target[1:]}"], system)}


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    """A copy of tasks.py, whose `run` gives what it asked pip for."""
    for name in ("tasks.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    spec = spec_from_file_location("tasks", tmp_path / "tasks.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    module.VENV.mkdir()
    module.check_scripts = lambda: None
    monkeypatch.setattr("os.execv", lambda *_: None)

    def run(*arguments):
        calls = []
        module.call = lambda *command: calls.append(command)
        monkeypatch.setattr(sys, "argv", ["tasks.py", *arguments])
        module.main()
        return [command[-1] for command in calls if "--editable" in command]

    module.run = run
    return module


def test_each_task_adds_only_what_it_lacks(tasks):
    assert tasks.run("book") == [".[book]"] and not needs_pytorch(".[book]", LINUX)
    assert tasks.run("book") == []
    assert tasks.run("setup", "lab") == [".[book,lab]"]
    assert tasks.run("test") == [".[all]"]
    assert tasks.run("book") == tasks.run("setup") == tasks.run("setup", "app") == []
    (tasks.ROOT / "constraints.txt").write_text("changed")
    assert tasks.run("test") == [".[all]"]
    with pytest.raises(SystemExit, match=r"no extra called 'labs'.* lab,"):
        tasks.run("setup", "labs")


def test_an_intel_mac_gets_all_that_needs_no_pytorch(tasks, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sys, "version_info", (3, 13, 0))
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    (target,) = tasks.run("setup")
    assert {"app", "book", "instructor", "lab", "sweep"} <= set(re.findall(r"\w+", target))
    assert not needs_pytorch(target, INTEL_MAC) and needs_pytorch(target, LINUX)
    with pytest.raises(SystemExit, match="needs PyTorch"):
        tasks.run("test")
    monkeypatch.setattr(sys, "version_info", (3, 14, 0))
    with pytest.raises(SystemExit, match=r"3\.11 to 3\.13"):
        tasks.run("book")
    pins = re.findall(r"(?m)^\w.*", (ROOT / "constraints.txt").read_text(encoding="utf-8"))
    numba = [r for r in brought([*pins, *PROJECT["dependencies"]], INTEL_MAC) if r.name == "numba"]
    allowed = [v for v in ("0.62.1", "0.63.0") if all(v in each.specifier for each in numba)]
    assert allowed == ["0.62.1"]


@pytest.mark.parametrize(
    ("command", "extra"),
    [("course new", "instructor"), ("course release", "instructor"), ("sweep", "sweep")],
)
def test_a_missing_extra_is_named_before_anything_is_written(
    cli, monkeypatch, tmp_path, command, extra
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("optarium.core.errors.find_spec", lambda name: name == "plotly" or None)
    monkeypatch.setattr(sys, "prefix", str(ROOT / ".venv"))
    assert cli(*command.split(), "drag").refused(f" setup {extra}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("system", "python", "typed"),
    [
        ("linux", "/my env/bin/python", "'/my env/bin/python'"),
        ("win32", r"C:\env\python.exe", r"C:\env\python.exe"),
        ("win32", r"C:\my env\python.exe", r'"C:\my env\python.exe"'),
    ],
)
def test_an_extra_is_added_to_the_environment_that_lacks_it(monkeypatch, system, python, typed):
    with monkeypatch.context() as patch, pytest.raises(MissingExtraError) as refused:
        for name, value in {"platform": system, "executable": python, "prefix": "env"}.items():
            patch.setattr(sys, name, value)
        require("not_installed", "lab")
    assert str(refused.value).endswith(f'Run: {typed} -m pip install "optarium[lab]"')


def test_binder_can_read_the_version_of_python():
    """repo2docker takes one version after an equals sign, and otherwise its own default."""
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    (version,) = (each[7:] for each in listed if str(each).startswith("python="))
    assert version in Requirement(f"python{PROJECT['requires-python']}").specifier
