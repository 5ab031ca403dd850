"""Cards as people write them: `TS`, `10s`, `10♠`, `♠10`, `S10`, `ten of spades`."""

from collections.abc import Iterator

from dealer_assist.game import RANKS, UNREAD, Card, MalformedError
from dealer_assist.shoelog._text import narrowed, quoted

_NAMES = "two three four five six seven eight nine ten jack queen king ace"
_RANKS = {
    **{rank.lower(): rank for rank in RANKS},
    **dict(zip(_NAMES.split(), RANKS, strict=True)),
    "10": "T",
    "deuce": "2",
}
_SUITS = {
    spelling: name[0].upper()
    for name, signs in {"spade": "♠♤", "heart": "♥♡", "diamond": "♦♢", "club": "♣♧"}.items()
    for spelling in (name[0], name, name + "s", *signs)
} | {"?": "?"}
_CARDS = {
    spelling: rank + suit
    for rank_word, rank in _RANKS.items()
    for suit_word, suit in _SUITS.items()
    for spelling in (rank_word + suit_word, suit_word + rank_word)
    # Not `?K`, which is what is left of `♠K` saved in an encoding with no suit signs, nor
    # `sixs` or `ahearts`: a word goes with a sign or with another word.
    if spelling[0] != "?" and not (spelling.isalpha() and 2 < len(spelling) <= 5)
} | {"??": UNREAD}

# U+FE0E and U+FE0F follow a suit sign that was picked as an emoji.
_AS_SPACES = dict.fromkeys(map(ord, ",;|_-\"'[]\ufe0e\ufe0f"), " ")
_HOW = "write rank then suit, as in AS, 10h or ace of spades, or ?? if it wasn't read"


def parse_card(text: str) -> Card:
    match parse_cards(text):
        case (card,):
            return card
    raise MalformedError(f"{quoted(text)} is not one card: {_HOW}")


def parse_cards(text: str) -> tuple[Card, ...]:
    if not (text.isascii() and text.replace(" ", "").isalnum()):
        text = narrowed(text).translate(_AS_SPACES)
    words = iter(text.lower().split())
    return tuple([_CARDS.get(word) or _spelt_out(word, words) for word in words])


def card_from_columns(rank: str, suit: str) -> Card:
    """With no suit the rank still settles; with no rank the card is unread."""
    rank, suit = narrowed(rank), narrowed(suit)
    known_suit = _SUITS.get(suit.lower().rstrip("\ufe0e\ufe0f") or "?")
    if suit != UNREAD and not known_suit:
        raise MalformedError(f"{quoted(suit)} is not a suit: write S, H, D or C, a sign or a name")
    if not rank.strip("?"):
        return UNREAD
    if rank.lower() not in _RANKS:
        raise MalformedError(f"{quoted(rank)} is not a rank: write 2 to 10, J, Q, K or A")
    return _RANKS[rank.lower()] + (known_suit or "?")


def _spelt_out(first: str, words: Iterator[str]) -> Card:
    """A card of two or three words, of which `first` has been taken."""
    second = next(words, "")
    if second == "of":
        second = next(words, "")
    if first in _RANKS and second in _SUITS:
        return _RANKS[first] + _SUITS[second]
    if first in _SUITS and first != "?" and second in _RANKS:
        return _RANKS[second] + _SUITS[first]
    if rank := _RANKS.get(first):
        raise MalformedError(
            f"{quoted(first.upper())} has no suit: write it as in {rank}S, or {rank}? for any suit"
        )
    raise MalformedError(f"{quoted(first.upper())} is not a card: {_HOW}")
