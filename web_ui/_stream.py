"""Server-sent events: one stream a page."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from flask import Response, current_app
from werkzeug.exceptions import ServiceUnavailable

from dealer_assist.pit import Bulletin, Caller, News, Pit, Snapshot
from web_ui._auth import Identity, check_may_see, identity
from web_ui._site import site

# A stream holds one of the server's threads. The last are kept for those who deal.
MOST_STREAMS = 320
MOST_FOR_WATCHERS = 200
_PING_EVERY_S = 1.0


class _Slots:
    def __init__(self) -> None:
        self._any = threading.Semaphore(MOST_STREAMS)
        self._watchers = threading.Semaphore(MOST_FOR_WATCHERS)

    def take(self, *, deals: bool) -> Callable[[], None]:
        """Gives what frees the slot again."""
        with ExitStack() as taken:
            for slots in (self._any,) if deals else (self._watchers, self._any):
                if not slots.acquire(blocking=False):
                    raise ServiceUnavailable("too many screens are open: close one, and try again")
                taken.callback(slots.release)
            return taken.pop_all().close


def state_for(who: Caller, snapshot: Snapshot) -> bytes:
    return snapshot.for_players if who.role == "display" else snapshot.for_staff


def stream(table: str | None, *bulletins: str) -> Response:
    """One table's states or every table's, and the bulletins named, as events of those names."""
    pit, who = site().pit, identity()
    check_may_see(table or "")
    if table is not None:
        pit.hub.snapshot(table)  # a 404 has to come before the stream starts
    slots = current_app.extensions.setdefault("streams", _Slots())
    give_back = slots.take(deals=table is not None and who.caller.may("dealer"))
    response = Response(
        _events(pit, who, table, frozenset(bulletins)), mimetype="text/event-stream"
    )
    response.headers["X-Accel-Buffering"] = "no"  # or a proxy would hold events back
    response.call_on_close(give_back)
    return response


def _events(
    pit: Pit, who: Identity, table: str | None, bulletins: frozenset[str]
) -> Iterator[bytes]:
    with pit.hub.subscribe(table, bulletins) as subscription:
        ping_at = time.monotonic() + _PING_EVERY_S
        while not subscription.ended:
            news = subscription.wait(ping_at - time.monotonic())
            events = [_event(who.caller, it) for it in news]
            if (now := time.monotonic()) >= ping_at:
                if subscription.ended or who.look_again() is None:
                    return
                events.append(b'event: ping\ndata: {"time_ms":%d}\n\n' % pit.clock())
                ping_at = now + _PING_EVERY_S
            if events:
                yield b"".join(events)


def _event(who: Caller, news: News) -> bytes:
    if isinstance(news, Bulletin):
        return b"event: %s\ndata: %s\n\n" % (news.name.encode(), news.json)
    return b"data: %s\n\n" % state_for(who, news)
