import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import PROGRAM, Api, running

ROOT = Path(__file__).parents[1]
PACKAGES = ("dealer_assist", "firmware_bridge", "web_ui")


def test_a_wheel_holds_every_file_and_serves_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def files(folder):
        found = (path for package in PACKAGES for path in (folder / package).rglob("*"))
        return {it.relative_to(folder) for it in found if it.is_file() and it.suffix != ".pyc"}

    assert files(site) == files(ROOT)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = [sys.executable, "-c", "import web_ui; print(web_ui.__file__)"]
    assert str(site) in subprocess.check_output(where, text=True, **outside)
    with running("serve", "--data", "data", "--port", 0, **outside) as server:
        assert "Accedi" in Api(server.url).ask("GET", "/sign-in?language=it").text


@pytest.mark.parametrize("arguments", [["--help"], ["replay", "tests/cases/02-france.shoe"]])
def test_help_and_replay_load_neither_flask_nor_opencv(arguments):
    traced = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], *arguments]
    done = subprocess.run(traced, cwd=ROOT, check=True, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"flask", "cv2", "numpy"}
