"""Makes the reader that a table's settings describe, and keeps a camera in step with its table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dealer_assist.cli._codes import load_codes
from dealer_assist.journal import Change
from dealer_assist.pit import Pit, ReaderSettings
from firmware_bridge import Reader, SerialReader


def make_reader(settings: ReaderSettings) -> Reader:
    if settings.protocol == "camera":
        from firmware_bridge.camera import CameraReader

        return CameraReader(str(settings.source))
    return SerialReader(
        str(settings.source),
        protocol=settings.protocol,
        baud=settings.baud,
        bytesize=settings.bytesize,
        parity=settings.parity,
        stopbits=settings.stopbits,
        codes=load_codes(settings.codes),
        repeat_ms=settings.repeat_ms,
        no_read=settings.no_read,
        capture=Path(settings.capture) if settings.capture else None,
    )


def attach(pit: Pit, readers: Mapping[str, object]) -> None:
    """Call it before the readers start."""
    for id, reader in readers.items():
        settings = pit.config.tables[id].reader
        if settings and settings.protocol == "camera":
            _attach_camera(pit, id, reader)


def _attach_camera(pit: Pit, id: str, camera: object) -> None:
    from firmware_bridge.camera import CameraReader

    assert isinstance(camera, CameraReader)
    camera.keep_region_in(pit.journal.folder / f"camera-{id}.json")
    camera.set_burns_read(pit.tables[id].standing.game.rules.burns_read)

    def hear(changes: Sequence[Change]) -> None:
        for table in (change.after.game for change in changes if change.after.table == id):
            camera.set_burns_read(table.rules.burns_read)
            if table.is_open:
                camera.set_aiming(False)

    pit.journal.listeners.append(hear)
