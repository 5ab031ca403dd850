"""The dealer's side of the console: it films the table, and answers whatever the screen asks."""

import json

import msgspec

from dealer_assist.game import IllegalError
from tests.benchmarks.composed.verdict import Verdict, ranks_shown
from tests.support import DEALER

_PATIENCE_S = 8  # A dealer who has waited so long for the amounts gives up on the round.
_NEXT_ROUND_PATIENCE_S = 2
_DOUBLE_READ_S = 0.06


class Console:
    def __init__(self, table, rig, *, has_shoe, keys_decisions, spoil_frame=None):
        self.has_shoe, self._keys_decisions = has_shoe, keys_decisions
        self.verdicts = []
        self.trace = lambda text: None
        self._table, self._rig, self._spoil_frame = table, rig, spoil_frame
        self._by_screens_number = {}
        self._has_given_up = False
        self._next_record = 1
        rig.on_screen = self._see

    @property
    def _verdict(self):
        return self.verdicts[-1]

    @property
    def _screen(self):
        return self._rig.state["screen"]

    # What the people at the table do

    def begin(self, number, round):
        self.finish()
        self.verdicts.append(Verdict(number, round))
        self._has_given_up = False

    def drawn(self, draw, at):
        for copy, card in enumerate(draw.read if self.has_shoe else ()):
            self._rig.read_later(card, at + copy * _DOUBLE_READ_S)

    def laid(self, draw, let_go):
        self.trace(f"TRUTH {draw.card} is let go in box {draw.hand} at {let_go:.2f}")
        self._verdict.laid(draw, let_go)

    def decided(self, seat):
        self._film()
        if self._keys_decisions and self._screen["prompt"]["seat"] == seat:
            self._rig.key(f"{'war' if seat in self._verdict.round.at_war else 'surrender'} {seat}")

    def glance(self):
        self._film()
        for _ in range(12):
            if not self.verdicts or self._has_given_up or not self._answer():
                return

    def wait_for_calls(self):
        if not self._has_given_up and not self._wait_until(self._shows_result, _PATIENCE_S):
            self._note_key(f"gave up waiting, at {self._screen['prompt']['do']!r}")
            self._has_given_up = True

    def finish(self):
        """The last round has to be off the screen before the dealer draws another card."""
        self.glance()
        if not self.verdicts:
            return
        began = self._table.now
        if not self._wait_until(self._is_betting, _NEXT_ROUND_PATIENCE_S):
            screen = self._screen
            self._note_key(f"closed the round, at {screen['prompt']['do']!r}")
            is_right = screen["prompt"]["do"] == "settle" and self._verdict.was_settled
            if self._rig.state["phase"] != "betting":
                self._rig.key("next" if is_right else "void because it didn't match the felt")
            while self._screen["felt"]["places"] and self._rig.state["held"]:
                self._rig.key("discard 1 because it was left over")
        self._verdict.held_up_s = self._table.now - began
        self._confirm()
        if not (self._verdict.was_settled or self._verdict.keys or self._verdict.wrong):
            self._note_key("the round was never settled")

    # Answering

    def _answer(self):
        """Gives one answer, if the console has a question that can be answered yet."""
        screen, table, laid = self._screen, self._rig.table, self._verdict.ranks_laid
        prompt, matches = screen["prompt"], ranks_shown(screen["felt"]) == laid
        if seat := screen["overhead"]["asks_tie"]:
            self._say_if_tie_wager(seat)
            return True
        if screen["overhead"]["differs"]:
            doubt = table.state.overhead.doubt.message.text
            if matches or (self._is_betting() and self._verdict.was_settled):
                self._note_key(f"checked the felt: {doubt}")
                self._rig.press(table.felt_checked)
                return True
            if screen["overhead"]["has_repair"] and self._offered_ranks() == laid:
                self._note_key(f"took the repair: {doubt}")
                self._verdict.repairs += 1
                self._rig.press(table.match_felt)
                return True
        if prompt["do"] == "key":
            place = screen["felt"]["places"][prompt["position"] - 1]
            if rank := laid.get(place["seat"] or "dealer", "")[place["war"] :][:1]:
                self._note_key("keyed an unread card")
                self._rig.key(f"replace {prompt['position']} {rank}?")
                return True
        if prompt["do"] == "extra" and matches:
            self._note_key("discarded an extra card")
            self._verdict.repairs += 1
            self._rig.key(f"discard {len(screen['felt']['places'])} because it was read twice")
            return True
        return self._confirm()

    def _say_if_tie_wager(self, seat):
        table = self._rig.table
        is_shown = table.state.game.round.wagers[seat].tie != 0
        is_right = is_shown == (seat in self._verdict.round.tie_wagers)
        self._note_key(f"{'confirmed' if is_right else 'changed'} seat {seat}'s tie wager")
        self._rig.press(table.felt_checked if is_right else table.match_felt)

    def _confirm(self):
        if is_asked := self._screen["unsettled"] or self._screen["felt"]["asked"]:
            self._note_key("said which calls were carried out")
            try:
                self._rig.press(self._rig.table.carried_out)
            except IllegalError:
                return False
        return bool(is_asked)

    def _offered_ranks(self):
        return ranks_shown(msgspec.to_builtins(self._rig.table.preview_match(DEALER).after.felt))

    def _note_key(self, why):
        self.trace(f"DEALER {why}")
        self._verdict.keys.append(why)

    # Watching

    def _shows_result(self):
        felt = self._screen["felt"]
        has_all = len(ranks_shown(felt).get("dealer", "")) == len(
            self._verdict.ranks_laid["dealer"]
        )
        is_decided = self._rig.state["phase"] in ("deciding", "settled")
        return has_all and is_decided and not (felt["in_doubt"] or felt["is_held_back"])

    def _is_betting(self):
        return self._rig.state["phase"] == "betting" and not self._rig.state["held"]

    def _wait_until(self, is_so, seconds):
        deadline = self._table.now + seconds
        while not is_so() and self._table.now < deadline:
            self._table.wait(0.2)
            self.glance()
        return is_so()

    def _film(self):
        for at, picture in self._table.frames():
            self._rig.show(self._spoil_frame(picture) if self._spoil_frame else picture, at)

    def _see(self, state):
        screen, at = state["screen"], self._rig.at + self._rig.busy_s
        self._read_records()
        if not self.verdicts:
            return
        felt, last = screen["felt"], screen["last"]
        if last:
            verdict = self._by_screens_number.setdefault(last["number"], self._verdict)
            verdict.see(last, at, is_settled=True)
        if state["phase"] != "betting":
            verdict = self._by_screens_number.setdefault(felt["number"], self._verdict)
            verdict.see(felt, at, is_settled=state["phase"] == "settled")
            verdict.was_unchecked |= screen["overhead"]["was_unseen"]
        if screen["prompt"]["do"] == "extra":
            self._verdict.alarms.append("an extra card")

    def _read_records(self):
        with self._rig.pit.journal.reading() as history:
            for record in history.records("1", self._next_record):
                self._next_record = record.seq + 1
                self.trace(f"JOURNAL {record.source} {record.kind} {record.text}")
                alerts = json.loads(record.detail).get("alerts", ())
                if self.verdicts and "chips-moved" in alerts:
                    self._verdict.chip_alerts.append(record.text)
                if self.verdicts and "felt-differs" in alerts:
                    self._verdict.alarms.append(record.text)
