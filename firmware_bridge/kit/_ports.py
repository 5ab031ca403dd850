"""This machine's serial ports."""

import os
from pathlib import Path
from typing import NamedTuple

from serial.tools.list_ports import comports

_STABLE_NAMES = (Path("/dev/serial/by-path"), Path("/dev/serial/by-id"))  # the better one last


class SerialPort(NamedTuple):
    source: str  # the name that survives an unplugging, where it has one
    device: str
    description: str
    allowed: bool


def list_ports() -> list[SerialPort]:
    stable = {str(link.resolve()): str(link) for names in _STABLE_NAMES for link in names.glob("*")}
    return [
        SerialPort(
            stable.get(port.device, port.device),
            port.device,
            "" if port.description == "n/a" else port.description,
            allowed=os.name != "posix" or os.access(port.device, os.R_OK | os.W_OK),
        )
        for port in sorted(comports())
    ]
