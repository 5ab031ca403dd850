"""The kinds of record. Each is a struct, which is stored as JSON in the record's `detail`.

A record also has a `text`, and each kind says what that holds. docs/audit.md gives the stored form,
which is a promise: as in `_stored.py`, a field is never renamed, and a new one needs a default.
"""

from typing import ClassVar, Literal

import msgspec
from msgspec import Struct, field

from dealer_assist.journal._messages import PackedMessage
from dealer_assist.journal._stored import CarriedOut, Handover, StoredRound
from dealer_assist.journal._stored import Difference as Difference

ReaderState = Literal["online", "offline", "none"]
CameraState = Literal["watching", "blind", "none"]
Verdict = Literal["differs", "resolved", "agrees", "unseen"]
SeenHands = tuple[tuple[int | Literal["dealer"], tuple[str, ...]], ...]  # each box's face-up cards
RatingAct = Literal["start", "seat", "pause", "end", "details", "cancel"]
Occasion = Literal["opener", "count", "rollover", "closer"]
Direction = Literal["fill", "credit"]
Chips = tuple[tuple[int, int], ...]  # how many, and the value of one


class Detail(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a record of any kind may say."""

    kind: ClassVar[str]

    alerts: tuple[str, ...] = ()  # the kinds of alert that it raised
    # If the product wrote the text, or the command's reason, these are its code and values.
    message: PackedMessage | None = None


class Note(Detail, frozen=True, kw_only=True):
    """Every known kind but `Command` is a note, which the engine has no part in."""

    shown: tuple[()] = ()  # A note that claims to settle a round can't be read.


# What happens at a table


class Command(Detail, frozen=True, kw_only=True):
    """The text is a line of the command language. No other kind's text can hold a secret card."""

    kind = "command"

    approver: str = ""
    handover: Handover | None = None
    shown: tuple[StoredRound, ...] = ()  # the settlements that it put on the screens
    # This is "repeat" if the command put back a card that had been taken for a repeat.
    puts_back: Literal["", "repeat"] = field(default="", name="cause")
    currency: str = ""  # A table's first record gives the currency that it starts with.


class ReaderStatus(Note, frozen=True, kw_only=True):
    """The table's reader came online, went offline or was taken away. The text says why."""

    kind = "reader"

    state: ReaderState = field(name="cause")


class Mishap(Note, frozen=True, kw_only=True):
    """Something went wrong that cost no card. The text says what to do about it."""

    kind = "warning"

    cause: str = ""  # a stable word, by which like ones are grouped


class Trouble(Note, frozen=True, kw_only=True):
    """Something went wrong that may have cost a card, so the dealer must check the felt."""

    kind = "trouble"

    cause: str = ""


class Repeat(Note, frozen=True, kw_only=True):
    """The reader took a card for the last one read again, and didn't count it."""

    kind = "repeat"

    card: str = ""  # This may be secret.


class FeltChecked(Note, frozen=True, kw_only=True):
    """The dealer found that the felt matches the screen."""

    kind = "checked"


class OverheadStatus(Note, frozen=True, kw_only=True):
    """The table's overhead camera began to see, went blind or was taken away. The text says why."""

    kind = "overhead"

    state: CameraState


class FeltCompared(Note, frozen=True, kw_only=True):
    """The overhead camera compared the felt with the screen. The `verdict` is one of these.

    differs   They differ as the text says, and the felt holds `hands`. The seats in `ties` have
              chips on their tie spots, though the screen doesn't have them playing. If the camera
              only can't tell whether a seat has a tie wager, `asks_tie` is that seat.
    resolved  They no longer differ.
    agrees    Every card that the result rests on lies where the screen has it.
    unseen    Some of those cards can't be seen or read, and the result waits for them no longer.
    """

    kind = "felt-compared"

    verdict: Verdict
    hands: SeenHands = ()
    ties: tuple[int, ...] = ()
    asks_tie: int | None = None


class Answer(Note, frozen=True, kw_only=True):
    """The dealer said which of a round's instructions they have carried out."""

    kind = "carried-out"

    carried_out: CarriedOut


class Retired(Note, frozen=True, kw_only=True):
    """The table was taken out of use."""

    kind = "retired"

    machine: str  # the id of the machine that ran it, which has to send this record to the floor


class Reinstated(Note, frozen=True, kw_only=True):
    """A retired table was put back into use."""

    kind = "reinstated"


class KeptMinimums(Note, frozen=True, kw_only=True):
    """From now on these seats, and no others, may stake less than the table's minimum."""

    kind = "kept-minimums"

    seats: tuple[tuple[int, int], ...] = ()  # each with its own minimum, in hundredths
    old: int = 0  # the table's minimum before it rose, which a supervisor may give to a seat


class CurrencyChanged(Note, frozen=True, kw_only=True):
    """The rounds that are dealt from now on, and the tray, are in another currency."""

    kind = "currency"

    currency: str


# What any chain may say about the dates of its own records. `_dates.py` has the theory.


class DatesNote(Note, frozen=True, kw_only=True):
    """The text says what happened to the clock, or is a supervisor's reason."""

    stretch: str  # This is the same in each chain that the same clock dated.
    first: int  # the seq of its first record
    last: int = 0  # If this is 0, the stretch is still going.


class DatesDoubted(DatesNote, frozen=True, kw_only=True):
    """These records may be dated wrongly. It replaces any earlier note about the stretch."""

    kind = "dates-doubted"


class DatesSettled(DatesNote, frozen=True, kw_only=True):
    """These records were really made `by_ms` later than they have been dated until now."""

    kind = "dates-settled"

    by_ms: int = 0


class ClockChecked(Note, frozen=True, kw_only=True):
    """The true time became known. This is always in a pit's logbook."""

    kind = "clock"

    machine_is_wrong: bool = False  # If so, its clock can't be believed at the next start.


# What is said about a table, usually in a pit's logbook


class AboutTable(Note, frozen=True, kw_only=True):
    table: str = field(default="", name="about")  # If this is empty, it is the chain's own table.


class Alert(AboutTable, frozen=True, kw_only=True):
    """Raises its alerts and does nothing else, as a call for the floor does."""

    kind = "alert"


class PitAdjustment(AboutTable, frozen=True, kw_only=True):
    """The text is an `adjust` command, for a table that another machine runs."""

    kind = "adjustment"

    approver: str = ""
    currency: str = ""  # as the table's chain has it


class Acknowledgement(AboutTable, frozen=True, kw_only=True):
    """A supervisor has seen a table's alerts of one kind. The text is their note."""

    kind = "acknowledgement"

    chain: str  # the chain that raised the alerts
    alert: str = field(name="cause")
    through: int = 0  # the seq of the latest one that they saw
    made_ms: int = 0  # If a pit machine passed it on, this is when it was made there.


class SettingsChanged(AboutTable, frozen=True, kw_only=True):
    """A supervisor added, changed or retired a table, or with no table, changed the house."""

    kind = "settings"

    act: Literal["added", "changed", "retired"] = "changed"
    differences: tuple[Difference, ...] = ()


class DisputeNote(AboutTable, frozen=True, kw_only=True):
    """One entry in a dispute's record. The text is what was claimed, noted or ruled."""

    kind = "dispute"

    dispute: str  # This is the same in all of its entries.
    round: int
    entry: Literal["claim", "note", "ruling"]
    seat: int = 0
    # A claim may have these two, which are personal.
    player: str = ""
    witnesses: str = ""
    ruling: Literal["", "upheld", "partly-upheld", "rejected"] = ""
    amount: int = 0  # what a ruling gave to the seat, by an adjustment that has its own record


class RatingNote(AboutTable, frozen=True, kw_only=True):
    """One step in a player's rating. `pit/players` has the theory."""

    kind = "rating"

    rating: str  # This is the same in all of its steps.
    step: RatingAct
    seat: int
    at_ms: int  # when it took effect, which may be before it was recorded
    # Only `start` and `details` have these. The first two are personal.
    name: str = ""
    card: str = ""
    average_bet: int | None = None  # an estimate, in hundredths


# The tray. `_tray.py` has the theory.


class TrayNote(AboutTable, frozen=True, kw_only=True):
    """The text is the command that was given, if any. Amounts are in hundredths."""

    number: int  # of the count, the slip or the buy-in that this is, or that it concerns
    period: int = 0  # the counted period that it belongs to, if any
    supervisor: str = ""
    dealer: str = ""


class Count(TrayNote, frozen=True, kw_only=True):
    """The tray was counted. This ends `period`, and unless it is a closer begins `number`."""

    kind = "count"

    occasion: Occasion
    chips: Chips
    next_round: int
    box_from: int = 0  # If a box left the table, it had served the periods from this to `period`.


class Recount(TrayNote, frozen=True, kw_only=True):
    """A count was wrong. `was` has its figures as they stood until now."""

    kind = "recount"

    occasion: Occasion
    chips: Chips
    was: Chips


class Slip(TrayNote, frozen=True, kw_only=True):
    """A fill came from the cage, or a credit went to it. The two share one series of numbers."""

    kind = "slip"

    direction: Direction
    chips: Chips


class SlipVoided(TrayNote, frozen=True, kw_only=True):
    kind = "slip-void"

    direction: Direction
    chips: Chips


class BuyIn(TrayNote, frozen=True, kw_only=True):
    kind = "buy-in"

    seat: int
    amount: int


class BuyInVoided(TrayNote, frozen=True, kw_only=True):
    kind = "buy-in-void"

    seat: int
    amount: int


class Drop(TrayNote, frozen=True, kw_only=True):
    """A box was counted. Both `number` and `period` are the last period that it served."""

    kind = "drop"

    cash: int
    amount: int  # This period's drop: the cash, less the buy-ins of the box's earlier periods.


class Printed(TrayNote, frozen=True, kw_only=True):
    """The slip of a count, a fill or a credit was printed. This is always in a pit's logbook."""

    kind = "printed"

    of: str  # the kind of that record


# What `salvage` writes. `_past_gaps.py` has the theory.


class Lost(Note, frozen=True, kw_only=True):
    """This stands in for a record that couldn't be saved. The next record needn't join it."""

    kind = "lost"

    or_more: bool = False  # It was the chain's end, and stands for any number of records.
    rules: str = ""  # the `rules` command that held after it, if the damaged file could say
    currency: str = ""  # the one that the lost records changed to, if they did


class Salvaged(Note, frozen=True, kw_only=True):
    """The chain has lost records. Its table starts again, with a new shoe and an empty felt."""

    kind = "salvaged"

    next_round: int
    shoe: int
    # These are the hashes that end each run of `lost` records, so a later head vouches for them.
    joins: tuple[str, ...]


class Unknown(Detail, frozen=True, kw_only=True):
    """A kind from a later version. It is kept and its alerts are raised, but it changes nothing.

    Its text is never shown, since nothing here can tell whether that holds a secret.
    """

    table: str = field(default="", name="about")  # as in `AboutTable`


class Overstep(Unknown, frozen=True, kw_only=True):
    """This is never stored. It stands for a record by which a table speaks for another."""


class Unplayed(Unknown, frozen=True, kw_only=True):
    """This is never stored. It stands for a command that can't be played, after a lost record."""


KNOWN: tuple[type[Detail], ...] = (
    Command,
    ReaderStatus,
    Mishap,
    Trouble,
    Repeat,
    FeltChecked,
    OverheadStatus,
    FeltCompared,
    Answer,
    Retired,
    Reinstated,
    Alert,
    PitAdjustment,
    Acknowledgement,
    SettingsChanged,
    KeptMinimums,
    CurrencyChanged,
    DatesDoubted,
    DatesSettled,
    ClockChecked,
    DisputeNote,
    RatingNote,
    Count,
    Recount,
    Slip,
    SlipVoided,
    BuyIn,
    BuyInVoided,
    Drop,
    Printed,
    Lost,
    Salvaged,
)

_DECODERS = {struct.kind: msgspec.json.Decoder(struct) for struct in KNOWN}
_UNKNOWN_DECODER = msgspec.json.Decoder(Unknown)


def read_detail(kind: str, stored: str) -> Detail:
    """Members that this version doesn't know are passed over. Raises `msgspec.DecodeError`."""
    return _DECODERS.get(kind, _UNKNOWN_DECODER).decode(stored)
