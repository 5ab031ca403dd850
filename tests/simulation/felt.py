"""The cards and chips on a real table. Written from the rules alone: it imports no product code."""

from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Decimal

ORDER = "23456789TJQKA"
PACK = [rank + suit for rank in ORDER for suit in "SHDC"]


@dataclass
class House:
    decks: int = 6
    seats: int = 7
    shuffler: str = "hand"
    burn_new_shoe: int = 0
    burn_relief: int = 0
    burn_war: int = 3
    burn_between: int = 0
    burn_dealer: int = 0
    burns_read: bool = True
    war_tie_pays: int = 2
    tie_pays: int = 10
    tie_on_war: bool = False
    smallest_chip: Decimal = Decimal("0.01")

    @classmethod
    def any(cls, random):
        return cls(
            decks=random.choice([2, 6, 6, 8]),
            seats=random.choice([3, 7, 7, 9]),
            shuffler=random.choice(["hand", "hand", "continuous"]),
            burn_new_shoe=random.choice([0, 1, 5]),
            burn_relief=random.choice([0, 1]),
            burn_war=random.choice([0, 3, 3]),
            burn_between=random.choice([0, 0, 3]),
            burn_dealer=random.choice([0, 1, 3]),
            burns_read=random.random() < 0.8,
            war_tie_pays=random.randrange(5),
            tie_pays=random.choice([10, 11]),
            tie_on_war=random.random() < 0.4,
            smallest_chip=Decimal(random.choice(["0.01", "0.50", "1", "5"])),
        )

    def as_command(self):
        return "rules standard " + " ".join(f"{k}={v}".lower() for k, v in vars(self).items())


@dataclass
class Player:
    stake: Decimal
    tie: Decimal = Decimal(0)
    war_tie: Decimal = Decimal(0)
    choice: str | None = None
    cards: list = field(default_factory=list)


def ties(player, dealer):
    return player.cards[0][0] == dealer[0][0]


def winnings(house, player, dealer):
    """What the player walks away with, less what they put down."""
    lead = [
        ORDER.index(mine[0]) - ORDER.index(theirs[0])
        for mine, theirs in zip(player.cards, dealer, strict=False)
    ]
    down, back = player.stake + player.tie, Decimal(0)
    if lead[0] > 0:
        back += 2 * player.stake
    if lead[0] == 0:
        back += (house.tie_pays + 1) * player.tie
    if lead[0] == 0 and player.choice == "surrender":
        chips = (player.stake / 2 / house.smallest_chip).to_integral_value(ROUND_CEILING)
        back += min(player.stake, chips * house.smallest_chip)
    if lead[0] == 0 and player.choice == "war":
        down += player.stake + player.war_tie
        if lead[1] > 0:
            back += 3 * player.stake
        if lead[1] == 0:
            back += (2 + house.war_tie_pays) * player.stake
            back += (house.tie_pays + 1) * player.war_tie
    return back - down
