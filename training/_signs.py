"""The four suit signs, and the emblems that jokers carry in their place."""

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from training._artwork import Artwork
from training._chance import Chance
from training._masks import SHIFT, subpixel, trim


def suit_sign(chance: Chance, art: Artwork, suit: str) -> Picture:
    if chance.happens(0.45):
        return chance.choice(art.signs[suit])
    page = np.zeros((104, 104), np.uint8)
    if suit == "D":
        sweep = np.linspace(0, np.pi, 21)
        power = chance.uniform(1.85, 2.8)  # 2 gives straight sides, and more gives hollow ones
        across, down = np.sin(sweep).clip(0) ** power, np.abs(np.cos(sweep)) ** power
        _fill_mirrored(page, np.column_stack([across, 0.5 - np.sign(np.cos(sweep)) * down / 2]))
    elif suit == "H":
        _fill_mirrored(page, _half_heart(chance))
    elif suit == "S":
        body = chance.uniform(0.7, 0.9)
        _fill_mirrored(page, _half_heart(chance) * (1, -body) + (0, body))
    else:
        radius = chance.uniform(20, 26)
        level = chance.uniform(55, 63)
        for x, y in ((52, 2 + radius), (2 + radius, level), (102 - radius, level)):
            cv2.circle(page, (round(x), round(y)), round(radius), 255, -1, cv2.LINE_AA)
            cv2.line(page, (round(x), round(y)), (52, round(level)), 255, chance.randint(8, 16))
    if suit in "CS":
        neck, foot = chance.uniform(0.04, 0.12), chance.uniform(0.2, 0.5)
        _fill_mirrored(page, np.array([(neck, 0.5), (neck, 0.75), (foot / 2, 0.92), (foot, 1)]))
    return trim(page)


def emblem(chance: Chance) -> Picture:
    """A star, which may be in a ring or a disc."""
    page = np.zeros((104, 104), np.uint8)
    rays = chance.choice((5, 5, 5, 6, 8))
    sweep = np.arange(2 * rays) * np.pi / rays
    reach = np.tile((46, chance.uniform(16, 24)), rays)
    star = subpixel(52 + np.column_stack([reach * np.sin(sweep), -reach * np.cos(sweep)]))
    surround = chance.choice((0, 0, 6, -1))
    if surround:
        cv2.circle(page, (52, 52), 48, 255, surround, cv2.LINE_AA)
    cv2.fillPoly(page, [star], 0 if surround < 0 else 255, cv2.LINE_AA, SHIFT)
    return trim(page)


def _half_heart(chance: Chance) -> Picture:
    cleft, shoulder = chance.uniform(0.12, 0.34), chance.uniform(0.18, 0.33)
    lobe = [(0, cleft), (0.12, -cleft / 3), (1, -shoulder / 3), (1, shoulder)]
    waist = chance.uniform(0.1, 0.5), chance.uniform(0.6, 0.8)
    flank = [(1, shoulder), (1, chance.uniform(0.45, 0.6)), waist, (0, 1)]
    t = np.linspace(0, 1, 12)[:, None]
    bezier = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([bezier @ lobe, bezier @ flank])


def _fill_mirrored(page: Picture, half: Picture) -> None:
    """`half` runs from 0 on the axis to 1 at the side, and from 0 at the top to 1 at the foot."""
    outline = np.vstack([half, half[::-1] * (-1, 1)]) * (50, 100) + (52, 2)
    cv2.fillPoly(page, [subpixel(outline)], 255, cv2.LINE_AA, SHIFT)
