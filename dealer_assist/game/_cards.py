"""A card is its two-letter code: `AS`, `K?` when only the rank is known, `??` when unread."""

Card = str

RANKS = "23456789TJQKA"  # low to high
SUITS = "SHDC"
UNREAD: Card = "??"

DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

# Suits don't count, so a rank alone settles a bet. An unread card has no strength.
STRENGTH: dict[Card, int] = {
    rank + suit: strength for strength, rank in enumerate(RANKS) for suit in SUITS + "?"
}
