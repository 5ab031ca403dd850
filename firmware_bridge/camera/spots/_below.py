"""Knows the corner of an earlier card, which peeps out from under a later one."""

import math
from collections.abc import Sequence

from firmware_bridge.camera.recognition._corners import agree, opposite
from firmware_bridge.camera.recognition._recognizer import Sighting
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._track import Track


def is_from_below(
    scene: Scene, tracks: Sequence[Track], sighting: Sighting, others: Sequence[Sighting]
) -> bool:
    pose = sighting.pose
    across = [it for it in others if it.code[0] == sighting.code[0] and opposite(pose, it.pose)]
    near = [it for it in tracks if math.dist(it.centre, pose[:2]) < 3 * it.reach]
    for track in reversed(near):
        is_its = track.votes.named and agree(track.votes.code(), sighting.code)
        if is_its and track.has_corner_at(pose):
            return bool(track.under) and not _is_laid_again(scene, track.top, sighting, across)
        is_carried = any(agree(code, sighting.code) for code in track.carries)
        if is_carried and not track.under and track.may_have_left(scene):
            return not is_its
    return not across and any(_was_there(scene, track, sighting) for track in near)


def _is_laid_again(scene: Scene, top: Track, corner: Sighting, across: Sequence[Sighting]) -> bool:
    """Whether the same card from another deck has come to lie exactly where one below does."""
    if not (across and scene.still and top.rest and top.rest.has_new_face(scene)):
        return False
    return not any(top.rest.shows(scene, it.pose) for it in (corner, *across))


def _was_there(scene: Scene, track: Track, sighting: Sighting) -> bool:
    """Whether this mark was in view when a card came to rest, and is no news of it."""
    if not (track.rest and track.rest.shows(scene, sighting.pose)):
        return False
    if track.under:
        return True
    if track.votes.named:
        return track.is_read_here and not agree(track.votes.code(), sighting.code)
    return track.rest.has_new_face(scene)
