"""What goes into a replay, and what comes out of it."""

from typing import Literal, NamedTuple

from dealer_assist.game import Card, Money, RoundResult, commands, write_amount


class Note(NamedTuple):
    """Something that the user should know, and that doesn't stop the replay."""

    text: str


class ListedCard(NamedTuple):
    card: Card
    where: str  # FILE, or FILE:LINE
    shoe: str | None = None  # a new shoe starts when this changes


class ListedDecision(NamedTuple):
    """A decision that a reader scanned among the cards."""

    choice: str  # war or surrender
    seat: int | None  # `None`: the first that has yet to decide
    where: str


class Seating(NamedTuple):
    """What a card list doesn't say."""

    seats: int | None = None
    stake: Money | None = None
    on_tie: Literal["war", "surrender"] = "war"


class Check(NamedTuple):
    """An `expect` line, and what the replay made of it."""

    where: str
    expect: commands.Expect
    round: int | None  # `None`: no round has been settled
    played: bool = False  # whether the seat was in that round
    actual: Money | None = None

    @property
    def passed(self) -> bool:
        return self.played and self.actual == self.expect.net

    def __str__(self) -> str:
        if self.round is None:
            found = "but no round has been settled"
        elif self.played:
            found = f"actual {write_amount(self.actual)} in round {self.round}"
        else:
            found = f"but it didn't play round {self.round}"
        expected = write_amount(self.expect.net)
        return f"{self.where}: seat {self.expect.seat}: expected {expected}, {found}"


Listed = ListedCard | ListedDecision | Note
Event = RoundResult | Check | commands.Adjust | Note
