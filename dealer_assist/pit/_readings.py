"""What the pit needs of a reader, and what each reading means for a table."""

from collections.abc import Callable, Sequence
from typing import Protocol

from dealer_assist.game import UNREAD, Command, DealerAssistError, IllegalError, Table, commands
from dealer_assist.journal import Detail, Handover, Kind, Origin, Standing
from dealer_assist.pit._entries import Entries
from dealer_assist.shoelog import parse_command


class Reading(Protocol):
    """`firmware_bridge.Reading` explains the fields."""

    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def cause(self) -> str: ...
    @property
    def ref(self) -> int | None: ...
    @property
    def picture(self) -> bytes | None: ...


class Reader(Protocol):
    def run(self, deliver: Callable[[Sequence[Reading]], bool]) -> None: ...
    def stop(self) -> None: ...


_DEALERS_OWN = ("no-read", "refused")  # warnings that the pit needn't hear of


def take(
    entries: Entries,
    origin: Origin,
    reading: Reading,
    withheld: dict[int, int],
    handover: Handover | None,
) -> None:
    """Enters a reading. `withheld` has the serial of each card whose value is still to come."""
    standing = entries.standing
    match reading.kind:
        case "card" | "resent" if reading.kind == "card" or reading.text != standing.last_read:
            entries.command(origin, commands.Draw((reading.text,)), Detail(handover=handover))
            if reading.ref is not None:
                withheld[reading.ref] = entries.standing.game.serial
        case "repeat" | "resent":
            _repeat(entries, origin, reading.text)
        case "value" if reading.ref in withheld:
            _value(entries, origin, reading.text, withheld[reading.ref])
        case "command":
            _barcode(entries, origin, reading.text)
        case "warning":
            notify(entries, origin, "warning", reading.cause, reading.text)
        case "trouble":
            notify(entries, origin, "trouble", reading.cause, reading.text)
        case "online" | "offline":
            _link(entries, origin, reading.kind, reading.text)


def follow_replacement(withheld: dict[int, int], before: Table, command: commands.Replace) -> None:
    """A card that the dealer keys gets a new serial, and its value must still find it."""
    for ref, serial in withheld.items():
        if serial == before.round.serials[command.position - 1]:
            withheld[ref] = before.serial + 1


def notify(entries: Entries, origin: Origin, kind: Kind, cause: str, text: str) -> None:
    """Once between two cards while it is on the screen, so noise can't flood the journal."""
    same = (kind, cause, entries.standing.last_drawn)
    if not any((it.kind, it.cause, it.serial) == same for it in entries.standing.notices):
        alerts = () if cause in _DEALERS_OWN or origin.source != "reader" else ("reader",)
        entries.note(origin, kind, text, Detail(cause=cause, alerts=alerts))


def twin_of_repeat(standing: Standing, reason: str) -> Command:
    """What puts the latest suppressed repeat back, just after the card that it was taken for."""
    repeats = [it for it in standing.notices if it.kind == "repeat"]
    if not repeats:
        raise IllegalError("no repeat has been suppressed in this round")
    twin, serials = repeats[-1], standing.game.round.serials
    if twin.serial in serials:
        position = serials.index(twin.serial) + 2
    elif all(serial > twin.serial for serial in serials):  # that card was an opening burn
        position = 1
    else:
        raise IllegalError("the cards have been corrected since that repeat: insert the twin")
    if position > len(serials):
        return commands.Draw((twin.card,))
    return commands.Insert(position, twin.card, reason=reason)


def in_mid_round(game: Table) -> bool:
    return game.phase not in ("betting", "settled")


def has_bets_down(game: Table) -> bool:
    """Stakes carry over, so after a settled round too a card drawn now would be some seat's."""
    return game.is_open and bool(game.round.wagers)


def _repeat(entries: Entries, origin: Origin, card: str) -> None:
    standing = entries.standing
    same = ("repeat", standing.last_drawn)
    repeats = sum((it.kind, it.serial) == same for it in standing.notices)
    if repeats < standing.game.rules.decks:  # any more can't be twins, and would flood the journal
        text = "A card was read twice and counted once."
        entries.note(origin, "repeat", text, Detail(cause="repeat", card=card))


def _value(entries: Entries, origin: Origin, card: str, serial: int) -> None:
    round = entries.standing.game.round
    if serial not in round.serials or card == UNREAD:  # it was burned, or its round has closed
        return
    index = round.serials.index(serial)
    if round.cards[index] == UNREAD:
        entries.command(origin, commands.Replace(index + 1, card))
    elif round.cards[index][0] != card[0]:
        text = "The shoe read a card as another rank than was keyed."
        notify(entries, origin, "trouble", "keyed-otherwise", text)


def _barcode(entries: Entries, origin: Origin, text: str) -> None:
    try:
        entries.command(origin, _scanned(entries.standing.game, text))
    except DealerAssistError as error:
        notify(entries, origin, "warning", "refused", f"The scanned '{text}' was refused: {error}.")


def _scanned(game: Table, text: str) -> Command:
    if text in ("war", "surrender"):
        if not game.round.layout.undecided:
            raise IllegalError("no seat has a tie to decide")
        text = f"{text} {game.round.layout.undecided[0]}"
    command = parse_command(text)
    if not isinstance(command, commands.Next | commands.Cut | commands.War | commands.Surrender):
        raise IllegalError("a barcode can carry only next, cut, war and surrender")
    return command


def _link(entries: Entries, origin: Origin, state: str, text: str) -> None:
    standing = entries.standing
    if (state, text) == (standing.reader, standing.reader_text):
        return
    alerts = ("reader",) if state == "offline" else ()
    entries.note(origin, "reader", text, Detail(cause=state, alerts=alerts))
    if state == standing.reader or standing.troubles:
        return
    # A reader that comes up as the table starts was never lost: the restart has had its own check.
    was_lost = state == "offline" or (standing.reader == "offline" and standing.reader_text)
    if in_mid_round(standing.game):
        text = "The reader was offline during this round, so a card may be missing."
    elif was_lost and has_bets_down(standing.game):
        text = "The reader was offline with bets down, so a card may be missing."
    else:
        return
    entries.note(origin, "trouble", text, Detail(cause="offline"))
