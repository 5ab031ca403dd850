"""Works out how each kind of record changes a table's state.

Live play, a restart, `verify` and a pit machine all come through here, so they can't disagree.
"""

from msgspec.structs import replace

from dealer_assist.game import Command, Round, Step, commands, most_cards_in_a_round
from dealer_assist.journal import _kinds as kinds
from dealer_assist.journal._change import Change
from dealer_assist.journal._ledger import NOTHING_DONE, vouches_for
from dealer_assist.journal._overhead import Doubt, OverheadState, result_serial
from dealer_assist.journal._record import SENSORS, Record, is_table
from dealer_assist.journal._secrets import Secrets
from dealer_assist.journal._stored import CarriedOut
from dealer_assist.journal._table_state import Notice, TableState

_BESIDE_THE_GAME = (commands.Adjust, commands.Limits, commands.Relief)
_OVERSTEP = kinds.Overstep(alerts=("overstepped",))
_MOST_NOTICES = 32  # A jammed reader can bring one with every card.
# No dealer settles a round and draws again this fast, so a quicker card is a stray or a reread.
_QUICKEST_PAYOUT_MS = 750


def change_made_by(
    before: TableState,
    record: Record,
    detail: kinds.Detail,
    command: Command | None = None,
    step: Step | None = None,
) -> Change:
    if command is None and _oversteps(record.table, detail):
        detail = _OVERSTEP
    # The functions below fill in this copy before anyone else can see it.
    after = replace(before, seq=record.seq, hash=record.hash, time_ms=record.time_ms)
    change = Change(before, after, record, detail, command, step)
    if command and step:
        _apply_command(change, command, step)
    else:
        _apply_note(change)
    if _is_play(change):
        after.played_ms = record.time_ms
    return change


def _oversteps(chain: str, detail: kinds.Detail) -> bool:
    """Only a logbook may speak of other tables, or acknowledge the alerts of another chain."""
    if not (is_table(chain) and isinstance(detail, (kinds.AboutTable, kinds.Unknown))):
        return False
    if isinstance(detail, kinds.RatingNote):  # Its id may be that of a rating at any table.
        return True
    closes_anothers = isinstance(detail, kinds.Acknowledgement) and detail.chain != chain
    return closes_anothers or detail.table not in ("", chain)


def _is_play(change: Change) -> bool:
    if change.command is None:
        return isinstance(change.detail, (kinds.FeltChecked, kinds.Answer))
    if type(change.command) not in _BESIDE_THE_GAME:
        return True
    return change.after.game.is_open and not change.before.game.is_open  # It opened the table.


# Notes


def _apply_note(change: Change) -> None:
    """A kind that isn't named here changes nothing at a table."""
    before, after = change.before, change.after
    match change.detail:
        case kinds.ReaderStatus(state=state):
            after.reader, after.reader_message = state, change.message
        case kinds.Mishap(cause=cause):
            _add_notice(after, Notice("warning", cause, change.message, before.last_drawn))
        case kinds.Trouble(cause=cause):
            _add_notice(after, Notice("trouble", cause, change.message, before.last_drawn))
            _interrupt_instructions(before, after)
        case kinds.Repeat(card=card):
            _add_notice(after, Notice("repeat", "repeat", change.message, before.last_drawn, card))
        case kinds.FeltChecked():
            after.notices, after.is_stuck = (), False
            # The first release also wrote this record, when there was no trouble, to say that the
            # dealer had settled a closed round.
            after.unsettled &= bool(
                before.troubles or before.is_stuck or before.overhead.camera != "none"
            )
            _pass_result(after, doubt=None)
        case kinds.OverheadStatus() | kinds.FeltCompared():
            _apply_overhead_note(change)
        case kinds.Answer(carried_out=carried_out):
            _mark_carried_out(after, carried_out)
        case kinds.Retired(machine=machine):
            after.retired_by = machine
        case kinds.KeptMinimums(seats=seats, old=old):
            after.kept_minimums, after.old_minimum = seats, old
        case kinds.Reinstated():
            after.retired_by = ""
        case _:
            _apply_books_note(change)


def _apply_books_note(change: Change) -> None:
    before, after = change.before, change.after
    match change.detail:
        case kinds.TrayNote(table="") as note:
            after.tray = before.tray.after(note)
        case kinds.CurrencyChanged(currency=currency):
            after.currency = currency
        case kinds.DatesSettled() as settled:
            _redate(after, settled)


