import platform
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from optarium import __version__
from optarium.cli.output import AsJson, print_json, print_table, say
from optarium.core import require
from optarium.core.arrays import devices
from optarium.core.errors import install_command
from optarium.core.files import cache_dir


def doctor(as_json: AsJson = False) -> None:
    """Say what is installed, what is missing, and which devices can be used."""
    extras, cards = _extras(), _nvidia_cards()
    warnings = _gpu_warnings(cards)
    report = {
        "optarium": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "devices": devices(),
        "npm": shutil.which("npm") or shutil.which("npm", path=Path(sys.executable).parent),
        "cache": str(cache_dir()),
    }
    if as_json:
        print_json(report | {"gpus": cards, "warnings": warnings, "extras": extras})
        return
    report["devices"] = ", ".join(devices()) or "none: PyTorch is not installed"
    report["npm"] = report["npm"] or "not found; only building the book needs it"
    print_table(["Item", "Found"], [*report.items(), ("NVIDIA GPUs", ", ".join(cards) or "none")])
    say("")
    print_table(["Extra", "State"], ((name, _state(each)) for name, each in extras.items()))
    say(f"\nTo add an extra: {install_command('EXTRA')}")
    say("Flower pins older packages, so give it an environment of its own.")
    for warning in warnings:
        say(f"\nWarning: {warning}")


def _nvidia_cards() -> list[str]:
    """What the driver sees, whatever PyTorch does."""
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        found = subprocess.run(command, capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [line.strip() for line in found.stdout.decode(errors="replace").strip().splitlines()]


def _gpu_warnings(cards: list[str]) -> list[str]:
    usable = devices()
    if not cards or "cuda:0" in usable:
        return []
    if not usable:
        cause = "PyTorch is not installed"
    elif (cuda := require("torch", "torch").version.cuda) is None:
        cause = "this PyTorch was built for the CPU only"
    else:
        cause = f"either its driver is too old for CUDA {cuda}, or CUDA_VISIBLE_DEVICES hides it"
    return [f"the {cards[0]} cannot be used: {cause}. See 'Devices' in the book's reference part."]


def _extras() -> dict[str, dict[str, str | None]]:
    """For each extra, the installed version of each package that it brings on this system."""
    listed = [Requirement(each) for each in metadata.requires("optarium") or ()]

    def brought(extra: str) -> list[str]:
        return [r.name for r in listed if not r.marker or r.marker.evaluate({"extra": extra})]

    names = metadata.metadata("optarium").get_all("Provides-Extra") or ()
    base = brought("")
    extras = {e: [n for n in brought(e) if n not in base] for e in names if e != "all"}
    return {
        extra: {name: _version(name) for name in packages}
        for extra, packages in ({"base": base} | extras).items()
    }


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _state(versions: dict[str, str | None]) -> str:
    missing = [name for name, version in versions.items() if version is None]
    return f"lacks {', '.join(missing)}" if missing else "ready"
