"""Optarium as a user gets it: in a new environment, outside the checkout, under a path with spaces,
and in a locale that is not UTF-8."""

import json
import os
import shlex
import shutil
import site
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support.program import serving

ROOT = Path(__file__).parents[2]
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
VARIABLES = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | ASCII
pytestmark = pytest.mark.xdist_group("install")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=VARIABLES, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]
    return done.stdout.decode(errors="replace")


class Environment:
    def __init__(self, folder, requirement, python=sys.executable):
        self.home = folder / "my files"
        self.home.mkdir()
        run(python, "-m", "venv", "new env", cwd=self.home)
        self.programs = self.home / "new env" / ("Scripts" if os.name == "nt" else "bin")
        self.call("python", "-m", "pip", "install", "-c", ROOT / "constraints.txt", requirement)

    def call(self, program, *arguments):
        return run(self.programs / program, *arguments, cwd=self.home)

    def borrow_the_extras(self):
        """They are gigabytes. A .pth file adds their folder, but not the checkout's own link."""
        own = self.call("python", "-c", "import site; print(site.getsitepackages()[-1])").strip()
        (Path(own) / "extras.pth").write_text("\n".join(site.getsitepackages()))

    def check_the_base(self):
        assert "my files" in self.call("python", "-c", "import optarium; print(optarium.__file__)")
        (self.home / "my points.csv").write_text("größe\n0.25\n0.75\n", encoding="utf-8")
        found = self.call("optarium", "transport", "my points.csv", "--source", "unit", "--json")
        assert json.loads(found)["cost"] == pytest.approx(1 / 96, rel=0.02)
        assert "2 of 2" in self.call("optarium", "verify", "dag.exact-probability", "drag.adam")

    def follow_the_advice_on_an_extra(self):
        plot = [self.programs / "optarium", "race", "rosenbrock", "--plot", "race.html"]
        refused = subprocess.run(plot, cwd=self.home, env=VARIABLES, capture_output=True)
        run(*shlex.split(refused.stderr.decode().partition("Run: ")[2]), cwd=self.home)
        self.call("python", "-c", "import plotly")

    def check_the_extras(self):
        self.call("optarium", "chapter", "new", "mine")
        self.call("optarium", "book", "--chapters", "fed-nga", "--add", "mine", "--out", "the site")
        assert "mine.root" in (self.home / "the site/own/mine.html").read_text(encoding="utf-8")
        assert "data-explorer" in (self.home / "the site/index.html").read_text(encoding="utf-8")
        for script in ("worker.js", "vendor/editor.js"):
            assert (self.home / "the site/_static/optarium" / script).is_file()
        self.call("optarium", "lab", "drag", "--no-start")
        lab = (self.home / "optarium-labs" / "drag.ipynb").read_bytes()
        assert lab == (ROOT / "labs" / "drag.ipynb").read_bytes()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [self.programs / "optarium", "explore", "fed-nga", "--port", str(port)]
        where = {"cwd": self.home, "env": VARIABLES}
        with serving(command, f"http://127.0.0.1:{port}/", self.home / "log", **where) as app:
            assert app.poll() is None and "Traceback" not in (self.home / "log").read_text()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel(wheel, tmp_path):
    new = Environment(tmp_path, wheel)
    new.check_the_base()
    new.borrow_the_extras()
    new.check_the_extras()


@pytest.mark.full
def test_the_last_commit_with_extras_of_its_own(tmp_path):
    address = ROOT.as_uri().replace("://", "://localhost", 1)  # an older pip insists on a host
    new = Environment(tmp_path, f"optarium[app,book,lab] @ git+{address}")
    new.check_the_base()
    new.check_the_extras()


@pytest.mark.full
@pytest.mark.parametrize("python", ["python3.11", "python3.13"])
def test_the_oldest_and_newest_python(wheel, tmp_path, python):
    if shutil.which(python) is None or subprocess.call([python, "-c", ""]):
        pytest.skip(f"there is no {python}")
    new = Environment(tmp_path, wheel, python)
    new.check_the_base()
    new.follow_the_advice_on_an_extra()


@pytest.mark.full
def test_a_lab_runs_in_the_conda_environment(tmp_path):
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if conda is None:
        pytest.skip("there is no conda")
    run("git", "clone", ROOT, "copy", cwd=tmp_path)
    copy, where = tmp_path / "copy", ["--prefix", tmp_path / "env"]
    run(conda, "env", "create", "--yes", "--file", "environment.yml", *where, cwd=copy)
    run(conda, "run", *where, "bash", "postBuild", cwd=copy)
    run(conda, "run", *where, "jupyter", "execute", "labs/drag.ipynb", cwd=copy)
