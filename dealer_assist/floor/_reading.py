"""Reading the stream of journals, from the latest place that can still be trusted."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import NamedTuple, Self

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy, Header

from dealer_assist.floor._servers import FAILURES, PATIENCE_S, FloorError
from dealer_assist.floor._wire import JOURNALS

_BATCH_BYTES = 64_000
_ABANDONED_AFTER_S = 10


class Place(NamedTuple):
    """A stream that loses messages gives their positions to others. The time tells them apart."""

    position: int
    stored_at: datetime

    @classmethod
    def of(cls, message: Msg) -> Self:
        return cls(message.metadata.sequence.stream, message.metadata.timestamp)


class Batch(NamedTuple):
    messages: list[Msg]
    is_last: bool  # the stream held no more


async def read(
    client: Client, subjects: str, places: Sequence[Place], beat_s: float
) -> AsyncGenerator[Batch, None]:
    """From the last of `places` that the stream still has, or else from its start.

    A batch comes every beat at least, empty if need be. Any doubt ends this with an error.
    """
    state = (await client.jetstream(timeout=PATIENCE_S).stream_info(JOURNALS)).state
    possible = [it for it in places if state.first_seq <= it.position <= state.last_seq]
    for place in (*reversed(possible), None):
        async with _consumer(client, subjects, place.position if place else 1, beat_s) as consumer:
            batch = await consumer.next_batch()
            if place and [Place.of(first) for first in batch.messages[:1]] != [place]:
                continue
            while True:
                yield batch
                batch = await consumer.next_batch()


class _Consumer:
    """JetStream's ordered consumer, less the part that carries on by position after a failure."""

    def __init__(self, client: Client, beat_s: float) -> None:
        self._client, self._beat_s = client, beat_s
        self._waiting: asyncio.Queue[Msg] = asyncio.Queue()  # flow control bounds it
        self._delivered = 0

    async def receive(self, message: Msg) -> None:
        self._waiting.put_nowait(message)

    async def next_batch(self) -> Batch:
        await asyncio.sleep(0)  # a long backlog mustn't starve the link's other work
        messages: list[Msg] = []
        size, is_last = 0, False
        while not (messages or is_last) or (size < _BATCH_BYTES and not self._waiting.empty()):
            async with asyncio.timeout(self._beat_s + PATIENCE_S):
                message = await self._waiting.get()
            if message.reply.startswith("$JS.ACK."):
                self._check(message.metadata.sequence.consumer - 1)
                self._delivered += 1
                messages.append(message)
                size, is_last = size + len(message.data), message.metadata.num_pending == 0
            elif go_on := message.reply or (message.headers or {}).get(Header.CONSUMER_STALLED):
                await self._client.publish(go_on)
            else:  # a heartbeat
                self._check(int((message.headers or {}).get(Header.LAST_CONSUMER, -1)))
                is_last = True
        return Batch(messages, is_last)

    def _check(self, sent: int) -> None:
        if sent != self._delivered:
            raise FloorError("messages from the stream went astray")


@asynccontextmanager
async def _consumer(
    client: Client, subjects: str, position: int, beat_s: float
) -> AsyncIterator[_Consumer]:
    consumer, inbox = _Consumer(client, beat_s), client.new_inbox()
    subscription = await client.subscribe(inbox, cb=consumer.receive)
    config = ConsumerConfig(
        deliver_subject=inbox,
        filter_subject=subjects,
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=position,
        ack_policy=AckPolicy.NONE,
        flow_control=True,
        idle_heartbeat=beat_s,
        inactive_threshold=_ABANDONED_AFTER_S,
        num_replicas=1,
        mem_storage=True,
    )
    try:
        await client.jetstream(timeout=PATIENCE_S).add_consumer(JOURNALS, config)
        yield consumer
    finally:
        with suppress(*FAILURES):
            await subscription.unsubscribe()
