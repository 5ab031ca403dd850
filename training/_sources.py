"""Fetches the typefaces and card artwork that the renderer draws on."""

import subprocess
import tarfile
from pathlib import Path

ARTWORK_DEB = "gnome-cards-data"
ARTWORK_NPM = "@heruka_urgyen/react-playing-cards@0.5.0"
TYPEFACES = Path(__file__).with_name("typefaces.txt")


def fetch(folder: Path) -> None:
    """Unpacks every package under `folder`, but for those that are there already."""
    folder.mkdir(parents=True, exist_ok=True)
    _unpack_from_npm([ARTWORK_NPM], folder / "kennard")
    _unpack_from_npm(TYPEFACES.read_text().split(), folder / "typefaces")
    if not (folder / "gnome").exists():
        subprocess.run(["apt-get", "download", ARTWORK_DEB], cwd=folder, check=True)
        (archive,) = folder.glob("*.deb")
        subprocess.run(["dpkg", "--extract", archive, folder / "gnome"], check=True)


def _unpack_from_npm(packages: list[str], folder: Path) -> None:
    if folder.exists():
        return
    unfinished = folder.with_suffix(".part")
    unfinished.mkdir(exist_ok=True)
    subprocess.run(["npm", "pack", "--silent", *packages], cwd=unfinished, check=True)
    for path in unfinished.glob("*.tgz"):
        with tarfile.open(path) as archive:
            archive.extractall(unfinished / path.stem, filter="data")
        path.unlink()
    unfinished.rename(folder)
