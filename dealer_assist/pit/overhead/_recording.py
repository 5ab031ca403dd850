"""Finds the rounds in an overhead camera's recording, by dealing it to a table that keeps nothing.

A recording differs from a live table in two ways. A seat plays if it gets a card before the dealer,
whatever its chips. And nobody can be asked, so a doubt is reported, and the felt has the last word.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import asdict, replace

from dealer_assist.game import Command, Round, Rules, Stake, commands, result_of
from dealer_assist.journal import Origin, TableState, kinds
from dealer_assist.pit._batch import Batch
from dealer_assist.pit.overhead._hands import Cards, all_cards
from dealer_assist.pit.overhead._overhead import Overhead
from dealer_assist.pit.overhead._repair import repair_to_give
from dealer_assist.shoelog import Event, Note, OnMove, TimedRound
from firmware_bridge import Box, Felt, Hand

_BY_REPLAY = Origin(0, "replay", "system")
_NOTHING_TO_REPAIR = ("no-bet", "leftovers", "found-lying", "tie-unseen", "tie-or-print")
_LONGEST_WAIT_S = 3  # A live table waits no longer than this for a felt that doesn't change.


def rounds_on_felt(
    felts: Iterable[tuple[float, Felt]],
    name: str,
    rules: Rules,
    stake: Stake,
    on_move: OnMove | None = None,
) -> Iterator[Event]:
    """Takes each frame's time in seconds, with its felt."""
    table = _RecordedTable(name, rules, stake, on_move)
    for at, felt in felts:
        table.see(at, felt._replace(bets={}))
        yield from table.take_events()
    table.finish()
    yield from table.take_events()


