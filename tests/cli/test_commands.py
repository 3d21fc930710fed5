import os
import socket
from dataclasses import replace

import pytest

from optarium.cli import _COMMANDS
from optarium.core import errors
from optarium.lesson import Recorder, below
from optarium.papers.drag.chapter import claims


@pytest.mark.parametrize("command", [name for names in _COMMANDS.values() for name in names])
def test_help(cli, command):
    outcome = cli(command, "--help")
    assert outcome.status == 0 and "Usage" in outcome.out


def test_chapters(cli):
    drag = next(each for each in cli("chapters", "--json").json if each["slug"] == "drag")
    assert drag["page"] == "structure/drag.html"
    assert "drag.unbiased" in drag["claims"] and "step" in drag["exercises"]
    assert drag["title"] in cli("chapters").out


def test_run(cli, tmp_path):
    found = cli("run", "drag", "--set", "decay=0.5", "--set", "target=grid", "--json").json
    assert found["controls"]["decay"] == 0.5 and found["readouts"]["slow_decay"] is False
    assert found["readouts"]["cost"] == pytest.approx(0.0214583, abs=1e-7)
    assert "Error, DRAG" in cli("run", "drag", "--plot", tmp_path / "drag.html").out
    assert "Plotly.newPlot" in (tmp_path / "drag.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "arguments, named",
    [
        (["run", "nope"], "no chapter 'nope'"),
        (["run", "drag", "--set", "epsilon=9"], "from 0.001 to 0.3"),
        (["run", "drag", "--set", "epsilon=nan"], "epsilon"),
        (["run", "drag", "--set", "colour=red"], "no control named 'colour'"),
        (["run", "drag", "--set", "epsilon"], "NAME=VALUE"),
        (["run", "drag", "--set", "points=missing.csv"], "missing.csv"),
        (["verify", "drag.nope"], "drag.nope"),
        (["record", "drag", "--only", "nope"], "floors"),
        (["lab", "nope"], "no chapter"),
    ],
)
def test_bad_input(cli, arguments, named):
    assert cli(*arguments).refused(named)


def test_verify_reports_a_claim_that_fails(cli, monkeypatch):
    outcome = cli("verify", "drag.projection", "--seed", 4, "--json")
    (verdict,) = outcome.json
    assert outcome.status == 0 and verdict["holds"] and verdict["control_fails"]
    assert verdict["source"] == "live" and verdict["measured"]["error"] < 1e-6
    claim = next(each for each in claims.CLAIMS if each.id == "drag.projection")
    for limit, said in [(-1, "NO"), (1, "ONE PASSES")]:
        monkeypatch.setattr(claims, "CLAIMS", [replace(claim, rule=[below("error", limit)])])
        outcome = cli("verify", "drag")
        assert outcome.status == 1 and said in outcome.out


def test_record_stale_lists_and_rebuilds_nothing(cli, monkeypatch):
    assert cli("record", "drag", "--stale", "--json").json == []
    monkeypatch.setattr("optarium.papers.drag.chapter.recorders.adam_errors", lambda *arguments: {})
    monkeypatch.delattr(Recorder, "rebuild")
    outcome = cli("record", "drag", "--stale")
    assert outcome.out.strip() == "optarium record drag --only adam"
    assert "is no longer measured" in outcome.err


def test_record_stale_says_what_it_could_not_check(cli, monkeypatch):
    monkeypatch.setattr(
        "optarium.papers.drag.chapter.recorders.adam_errors",
        lambda *arguments: __import__("not_installed"),
    )
    outcome = cli("record", "drag", "--only", "adam", "--stale")
    assert outcome.status == 2 and not outcome.out
    assert "adam was not checked: this needs not_installed" in outcome.err


def test_lab_never_writes_over_a_students_work(cli, tmp_path):
    arguments = ("lab", "drag", "--dir", tmp_path, "--no-start", "--json")
    assert cli(*arguments).json["copied"] == [str(tmp_path / "drag.ipynb")]
    (tmp_path / "drag.ipynb").write_text("my work")
    assert cli(*arguments, "--solutions").json["copied"] == [str(tmp_path / "drag-solutions.ipynb")]
    assert (tmp_path / "drag.ipynb").read_text() == "my work"


@pytest.mark.parametrize("command, extra", [("explore", "app"), ("lab", "lab"), ("book", "book")])
def test_a_missing_extra_is_named(cli, monkeypatch, command, extra):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    assert cli(command).refused(f"{extra!r} extra", "Run: ")


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        assert cli("book", "--serve", "--port", port).refused(f"port {port}")


def test_doctor(cli):
    report = cli("doctor", "--json").json
    assert "cpu" in report["devices"] and report["extras"]["app"]["panel"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the driver is a shell script")
def test_doctor_notices_a_gpu_that_pytorch_cannot_use(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    monkeypatch.setattr("torch.version.cuda", None)
    assert cli("doctor", "--json").json["warnings"] == []
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho Stand-in card\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert "Stand-in card cannot be used: this PyTorch was built for the CPU" in cli("doctor").out
    monkeypatch.setattr("torch.version.cuda", "13.0")
    assert "CUDA 13.0" in cli("doctor", "--json").json["warnings"][0]
