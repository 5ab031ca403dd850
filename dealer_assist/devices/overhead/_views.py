"""This module decides what a page may see through an overhead camera.

A burned or held card may lie face up anywhere outside the boxes. So there are two views:

- `Monitor` shows only what is inside the saved boxes, which is the open felt. It is for any time.
- `Marker` shows the whole picture, and moves the boxes. It works only while no shoe is in play, or
  a box could be moved onto the discards.

Both work on the thread of whoever looks, so they cost nothing while nobody does.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from dealer_assist.game import IllegalError, MalformedError, Message
from firmware_bridge import Felt, Hand, ReaderError

if TYPE_CHECKING:
    from dealer_assist.devices.overhead._device import OverheadDevice
    from dealer_assist.journal import PackedMessage
    from firmware_bridge.camera import Layout, Look, Place

_WATCHED_PIXELS = 1280
_MARKED_PIXELS = 1600
_FRESH_S = 0.15  # However many watch, a picture is encoded no more often than this.

_MOVED = Message(
    "overhead-check-boxes",
    "The camera has moved since the boxes were marked. Check that they lie right, and save them.",
)
_FOLLOWED = Message(
    "overhead-followed", "The camera has moved since the boxes were marked, and they follow it."
)


class BoxView(Struct):
    hand: Hand
    kind: str
    corners: Sequence[tuple[float, float]]
    cards: Sequence[str] = ()
    has_chips: bool = False
    is_hidden: bool = False
    is_read: bool = False  # Until it is, the three fields above say nothing.
    warning: PackedMessage | None = None


class FeltView(Struct):
    jpeg: bytes | None = None
    part: tuple[float, float, float, float] = (0, 0, 1, 1)  # of the camera's picture
    boxes: Sequence[BoxView] = ()
    why: PackedMessage | None = None  # why there is no picture, unless the camera is starting
    notice: PackedMessage | None = None
    refusal: PackedMessage | None = None  # why these boxes can't be saved, or used


class Remarking(NamedTuple):
    before: Layout | None
    after: Layout


class Monitor:
    def __init__(self, device: OverheadDevice) -> None:
        self._device = device
        self._lock = threading.Lock()
        self._last: tuple[float, Felt | str | None, FeltView] | None = None

    def view(self) -> FeltView:
        with self._lock:
            now, news = time.monotonic(), self._device.news
            if not (self._last and now - self._last[0] < _FRESH_S and news == self._last[1]):
                self._last = now, news, self._view(self._device.newest)
            return self._last[2]

    def _view(self, look: Look | str | None) -> FeltView:
        why = self._device.why_blind
        if look is None or isinstance(look, str) or not look.layout:
            return FeltView(why=_packed(why))
        if not (shown := look.boxes_only(_WATCHED_PIXELS)):
            return FeltView(why=_packed(why))
        notice = why or (_FOLLOWED if look.has_moved else None)
        boxes = _box_views(look.layout, look.felt)
        return FeltView(shown.jpeg, shown.part, boxes, notice=_packed(notice))


class Marker:
    """A `draft` is a layout in the shape of its file. With None, the saved boxes are meant."""

    def __init__(self, device: OverheadDevice) -> None:
        self._device = device
        self._sizes: tuple[object, Mapping[Place, str]] = None, {}

    @property
    def is_in_play(self) -> bool:
        game = self._device.game
        return game.is_open or game.shoe.used

    def view(self, draft: object = None) -> FeltView:
        """Gives the whole picture. For the next few seconds, nothing in it reaches the table."""
        from firmware_bridge.camera import Marking

        device, marking = self._device, self._device.reader.marking
        refusal = device.layout_problem
        if draft is not None:
            try:
                marking, refusal = Marking(self._layout_in(draft)), None
            except MalformedError as error:
                marking, refusal = None, error.message
        with self._out_of_play():
            device.reader.try_out(marking)
            look = device.newest
        if look is None or isinstance(look, str) or not look.is_trial:
            return FeltView(why=_packed(look if isinstance(look, str) else None))
        view = FeltView(look.whole(_MARKED_PIXELS), refusal=_packed(refusal))
        if marking and look.marking == marking and look.layout and look.felt:
            # Boxes that have followed the camera are shown so, unless they can't be saved so.
            layout = look.layout if draft is None and not device.fixed_layout else marking.layout
            view.boxes = _box_views(layout, look.felt, self._size_warnings(look, look.layout))
            view.notice = _packed(look.felt.blind or (_MOVED if look.has_moved else None))
        elif marking:
            view.boxes = _box_views(marking.layout)
        return view

    def suggest(self) -> list[BoxView]:
        """Suggests boxes from the trial deal that lies on the felt, and saves nothing."""
        from firmware_bridge.camera import suggest_layout

        device, picture = self._device, self._look().frame.picture
        try:
            layout = suggest_layout(
                picture, device.game.rules.seats, mirrored=device.reader.mirrored
            )
        except ReaderError as error:
            raise MalformedError(error.message) from None
        return _box_views(layout)

    def save(self, draft: object) -> Remarking:
        """Saving a fixed layout as it is says that it fits the picture as that is now."""
        from firmware_bridge.camera import Marking, reference_of

        device, look = self._device, self._look()
        layout = self._layout_in(draft)
        if device.fixed_layout not in (None, layout):
            raise IllegalError(
                Message("overhead-layout-fixed", "these boxes are fixed by the configuration file")
            )
        before = device.reader.marking
        device.adopt(Marking(layout, reference_of(look.frame.picture)))
        return Remarking(before.layout if before else None, layout)

    def _look(self) -> Look:
        with self._out_of_play():
            look = self._device.newest
        if look is None or isinstance(look, str) or not look.is_trial:
            raise IllegalError(
                Message("overhead-no-picture", "the camera gives no picture, so nothing was done")
            )
        return look

    @contextmanager
    def _out_of_play(self) -> Iterator[None]:
        """Checks twice, since play may begin while the picture is being taken."""
        self._refuse_in_play()
        yield
        self._refuse_in_play()

    def _refuse_in_play(self) -> None:
        if self.is_in_play:
            self._device.reader.end_trial()
            raise IllegalError(
                Message(
                    "overhead-in-play",
                    "a shoe is in play, and the whole picture could show a secret card: "
                    "close the table first",
                )
            )

    def _layout_in(self, draft: object) -> Layout:
        from firmware_bridge.camera import Layout

        try:
            layout = Layout.from_json(draft)
            layout.check(self._device.game.rules.seats)
        except ReaderError as error:
            raise MalformedError(error.message) from None
        return layout

    def _size_warnings(self, look: Look, layout: Layout) -> Mapping[Place, str]:
        """These take a while, so they are worked out again only when a box or its cards change."""
        from firmware_bridge.camera import size_warnings

        picture, mirrored = look.frame.picture, self._device.reader.mirrored
        cards = look.felt and [box.cards for box in look.felt.boxes.values()]
        if (basis := (look.marking, cards, picture.shape)) != self._sizes[0]:
            self._sizes = basis, size_warnings(layout, picture, mirrored=mirrored)
        return self._sizes[1]


def _box_views(
    layout: Layout, felt: Felt | None = None, warnings: Mapping[Place, str] | None = None
) -> list[BoxView]:
    views = []
    for place, corners in layout.boxes.items():
        view = BoxView(*place, corners, warning=_packed((warnings or {}).get(place)))
        if felt and not felt.blind:
            view.is_read = True
            if place.kind == "cards":
                view.cards, view.is_hidden = felt.boxes[place.hand]
            else:
                spots = felt.bets if place.kind == "bet" else felt.ties
                view.has_chips, view.is_hidden, _ = spots[int(place.hand)]
        views.append(view)
    return views


def _packed(message: str | None) -> PackedMessage | None:
    from dealer_assist.journal import pack  # `replay` loads this module, and needs no journal.

    return pack(message) if message else None
