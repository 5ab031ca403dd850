"""Card readers: bytes or frames in, readings out. Internal to Dealer Assist."""

from firmware_bridge._reading import Deliver, Reader, ReaderError, Reading

__all__ = ["Deliver", "Reader", "ReaderError", "Reading"]
