"""The options that say which part of a picture is read, and which way round."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from firmware_bridge.camera import Region


def _parse_region(
    _ctx: click.Context, _option: click.Parameter, text: str | None
) -> "Region | None":
    if text is None:
        return None
    try:
        left, top, width, height = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("Give four fractions, such as 0.25,0,0.5,1.") from None
    return left, top, width, height


region_option = click.option(
    "--region",
    metavar="LEFT,TOP,WIDTH,HEIGHT",
    callback=_parse_region,
    help="Read only this part of a camera's picture, in fractions of it.",
)
mirrored_option = click.option(
    "--mirrored/--no-mirrored",
    default=None,
    help="Whether the camera gives a mirror image, as a front camera often does.",
)
