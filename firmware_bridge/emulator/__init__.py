"""A reader that exists only as bytes on a line, with the faults that real lines have."""

from firmware_bridge.emulator._device import FAULTS, Device
from firmware_bridge.emulator._shoe import EmulatedShoe

__all__ = ["FAULTS", "Device", "EmulatedShoe"]
