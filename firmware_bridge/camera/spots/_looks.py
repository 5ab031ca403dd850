"""Decides when the recogniser is worth its time, and shows it only the part that matters."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import cv2

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._corners import corners_by_card
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._card import Card, Cards, State
from firmware_bridge.camera.spots._deck import Deck
from firmware_bridge.camera.spots._face import Face, face_of
from firmware_bridge.camera.spots._ground import Thing
from firmware_bridge.camera.spots._scene import Mask, pixels, widened
from firmware_bridge.camera.spots._view import View

IsKnown = Callable[[Pose], bool]


class Sight(Protocol):
    """`Recognizer.sight`."""

    def __call__(
        self, picture: Picture, is_known: IsKnown, /, *, zoom: float | None, most: int | None
    ) -> Sequence[Sighting]: ...


class Looks:
    def __init__(self, sight: Sight) -> None:
        self.deck = Deck()
        self._sight = sight
        self._looked_at = self._read_all_at = self._searched_at = -math.inf

    def look_if_due(self, view: View, cards: Cards) -> list[Face]:
        def is_read(index: Pose) -> bool:
            codes = [card.votes.code for card in cards if card.lay_at(index)]
            return view.is_unchanged(index) and bool(codes) and "?" not in "".join(codes)

        where = view.scene.blank()
        if view.at - self._searched_at >= limit.SEARCH_S and not view.unsettled:
            self._searched_at = view.at
            return self.look(view, ~where, is_read, closely=not self.deck.index_size)
        unread = [card for card in cards if _is_worth_reading(card, view)]
        stirring = [thing for thing in view.unsettled if view.still_s(thing) < limit.REREAD_S]
        stirring = list(filter(view.can_hold_card, stirring))
        if any(self._is_due(thing, view, cards.in_thing(thing)) for thing in stirring):
            where = view.mask_of(stirring) & view.changed
        elif not stirring and _is_unexplained(view, cards):
            where = view.changed.copy()
        lying = [card for card in unread if card.state is State.LYING and card.is_face]
        for card in lying:
            view.scene.around(where, card.place, self.deck.reach)[:] = 255
        if not where.any():
            return []
        self._looked_at = view.at
        is_glance = len(stirring) == 1 and not lying and _needs_one_corner(stirring[0], view, cards)
        self._read_all_at = self._read_all_at if is_glance else view.at
        is_known = is_read if lying else view.is_unchanged
        return self.look(view, where, is_known, most=1 if is_glance else None)

    def look(
        self,
        view: View,
        where: Mask,
        is_known: IsKnown = lambda _: False,
        *,
        closely: bool = False,
        most: int | None = None,
    ) -> list[Face]:
        """The faces in a part of a frame. A close look finds smaller ones too, but is slow."""
        size, shrink = self.deck.index_size, view.scene.shrink
        margin = size or 2 * limit.INDEX_PIXELS
        x, y, width, height = (side * shrink for side in cv2.boundingRect(where))
        left, top = max(round(x - margin), 0), max(round(y - margin), 0)
        crop = view.scene.frame[top : round(y + height + margin), left : round(x + width + margin)]
        zoom = limit.INDEX_PIXELS * (2 if closely else 1) / size if size else None
        if zoom or closely:
            zoom = min(zoom or limit.SEARCH_PIXELS / max(crop.shape), limit.MOST_ZOOM)

        def is_known_in_crop(pose: Pose) -> bool:
            return is_known(pose._replace(x=pose.x + left, y=pose.y + top))

        found = self._sight(crop, is_known_in_crop, zoom=zoom, most=most)
        faces = []
        for indices in corners_by_card([i._replace(x=i.x + left, y=i.y + top) for i in found]):
            thing = view.thing_at(*(index.pose[:2] for index in indices))
            faces.append(face := face_of(indices, is_still=not thing or view.still_s(thing) > 0))
            if face.code != UNREAD:
                self.deck.measure(face.corners, view.scene)
        return faces

    def _is_due(self, thing: Thing, view: View, cards: list[Card]) -> bool:
        since_s, still_s = view.at - self._looked_at, view.still_s(thing)
        unread = [card for card in cards if _is_worth_reading(card, view)]
        if still_s > 0:
            return view.at - self._read_all_at > still_s or bool(unread)
        if not unread and (moving := [card for card in cards if card.is_moving]):
            return since_s >= limit.FOLLOW_S or moving[-1].may_be_twin
        # A card that was too blurred a frame ago still is, so it gets no more than a glance.
        return since_s >= limit.GLANCE_S or any(not card.is_blurred for card in unread)


def _is_unexplained(view: View, cards: Cards) -> bool:
    """Whether much has changed that no thing, and no card's going, accounts for."""
    changed = view.changed & ~widened(view.rest.covered, 2)
    return pixels(changed) > limit.MANY_EDGES and not any(card.is_moving for card in cards)


def _needs_one_corner(thing: Thing, view: View, cards: Cards) -> bool:
    """One is enough to see that a moving card is still the same, or still too blurred to read."""
    moving = [card for card in cards.in_thing(thing) if card.is_moving]
    is_known = all(card.is_blurred or "?" not in card.votes.code for card in moving)
    is_doubted = any(card.may_be_twin for card in moving)
    return bool(moving) and is_known and not is_doubted and view.still_s(thing) == 0


def _is_worth_reading(card: Card, view: View) -> bool:
    is_in_view = not card.is_covered and card.state is not State.HIDDEN
    is_new = card.is_moving or view.at - card.came_at < limit.PATIENCE_S
    return "?" in card.votes.code and is_in_view and is_new