def _redate(after: TableState, settled: kinds.DatesSettled) -> None:
    tally = after.tally
    if tally.dealt_ms is not None and settled.first <= tally.dealt_seq <= settled.last:
        after.tally = replace(tally, dealt_ms=tally.dealt_ms + settled.by_ms)
    if settled.last == after.seq - 1 and after.played_ms:
        after.played_ms += settled.by_ms


def _add_notice(after: TableState, notice: Notice) -> None:
    """If there are too many, one makes room that only says again what an earlier one says."""
    notices = [*after.notices, notice]
    if len(notices) > _MOST_NOTICES:
        causes = [(old.kind, old.cause) for old in notices]
        del notices[next((n for n, cause in enumerate(causes[:-1]) if cause in causes[:n]), 1)]
    after.notices = tuple(notices)


def _apply_overhead_note(change: Change) -> None:
    before, after = change.before, change.after
    match change.detail:
        case kinds.OverheadStatus(state=camera):
            # Sight that comes back mustn't take amounts off the screen, and none can check them.
            doubt = None if camera == "none" else before.overhead.doubt
            _pass_result(after, camera=camera, message=change.message, doubt=doubt)
        case kinds.FeltCompared(verdict="differs", hands=hands, ties=ties, asks_tie=asks_tie):
            doubt = Doubt(change.message, hands, ties, asks_tie)
            after.overhead = replace(before.overhead, doubt=doubt)
            _interrupt_instructions(before, after)
        case kinds.FeltCompared(verdict="resolved"):
            after.overhead = replace(before.overhead, doubt=None)
        case kinds.FeltCompared(verdict=verdict):
            _pass_result(after, was_unseen=verdict == "unseen")


def _pass_result(after: TableState, **changes: object) -> None:
    """Lets the round's result, as it stands, be shown without waiting for the overhead camera."""
    after.overhead = replace(after.overhead, passed=result_serial(after.game.round), **changes)


def _interrupt_instructions(before: TableState, after: TableState) -> None:
    after.ledger = before.ledger.interrupted(before.instructions)
    if before.unsettled:
        _round, waiting = before.to_settle
        after.last_ledger = before.last_ledger.interrupted(waiting)


def _mark_carried_out(after: TableState, answer: CarriedOut) -> None:
    round, waiting = after.to_settle
    done = [due for due in waiting if due.call.key in answer.wagers]
    if after.unsettled:
        after.last_ledger = after.last_ledger.with_done(done)
        after.unsettled = not after.last_ledger.is_finished(round)
    else:
        after.ledger = after.ledger.with_done(done)


# Commands


def _apply_command(change: Change, command: Command, step: Step) -> None:
    before, after, source = change.before, change.after, change.record.source
    after.game = step.table
    after.tally = change.tally(step.table.round)
    ends_shoe = type(command) in commands.ENDS_SHOE
    after.secret = Secrets() if ends_shoe else before.secret.after(before.game, step)
    after.is_stuck = _is_stuck(before, command, step.table.round)
    if before.notices:
        after.notices = _remaining_notices(change, step)
    if before.displaced or isinstance(command, commands.Correction):
        after.displaced = _displaced(before, command, step.table.round)
    if before.overhead.camera != "none":
        _update_overhead(change, step)
    if before.old_minimum:
        _end_kept_minimums(after, closes_the_table=isinstance(command, commands.Close))
    _update_ledgers(change, command, step)
    if isinstance(command, commands.Draw):
        after.last_read = command.cards[-1] if source == "reader" else ""
    elif source == "system" and isinstance(command, commands.SetRules):
        after.configured_rules = command.rules
        if isinstance(change.detail, kinds.Command):
            after.currency = change.detail.currency or before.currency
    elif source == "system" and isinstance(command, commands.Limits):
        after.configured_limits = step.table.limits


def _update_overhead(change: Change, step: Step) -> None:
    after = change.after
    if step.closed:
        after.overhead = OverheadState(after.overhead.camera, after.overhead.message)
    if change.record.source == "camera" and isinstance(change.command, commands.Draw):
        _pass_result(after)  # The camera draws only what it has seen on the felt.


def _end_kept_minimums(after: TableState, *, closes_the_table: bool) -> None:
    """A minimum goes with its player, so whoever takes the seat next has the table's."""
    seated = () if closes_the_table else after.game.round.wagers
    after.kept_minimums = tuple(kept for kept in after.kept_minimums if kept[0] in seated)
    if closes_the_table:
        after.old_minimum = 0


