"""The `dealer-assist` command: the one place that wires readers, tables and screens together."""

from dealer_assist.cli._main import main

__all__ = ["main"]
