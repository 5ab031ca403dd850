"""Figures by gaming day, shift, table and dealer."""

from collections.abc import Callable

from dealer_assist.journal import Journal
from dealer_assist.pit._config import Config
from dealer_assist.pit._hub import Hub


class Reports:
    def __init__(
        self, config: Config, journal: Journal, hub: Hub, clock: Callable[[], int]
    ) -> None:
        pass
