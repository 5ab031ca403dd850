"""Brings a table into line with its configuration, by recorded commands like any others."""

from dealer_assist.game import Rules, commands
from dealer_assist.journal import Detail, Origin, Standing
from dealer_assist.pit._config import TableSettings
from dealer_assist.pit._entries import Entries
from dealer_assist.pit._readings import has_bets_down, in_mid_round, notify
from dealer_assist.shoelog import describe_rules


class Setup:
    def __init__(self, settings: TableSettings) -> None:
        self._settings = settings
        self._rules = settings.load_rules()

    def resume(self, entries: Entries, origin: Origin) -> None:
        standing, game, limits = entries.standing, entries.standing.game, self._settings.limits
        if not (game.shoe.used or has_bets_down(game)):
            self.apply_rules(entries, origin)  # as good as a shuffle, with nothing to lose
        if limits and (limits.least, limits.most) != standing.configured_limits:
            entries.command(origin, limits)
        reader = "offline" if self._settings.reader else "none"  # until it says otherwise
        if (reader, "") != (standing.reader, standing.reader_text):
            entries.note(origin, "reader", detail=Detail(cause=reader))
        if in_mid_round(game):
            text = "The table restarted during this round, so a card may be missing."
            notify(entries, origin, "trouble", "restart", text)
        elif has_bets_down(game):
            text = "The table restarted with bets down, so a card may be missing."
            notify(entries, origin, "trouble", "restart", text)

    def apply_rules(self, entries: Entries, origin: Origin) -> None:
        if rules := self._waiting(entries.standing):
            entries.command(origin, commands.SetRules(rules))

    def next_rules(self, standing: Standing) -> str:
        rules = self._waiting(standing)
        return describe_rules(rules) if rules else ""

    def _waiting(self, standing: Standing) -> Rules | None:
        """The configuration's rules, if they aren't the ones that it last applied."""
        if standing.configured_rules is None:
            return self._rules or Rules()
        return None if self._rules == standing.configured_rules else self._rules
