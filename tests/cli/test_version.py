import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import dealer_assist
from tests.support import PROGRAM

ROOT = Path(dealer_assist.__file__).parent.parent


def test_the_digests_follow_the_code_and_the_model_wherever_they_are_installed(tmp_path):
    for package in ("dealer_assist", "firmware_bridge", "web_ui"):
        shutil.copytree(ROOT / package, tmp_path / "here" / package)

    def lines(place):
        command = [*PROGRAM, "--version"]
        return subprocess.check_output(command, cwd=place, text=True).splitlines()

    name, code, model = first = lines(tmp_path / "here")
    assert name == f"dealer-assist {version('dealer-assist')}"
    there = (tmp_path / "here").rename(tmp_path / "there")
    (there / "web_ui/__pycache__").mkdir(exist_ok=True)
    (there / "web_ui/__pycache__/other.pyc").write_bytes(os.urandom(8))
    assert lines(there) == first

    (there / "web_ui/static/base.css").write_text("")
    _, edited_code, same_model = lines(there)
    assert (edited_code != code, same_model) == (True, model)

    next(there.rglob("*.onnx")).write_text("")
    _, same_code, edited_model = lines(there)
    assert (same_code, edited_model != model) == (edited_code, True)
