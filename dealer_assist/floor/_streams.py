"""The two streams: making them, and appending to one subject in order."""

import asyncio
import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

from nats.aio.client import Client
from nats.js.api import DiscardPolicy, Header, StorageType, StreamConfig
from nats.js.errors import APIError, NotFoundError

from dealer_assist.floor._servers import FAILURES, PATIENCE_S, FloorError, explain
from dealer_assist.floor._wire import SUBJECTS

_CHECK_LASTS_S = 0.5
_DUPLICATE_WINDOW_S = 10  # long enough for a retry; the servers keep each id in memory that long
_WRONG_LAST_SEQUENCE = 10071


class Stream:
    def __init__(self, client: Client, name: str, replicas: int) -> None:
        self.client, self.name, self._replicas = client, name, replicas
        self.api = client.jetstream(timeout=PATIENCE_S)
        self._lock = asyncio.Lock()
        self._checked_at = -math.inf
        self._trouble = ""

    async def ensure(self) -> None:
        """Makes the stream if it isn't there. One answer serves all who ask together."""
        async with self._lock:
            if time.monotonic() - self._checked_at > _CHECK_LASTS_S:
                try:
                    await self._make()
                    self._trouble = ""
                except FAILURES as error:
                    self._trouble = f"the stream {self.name} isn't ready: {explain(error)}"
                self._checked_at = time.monotonic()
        if self._trouble:
            raise FloorError(self._trouble)

    async def _make(self) -> None:
        try:
            config = (await self.api.stream_info(self.name)).config
        except NotFoundError:
            try:
                await self.api.add_stream(self._config())
            except TimeoutError:  # which is how a missing permission looks
                raise FloorError("it doesn't exist yet: a pit machine will make it") from None
            return
        if not config.allow_direct:
            raise FloorError("tables can't ask what it holds: turn on its allow_direct")
        if (config.num_replicas or 1) < self._replicas:
            await self.api.update_stream(config.evolve(num_replicas=self._replicas))

    def _config(self) -> StreamConfig:
        return StreamConfig(
            name=self.name,
            subjects=[SUBJECTS[self.name]],
            storage=StorageType.FILE,
            num_replicas=self._replicas,
            discard=DiscardPolicy.NEW,  # when it is full, tables wait: nothing old is dropped
            allow_direct=True,
            duplicate_window=_DUPLICATE_WINDOW_S,
        )


class Sender(ABC):
    """Keeps one subject of a stream up to date with the journal.

    It remembers nothing between runs. It asks the stream for the subject's last message, and each
    one that it adds is conditional on the one before, so a loss or a rival is noticed at once.
    """

    def __init__(self, subject: str, look_every_s: float) -> None:
        self._subject, self._look_every_s = subject, look_every_s
        self.bell = asyncio.Event()  # there may be more to send
        self._attempt = os.urandom(6).hex()

    @abstractmethod
    def resume(self, last: bytes | None) -> bool:
        """Takes the subject's last message. Returns whether this machine may add to it."""

    @abstractmethod
    def backlog(self) -> Iterator[bytes]:
        """What is still to be sent. The next is asked for once the stream has taken the last."""

    async def run(self, stream: Stream) -> None:
        while True:
            position, last = await self._last(stream)
            if self.resume(last):
                await self._send_until_idle(stream, position)
            else:
                await asyncio.sleep(self._look_every_s)

    async def _last(self, stream: Stream) -> tuple[int, bytes | None]:
        # Only a direct get names the subject in its own, where a permission can see it.
        try:
            message = await stream.api.get_last_msg(stream.name, self._subject, direct=True)
        except NotFoundError:
            return 0, None
        return message.seq or 0, message.data or b""

    async def _send_until_idle(self, stream: Stream, position: int) -> None:
        while True:
            self.bell.clear()
            for payload in self.backlog():
                position = await self._append(stream, position, payload)
            try:
                async with asyncio.timeout(self._look_every_s):
                    await self.bell.wait()
            except TimeoutError:
                return  # an idle table must notice a loss too

    async def _append(self, stream: Stream, position: int, payload: bytes) -> int:
        # The id outlives a timeout, since that message may still be on its way, but never an
        # answer: the stream would go on calling it a duplicate after losing it.
        headers = {
            Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(position),
            Header.MSG_ID.value: f"{self._attempt}-{position}",
        }
        try:
            answer = await stream.api.publish(self._subject, payload, headers=headers)
        except APIError as error:
            if error.err_code != _WRONG_LAST_SEQUENCE:
                raise
            answer = None
        self._attempt = os.urandom(6).hex()
        if answer is None or answer.duplicate:
            raise FloorError(f"the stream {stream.name} isn't as this machine left it")
        return answer.seq
