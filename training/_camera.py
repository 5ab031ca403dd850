"""What light, a cheap lens and compression do to a scene."""

import math

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from training._chance import Chance

# The blue, green and red of lamps, and of white balances that are far out.
LAMPS = (
    *((1, 0.05, 0.02), (1, 0.3, 0.1), (1, 0.6, 0.15), (1, 1, 0.2)),  # blue to cyan
    *((0.05, 1, 0.05), (0.35, 1, 0.35)),  # green
    *((0.03, 0.6, 1), (0.3, 0.65, 1), (0.1, 0.3, 1)),  # amber to red
    (1, 0.3, 0.8),  # violet
)


def photograph(chance: Chance, scene: Picture, rank_height: float) -> Picture:
    """Blur goes by `rank_height`, so that most ranks stay legible and some only just."""
    light = _light(chance, scene.astype(np.float32))
    if chance.happens(0.22):
        light = cv2.filter2D(light, -1, streak(chance, rank_height * chance.scale(0.08, 0.5)))
    blur = max(chance.uniform(0.2, 0.6), rank_height * chance.scale(0.008, 0.07))
    light = cv2.GaussianBlur(light, (0, 0), blur)
    if chance.happens(0.3):  # cameras sharpen, which leaves haloes
        amount = chance.uniform(0.3, 1.5)
        light = cv2.addWeighted(light, 1 + amount, cv2.GaussianBlur(light, (0, 0), 1.3), -amount, 0)
    noise = chance.arrays.standard_normal(light.shape[:2], np.float32)
    light += (noise * chance.scale(0.5, 4 + light.mean() / 20))[..., None]
    picture = light.clip(0, 255).astype(np.uint8)
    curve = 255 * np.linspace(0, 1, 256) ** chance.scale(0.7, 1.5)
    return cv2.LUT(picture, curve.astype(np.uint8))


def compress(chance: Chance, picture: Picture) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, chance.randint(30, 95)]
    if chance.happens(0.4):  # as good as a picture that was reduced
        full_colour = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
        options = [cv2.IMWRITE_JPEG_QUALITY, 95, *full_colour]
    return cv2.imencode(".jpg", picture, options)[1].tobytes()


def _light(chance: Chance, scene: Picture) -> Picture:
    size = scene.shape[1], scene.shape[0]
    gain = 1 + _patches(chance, size, 3) * chance.uniform(0, 0.16)
    if chance.happens(0.25):  # a shadow with an edge
        edge = (_patches(chance, size, 3) * chance.scale(1.5, 20)).clip(0, 1)
        gain *= 1 - edge * chance.uniform(0.2, 0.75)
    scene *= gain[..., None]
    if glare := chance.happens(0.25):
        veil = (_patches(chance, size, 4) * 0.4 + 0.4).clip(0, 1) * chance.uniform(0.2, 0.8)
        scene += (265 - scene) * veil[..., None]
    exposure = chance.scale(*chance.choices(((0.2, 0.7), (0.7, 1.15), (1.15, 1.6)), (5, 12, 3))[0])
    exposure = min(exposure, 1) if glare else exposure  # both together would leave no ink
    if chance.happens(0.24):
        return cv2.transform(scene, _coloured_lamp(chance, overexposed=not glare))
    cast = np.exp(chance.arrays.normal(0, chance.choice((0.03, 0.08, 0.18, 0.3)), 3))
    saturation = chance.uniform(0.55, 1.2)
    mix = np.eye(3) * saturation + (1 - saturation) / 3
    return cv2.transform(scene, mix * cast[:, None] * exposure)


def _coloured_lamp(chance: Chance, *, overexposed: bool) -> Picture:
    """How much each channel of the camera takes of the scene's blue, green and red."""
    lamp = np.array(chance.choice(LAMPS)) * np.exp(chance.arrays.normal(0, 0.3, 3))
    # A channel also takes some of its neighbours' light, and so shows what they show.
    spill = chance.uniform(0, 0.4)
    mix = np.array([[1, spill, spill**3], [spill, 1, spill], [spill**3, spill, 1]]) * lamp
    # A camera exposes for the whole picture, which often fills the lamp's own channel.
    exposure = chance.scale(0.5, 2.8 if overexposed else 1) / mix.sum(axis=1).max()
    haze = 255 * chance.uniform(0, chance.choice((0.05, 0.4))) * mix.sum(axis=1) / mix.sum(1).max()
    return np.column_stack([mix * exposure, haze * overexposed])


def monochrome(chance: Chance, picture: Picture) -> Picture:
    """As a camera without colour sees it, whichever colours it is most sensitive to."""
    shares = chance.arrays.dirichlet((1, 2, 1))
    return cv2.transform(picture, np.tile(shares, (3, 1)))


def _patches(chance: Chance, size: tuple[int, int], across: int) -> Picture:
    coarse = chance.arrays.standard_normal((across, across), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def streak(chance: Chance, length: float) -> Picture:
    """The kernel of a straight movement in any direction."""
    reach = math.ceil(length / 2)
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    angle, along = chance.angle(), np.linspace(-length / 2, length / 2, 24)
    rows, columns = (np.round(reach + along * turn(angle)).astype(int) for turn in (np.sin, np.cos))
    np.add.at(kernel, (rows, columns), 1 / len(along))
    return kernel
