"""The `recognize` command."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dealer_assist.cli._framing_options import mirrored_option, region_option
from firmware_bridge import ReaderError

if TYPE_CHECKING:
    from firmware_bridge.camera import Region


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--format", "style", type=click.Choice(["table", "jsonl"]), default="table", show_default=True
)
@click.option(
    "--annotate",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write here each picture with what was read marked, and a crop of each card in a video.",
)
@region_option
@mirrored_option
@click.option(
    "--burns-read/--no-burns-read",
    default=None,
    help="Whether a face-down card in a video is listed, as ??.  [default: it is]",
)
def recognize(
    files: tuple[str, ...],
    style: str,
    folder: Path | None,
    region: "Region | None",
    mirrored: bool | None,
    burns_read: bool | None,
) -> None:
    """Read the cards in pictures, videos or a camera's capture.

    Lists a picture's different cards, or a video's cards in the order dealt. K? is a rank
    without a suit, and ?? is a card that couldn't be read. If a file can't be read, the others
    still are, and the exit status is 2. A capture is read with the settings that its camera had,
    but for any given here.
    """
    files_read = _Files(folder, region, mirrored, burns_read)
    width = min(max(len(_shown(name)) for name in files), 60)
    failed = False
    for name in files:
        cards: list[str] = []
        failure = None
        try:
            for card in files_read.cards_in(Path(name)):
                cards.append(card)  # a damaged video keeps the cards before it
        except ReaderError as error:
            failure = str(error)
        except OSError as error:
            failure = f"{error.filename or name}: {error.strerror or error}"
        if style == "jsonl" and (cards or not failure):
            partial = {"error": failure} if failure else {}
            click.echo(json.dumps({"file": name, "cards": cards, **partial}))
        elif cards or not failure:
            click.echo(f"{_shown(name):{width}}  {' '.join(cards) or 'no cards'}")
        if failure:
            click.echo(_shown(failure), err=True)
            failed = True
    if failed:
        raise click.exceptions.Exit(2)


def _shown(text: str) -> str:
    return "".join(
        letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text
    )


class _Files:
    def __init__(
        self,
        folder: Path | None,
        region: "Region | None",
        mirrored: bool | None,
        burns_read: bool | None,
    ) -> None:
        from firmware_bridge.camera import PictureReader

        self._folder, self._region = folder, region
        self._mirrored, self._burns_read = mirrored, burns_read
        self._pictures = PictureReader(region, mirrored=bool(mirrored))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def cards_in(self, path: Path) -> Iterator[str]:
        from firmware_bridge.camera import is_camera_capture, is_video

        if is_camera_capture(path) or is_video(path):
            yield from self._dealt_in(path)
            return
        still = self._pictures.read(path)
        yield from still.cards
        if self._folder:
            _write_new(self._folder, path.stem, still.annotated())

    def _dealt_in(self, path: Path) -> Iterator[str]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        from firmware_bridge.camera import read_video

        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(escape(_shown(path.name)), total=None)
            seen = read_video(
                path,
                region=self._region,
                mirrored=self._mirrored,
                burns_read=self._burns_read,
                progress=lambda done, length: bar.update(
                    task, completed=done, total=length or None
                ),
            )
            number = 0
            for card in seen:
                if isinstance(card, str):
                    console.out(_shown(f"{path}: {card}"), highlight=False)
                    continue
                number += 1
                yield card.code
                if self._folder and card.picture:
                    code = card.code.replace("?", "x")  # Windows allows no ? in a name
                    _write_new(self._folder, f"{path.stem}-{number:04}-{code}", card.picture)


def _write_new(folder: Path, stem: str, jpeg: bytes) -> None:
    """Never over another file, which may be the very picture that was read."""
    for number in count(1):
        try:
            with (folder / f"{stem}{f'-{number}' if number > 1 else ''}.jpg").open("xb") as file:
                file.write(jpeg)
        except FileExistsError:
            continue
        return
