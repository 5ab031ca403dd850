"""Keeps account of the cards in view, and of which lie on which."""

import math
from collections.abc import Callable

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._recognizer import UNREAD
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._outlines import Outline, contains
from firmware_bridge.camera.spots._rest import Rest
from firmware_bridge.camera.spots._track import Track

_LANDING_S = 0.3
_STRANGE_LOOKS = 3  # at a pile's new face, before it is taken for a card that can't be read
_MOST_TRACKS = 40


class Piles:
    """A card that lies alone is a pile of one."""

    def __init__(self, begin: Callable[[Scene, Picture, float], Track]) -> None:
        self.tracks: list[Track] = []  # those that lie are in the order in which they came to
        self._begin = begin

    def remove(self, track: Track, scene: Scene) -> None:
        self._leave(track, scene)
        self.tracks.remove(track)

    def mind(self, scene: Scene) -> None:
        for track in list(self.tracks):
            if track.votes.is_card and not track.under and track in self.tracks:
                self._mind(track, scene)
        del self.tracks[:-_MOST_TRACKS]

    def _mind(self, track: Track, scene: Scene) -> None:
        if track.laid is not None and track.rest:  # unmoved, but perhaps better known
            track.laid = track.centre
        if track.laid is not None and math.dist(track.laid, track.centre) > track.reach / 2:
            self._leave(track, scene)
        elif track.rest:
            self._mind_face(track, track.rest, scene)
        else:
            # One that is being uncovered must wait until the other card is clear of it.
            has_landed = scene.at - track.moved_at < _LANDING_S or scene.still
            if has_landed and track.seen_at == scene.at > track.moved_at:
                self._lay(track, scene)

    def _mind_face(self, top: Track, rest: Rest, scene: Scene) -> None:
        """A card has no outline of its own on a pile, but the pile's face is not what it was."""
        if scene.still and rest.is_left_alone(scene):
            top.come_to_rest(scene)  # so that no hand is in the picture that it is known by
            return
        pile = _outline_over(top, scene) if scene.still and rest.has_new_face(scene) else None
        rest.strange_looks = rest.strange_looks + 1 if pile else 0
        if pile and rest.strange_looks == _STRANGE_LOOKS:
            if top.approached and not top.is_read_anew(scene):
                self._lay_unread(top, pile, scene)
            else:  # it was only nudged
                top.come_to_rest(scene)

    def _lay(self, top: Track, scene: Scene) -> None:
        top.come_to_rest(scene)
        self.tracks.remove(top)
        for track in self.tracks:
            came_first = track.rest or track.number < top.number
            if came_first and track.votes.is_card and not track.under and _apart(track, top) < 1.2:
                track.under, top.laid = top, top.centre
        self.tracks.append(top)
        top.carries = {it.votes.code() for it in self._beneath(top)} - {UNREAD}
        # What was never more than a stray corner of these cards must not grow into one.
        self.tracks = [
            it
            for it in self.tracks
            if it.votes.is_card
            or _apart(it, top) > 1.2
            or not (it.votes.named and top.holds(it.votes.code()))
        ]

    def _lay_unread(self, track: Track, pile: Outline, scene: Scene) -> None:
        later = [
            other
            for other in self.tracks
            if other.number > track.number
            and not other.under
            and _apart(track, other) < (1.5 if other.rest else 3)
        ]
        if any(it.rest or (it.votes.is_card and it.seen_at == scene.at) for it in later):
            track.come_to_rest(scene)  # a card that is known has come to overlap it
            return
        # It may have been seen on its way.
        top = later[-1] if later else self._begin(scene, pile.centre, track.reach)
        top.put_on(pile, scene)
        self._lay(top, scene)

    def _leave(self, top: Track, scene: Scene) -> None:
        """The next one down shows again, unless the felt is bare."""
        top.laid = None
        if top.bare_since is not None:
            pile = self._beneath(top)
            self.tracks = [it for it in self.tracks if it not in pile]
        for track in self.tracks:
            if track.under is top:
                track.under, track.was_covered, track.seen_at = None, True, scene.at

    def _beneath(self, top: Track) -> list[Track]:
        return [it for it in self.tracks if it.under and it.top is top]


def _apart(one: Track, other: Track) -> float:
    return math.dist(one.centre, other.centre) / max(one.reach, other.reach)


def _outline_over(track: Track, scene: Scene) -> Outline | None:
    """A sleeve that lies over a card runs out of the picture, and has no face."""
    for outline in scene.outlines:
        is_pile = (outline.face_up or not outline.cut) and outline.reach < 2 * track.reach
        if is_pile and contains(outline.corners, *track.centre):
            return outline
    return None
