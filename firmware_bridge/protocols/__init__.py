"""Each protocol as bytes in and readings out, and the reverse for the emulator. No I/O."""

from typing import NamedTuple

from firmware_bridge._reading import ReaderError
from firmware_bridge.protocols._angel_eye import AngelEyeDecoder, AngelEyeSender
from firmware_bridge.protocols._base import Decoder, Sender, Wire
from firmware_bridge.protocols._beetek import BeetekDecoder, BeetekSender
from firmware_bridge.protocols._scanner import ScannerDecoder, ScannerSender
from firmware_bridge.protocols._ssi import SsiDecoder, SsiSender

__all__ = ["PROTOCOLS", "REPEAT_MS", "Decoder", "Driver", "Sender", "Wire", "driver_for"]


class Driver(NamedTuple):
    decoder: type[Decoder]
    sender: type[Sender]
    usual_baud: int
    uses_codes: bool


_DRIVERS = {
    "scanner": Driver(ScannerDecoder, ScannerSender, 9600, uses_codes=True),
    "ssi": Driver(SsiDecoder, SsiSender, 9600, uses_codes=True),
    "beetek": Driver(BeetekDecoder, BeetekSender, 9600, uses_codes=False),
    "angel-eye": Driver(AngelEyeDecoder, AngelEyeSender, 4800, uses_codes=False),
}
PROTOCOLS = tuple(_DRIVERS)
REPEAT_MS = 150


def driver_for(protocol: str) -> Driver:
    if protocol not in _DRIVERS:
        raise ReaderError(f"There is no serial protocol {protocol!r}. Use {', '.join(PROTOCOLS)}.")
    return _DRIVERS[protocol]