class _RecordedTable:
    def __init__(self, name: str, rules: Rules, stake: Stake, on_move: OnMove | None) -> None:
        self._name, self._stake, self._on_move = name, stake, on_move
        self._state = TableState("replay")
        self._at = self._skipped_s = 0.0  # The table's clock is the video's, plus skipped waits.
        self._lying = 0  # cards on the felt
        self._began_at: float | None = None  # when the round's first card was laid
        self._events: list[Event] = []
        self._overhead = Overhead(self._recording, self._now_ms, lambda _: None)
        # A shuffle can't be seen, so each card's copies are counted afresh in each round.
        self._play(commands.SetRules(replace(rules, shuffler="continuous", auto_next=False)))
        self._note(kinds.OverheadStatus(state="blind"))

    def see(self, at: float, felt: Felt) -> None:
        if self._overhead.watch is None:  # Cards that lie in the first frame count as dealt.
            self._overhead.see(felt._replace(boxes=dict.fromkeys(felt.boxes, Box())))
        lying = len(all_cards(felt))
        if lying < self._lying and self._state.game.phase == "betting":
            self._skip_waits()
        self._at, self._lying = at, lying
        dealt = self._dealt()
        self._overhead.see(felt)
        if self._state.game.phase == "betting" and felt.boxes["dealer"].is_hidden:
            self._report_cards_taken_back(dealt)
        self._pass_over_questions()
        watch = self._overhead.watch
        if watch and watch.hands.is_cleared:
            self._end_round()
        if lying and self._began_at is None:
            self._began_at = at
        elif not lying and self._state.game.phase == "betting":
            self._drop_cards_of_no_round()

    def finish(self) -> None:
        self._skip_waits()
        self._surrender_the_rest()
        self._match_the_felt()
        if self._state.game.phase != "betting":
            self._report(self._state.game.round)
        self._drop_cards_of_no_round()

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _dealt(self) -> dict[Hand, Cards]:
        watch = self._overhead.watch
        return dict(watch.hands.dealt) if watch and not watch.hands.is_complete else {}

    def _report_cards_taken_back(self, before: dict[Hand, Cards]) -> None:
        """The dealer's hand hides their box, so such a card may instead have been a loser's."""
        now = self._dealt()
        for seat, cards in before.items():
            if cards and seat != "dealer" and now.get(seat) == ():
                self._say(f"seat {seat}'s card left before the dealer's was seen, and doesn't play")

    def _surrender_the_rest(self) -> None:
        """A tied seat that a whole war has passed by has surrendered, whenever its card left."""
        round, watch = self._state.game.round, self._overhead.watch
        if watch and watch.hands.is_war(round) and len(watch.hands.of("dealer")) > 1:
            for seat in round.layout.undecided:
                if len(watch.hands.of(seat)) == 1:
                    self._play(commands.Surrender(seat))
            self._skip_waits()

    def _end_round(self) -> None:
        number = self._state.game.round.number
        self._skip_waits()
        self._surrender_the_rest()
        if self._state.game.round.number == number and self._state.overhead.doubt:
            self._match_the_felt()
            self._overrule()
            self._skip_waits()
        if self._state.game.round.number == number and self._state.game.phase != "betting":
            self._abandon()

    def _skip_waits(self) -> None:
        """A live table waits for the dealer's sake. A recorded dealer may not have waited."""
        is_waiting = True
        while is_waiting:
            seq = self._state.seq
            for _ in range(_LONGEST_WAIT_S):
                self._overhead.tick()
                self._skipped_s += 1
            self._overhead.tick()
            self._pass_over_questions()
            is_waiting = self._state.seq != seq  # One step may lead to another wait.

    def _pass_over_questions(self) -> None:
        while (watch := self._overhead.watch) and any(
            doubt.kind in _NOTHING_TO_REPAIR for doubt in watch.doubts
        ):
            self._overrule()
            self._overhead.tick()

    def _now_ms(self) -> int:
        return round((self._at + self._skipped_s) * 1000)

    def _drop_cards_of_no_round(self) -> None:
        if self._began_at is not None:
            self._say(f"the cards laid from {_as_time(self._began_at)} made no whole deal")
            self._began_at = None

    def _match_the_felt(self) -> None:
        game, doubt = self._state.game, self._state.overhead.doubt
        if doubt and game.phase != "betting":
            playing = {*game.round.wagers, "dealer"}
            hands = {hand: cards for hand, cards in doubt.hands if hand in playing}
            for command in repair_to_give(game, hands):
                self._play(command)

    def _overrule(self) -> None:
        if self._overhead.overrule():
            self._note(kinds.FeltChecked())

    def _abandon(self) -> None:
        """Nobody voided this round, so it is reported as it stood. `void` only clears it away."""
        round = self._state.game.round
        self._report(round)
        self._say(f"the felt was cleared before round {round.number} could be settled")
        self._play(commands.Void())

    def _play(self, command: Command) -> None:
        with self._recording() as batch:
            batch.command(_BY_REPLAY, command)

    def _note(self, note: kinds.Note) -> None:
        with self._recording() as batch:
            batch.note(_BY_REPLAY, note)

    @contextmanager
    def _recording(self) -> Iterator[Batch]:
        yield (batch := Batch(self._state))
        self._state = batch.state
        for change in batch.changes:
            if self._on_move and change.command:
                self._on_move(self._with_stake(change.command), None)
            if change.detail.alerts and change.command is None:
                self._say(change.message.text)
            for round in change.step.closed if change.step else ():
                if not round.void:
                    self._report(round)

    def _with_stake(self, command: Command) -> Command:
        return replace(command, stake=self._stake) if isinstance(command, commands.Bet) else command

    def _report(self, round: Round) -> None:
        wagers = {seat: replace(each, stake=self._stake) for seat, each in round.wagers.items()}
        result = result_of(replace(round, wagers=wagers))
        began_at = self._at if self._began_at is None else self._began_at
        self._events.append(TimedRound(**asdict(result), time=_as_time(began_at)))
        self._began_at = None

    def _say(self, text: str) -> None:
        self._events.append(Note(f"{self._name}: at {_as_time(self._at)}: {text}"))


def _as_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
