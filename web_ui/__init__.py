"""The screens and the HTTP API. They hold no rule and no SQL. Internal to Dealer Assist."""

from web_ui._app import create_app
from web_ui._server import Server
from web_ui._site import Site

__all__ = ["Server", "Site", "create_app"]