def _update_ledgers(change: Change, command: Command, step: Step) -> None:
    """Decides what became of the instructions that were showing. `_ledger.py` has the theory."""
    before, after = change.before, change.after
    ledger, closes, did_them = before.ledger, bool(step.closed), False
    if not _says_nothing_of_chips(change, command, step) and (shown := before.instructions):
        is_the_next_step = vouches_for(command, before.game.round, shown, closes=closes)
        is_a_repair = isinstance(command, commands.Correction) and not change.keys_an_unread_card
        if did_them := is_the_next_step and _could_have_settled(change, closes=closes):
            ledger = ledger.with_done(shown)
        elif is_the_next_step or closes or is_a_repair or after.instructions != shown:
            ledger = ledger.interrupted(shown)
    after.ledger = NOTHING_DONE if closes else ledger
    if closes:
        after.last_ledger = ledger if len(step.closed) == 1 else NOTHING_DONE
        # If the round closed just as it was shown, there is nothing more to look for.
        is_finished = did_them and step.closed == [before.game.round]
        after.unsettled = not (is_finished or after.last_ledger.is_finished(step.closed[-1]))
    if type(command) is commands.Close:
        after.unsettled = False  # Whoever opens the table next will have other players.


def _says_nothing_of_chips(change: Change, command: Command, step: Step) -> bool:
    """Whether the instructions simply stay as they were, so that they needn't be worked out."""
    if step.closed:
        return False
    if change.record.source == "camera" and isinstance(command, commands.Surrender | commands.Draw):
        return True  # The camera sees a card come or go, and not the chips that are to be paid.
    # Until a war ends, its cards change no instruction, and vouch only for a surrender.
    layout = step.table.round.layout
    in_mid_war = layout.phase == "war" and change.before.game.round.layout.phase == "war"
    if not (in_mid_war and type(command) is commands.Draw):
        return False
    return layout.warring == layout.tied and not change.after.in_doubt


def _could_have_settled(change: Change, *, closes: bool) -> bool:
    """Whether the dealer can have carried out the instructions before this command came.

    A key is pressed for what is on the screen, but the reader sends whatever passes it.
    """
    before, record = change.before, change.record
    if record.source not in SENSORS:
        return True
    if before.unsettled:  # The console was showing an earlier round.
        return False
    by_auto_next = closes and isinstance(change.command, commands.Draw)
    return not (by_auto_next and 0 <= record.time_ms - before.played_ms < _QUICKEST_PAYOUT_MS)


def _displaced(before: TableState, command: Command, round: Round) -> tuple[int, ...]:
    """Gives the serials of the round's held cards that once had a place."""
    was = before.game.round
    placed = {*before.displaced, *was.serials[: len(was.layout.places)]}
    if isinstance(command, commands.Draw) and round.held == was.held + len(command.cards):
        # Cards only joined the end of the pile, so there is no need to go through it.
        return before.displaced
    return tuple(filter(placed.__contains__, round.held_serials))


def _is_stuck(before: TableState, command: Command, round: Round) -> bool:
    """Only the number of cards is looked at, since their being alike would be a secret."""
    may_be = before.is_stuck or isinstance(command, commands.Draw)
    return may_be and round.held > 0 and round.held > most_cards_in_a_round(round.rules)


def _remaining_notices(change: Change, step: Step) -> tuple[Notice, ...]:
    notices = list(change.before.notices)
    is_a_card = isinstance(change.command, commands.Draw)
    repeats = [notice for notice in notices if notice.kind == "repeat"]
    if repeats and change.puts_back_a_repeat:
        notices.remove(repeats[-1])
    if step.closed:
        # Trouble since the last card may have cost the first card of the round now opening, so its
        # notice stays. So does a repeat's if a card closed the round, as nobody may have seen it.
        kept = ("trouble", "repeat") if is_a_card else ("trouble",)
        latest = change.before.last_drawn
        notices = [notice for notice in notices if notice.kind in kept and notice.serial == latest]
        if is_a_card and change.record.source == "reader":
            # Nobody has checked the felt, and a missing card moves those of later rounds too.
            earlier = [notice for notice in change.before.troubles if notice.serial != latest]
            notices = earlier[:1] + notices
    if is_a_card:
        notices = [notice for notice in notices if notice.kind != "warning"]
    return tuple(notices)
