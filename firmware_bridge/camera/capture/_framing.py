"""How a camera was aimed: the part of its picture that is read, and which way round."""

import os
from pathlib import Path
from typing import Self

import cv2
import msgspec

from firmware_bridge._reading import ReaderError
from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.capture._region import Region, check_region, within


class Framing(msgspec.Struct, frozen=True):
    # Of the picture as the camera sends it, so that `mirrored` doesn't move it on the felt.
    region: Region | None = None
    mirrored: bool = False

    def __post_init__(self) -> None:
        check_region(self.region)

    def apply(self, picture: Picture) -> Picture:
        """The part to be read, the right way round."""
        part = within(picture, self.region)
        return cv2.flip(part, 1) if self.mirrored else part

    def but(self, region: Region | None, mirrored: bool | None) -> Self:
        """With whichever of these is given in place of its own."""
        return type(self)(region or self.region, self.mirrored if mirrored is None else mirrored)


def load_framing(path: Path) -> Framing:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Framing)
    except ValueError:
        raise ReaderError(
            f"{path}: the camera's region can't be read. Delete the file, and aim the camera again."
        ) from None


def save_framing(path: Path, framing: Framing) -> None:
    draft = path.with_suffix(".new")
    with draft.open("wb") as file:
        file.write(msgspec.json.encode(framing))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
