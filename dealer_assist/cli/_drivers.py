"""Makes the reader that a table's settings describe."""

from pathlib import Path

from dealer_assist.cli._codes import load_codes
from dealer_assist.pit import ReaderSettings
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
