"""The streams, the subjects, and what travels on them."""

import re
import socket
from datetime import datetime
from typing import Annotated, NamedTuple, Self

from msgspec import Meta, Struct
from msgspec.json import Decoder

from dealer_assist.journal import LiveRound, Record, is_table
from dealer_assist.pit import TABLE_ID

JOURNALS = "DEALER_ASSIST_JOURNALS"
ROUNDS = "DEALER_ASSIST_ROUNDS"
PITS_POST = "_pit"

_TABLE = TABLE_ID.pattern
_SUBJECT = re.compile(rf"dealer-assist\.\w+\.(_pit|{_TABLE})\.\w+\.(_pit-[0-9a-f]+|{_TABLE})")

# As people read it: the host's name, then the id of its data folder.
Machine = Annotated[str, Meta(pattern=r"^[\w.-]{1,64} \([0-9a-f]{1,32}\)\Z")]
Seq = Annotated[int, Meta(ge=0, lt=2**62)]


class Address(NamedTuple):
    """A chain, and the post that sends it. The servers grant permissions post by post.

    A table is its own post. A machine's own chain goes by its first table, or by `PITS_POST`.
    """

    post: str
    chain: str

    @classmethod
    def of(cls, subject: str) -> Self | None:
        """`None` if a post speaks for another table, which the permissions can't prevent."""
        found = _SUBJECT.fullmatch(subject)
        if found is None or (is_table(found[2]) and found[1] != found[2]):
            return None
        return cls(found[1], found[2])

    @property
    def journal(self) -> str:
        return f"dealer-assist.from.{self.post}.journal.{self.chain}"

    @property
    def heartbeat(self) -> str:
        return f"dealer-assist.from.{self.post}.heartbeat.{self.chain}"

    @property
    def rounds(self) -> str:
        return f"dealer-assist.rounds.{self.post}"

    @property
    def resend(self) -> str:
        return f"dealer-assist.to.{self.post}.resend.{self.chain}"

    @property
    def title(self) -> str:
        return f"table {self.chain}" if is_table(self.chain) else f"the chain {self.chain}"


EVERYONE = Address("*", "*")
SUBJECTS = {JOURNALS: EVERYONE.journal, ROUNDS: EVERYONE.rounds}


class Shipment(Struct):
    """Consecutive records of one chain."""

    machine: Machine
    records: Annotated[list[Record], Meta(min_length=1)]


class Heartbeat(Struct):
    """How far a chain has come on its own machine. Heartbeats aren't stored."""

    machine: Machine
    seq: Seq
    hash: str
    stored: Seq  # the latest record that the stream has acknowledged
    fault: str | None = None
    rival: Machine | None = None  # whose records the stream holds in place of this machine's


class SettledRound(Struct):
    """For a casino's other systems. `seq`, `hash` and `time` are those of the settling record."""

    table: str
    seq: Seq
    hash: str
    time: datetime
    currency: str
    round: LiveRound


read_shipment = Decoder(Shipment).decode
read_heartbeat = Decoder(Heartbeat).decode
read_round = Decoder(SettledRound).decode


def inbox(post: str) -> str:
    """Replies hold records, so each post has an inbox that no other may subscribe to."""
    return f"dealer-assist.to.{post}.inbox"


def name_machine(id: str) -> str:
    host = re.sub(r"[^\w.-]", "-", socket.gethostname())[:64]
    return f"{host or 'unnamed'} ({id})"
