"""`user` and `token`: who may sign in, and which programs may call."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dealer_assist.cli._options import data_option

if TYPE_CHECKING:
    from dealer_assist.pit import Staff

_PEOPLES_ROLES = ["viewer", "dealer", "supervisor"]


@click.group()
def user() -> None:
    """Add, list and remove the people who sign in."""


@user.command("add")
@click.argument("name")
@click.option("--role", type=click.Choice(_PEOPLES_ROLES), required=True)
@click.option("--badge", required=True, metavar="NUMBER", help="What they key to sign in.")
@data_option
def add_user(name: str, role: str, badge: str, data: Path) -> None:
    """Add a person. Their PIN is asked for, or read from standard input."""
    # Never an option, which would leave it in the shell's history.
    if sys.stdin.isatty():
        pin = click.prompt("PIN", hide_input=True, confirmation_prompt=True, err=True)
    else:
        pin = sys.stdin.readline().strip()
    with _staff(data) as staff:
        staff.add_person(name, role, badge, pin)
    click.echo(f"Added {name} as a {role}, with badge {badge}.", err=True)


@user.command("list")
@data_option
def list_users(data: Path) -> None:
    """List the people."""
    with _staff(data, must_exist=True) as staff:
        _print(("BADGE", "ROLE", "NAME"), ((it.badge, it.role, it.name) for it in staff.people()))


@user.command("remove")
@click.argument("who", metavar="BADGE|NAME")
@data_option
def remove_user(who: str, data: Path) -> None:
    """Remove a person, and sign them out everywhere. The journal keeps their name."""
    with _staff(data, must_exist=True) as staff:
        click.echo(f"Removed {staff.remove_person(who).name}.", err=True)


@click.group()
def token() -> None:
    """Add, list and revoke tokens for programs and monitors."""


@token.command("add")
@click.argument("name")
@click.option("--role", type=click.Choice(["display", *_PEOPLES_ROLES]), required=True)
@click.option("--table", metavar="ID", help="The one that a display may see.  [default: 1]")
@data_option
def add_token(name: str, role: str, table: str | None, data: Path) -> None:
    """Print a new token. It can't be shown again."""
    with _staff(data) as staff:
        click.echo(staff.add_token(name, role, table or ("1" if role == "display" else None)))


@token.command("list")
@data_option
def list_tokens(data: Path) -> None:
    """List the tokens, without their secrets."""
    with _staff(data, must_exist=True) as staff:
        rows = ((str(it.id), it.made, it.role, it.table or "", it.name) for it in staff.tokens())
        _print(("ID", "MADE", "ROLE", "TABLE", "NAME"), rows)


@token.command("revoke")
@click.argument("which", metavar="ID|NAME")
@data_option
def revoke_token(which: str, data: Path) -> None:
    """Revoke a token, or all of one name. Their open streams end within a second."""
    with _staff(data, must_exist=True) as staff:
        for revoked in staff.revoke_tokens(which):
            click.echo(f"Revoked token {revoked.id}, {revoked.name}.", err=True)


def _staff(data: Path, *, must_exist: bool = False) -> closing[Staff]:
    from dealer_assist.pit import NotFoundError, Staff

    if must_exist and not data.is_dir():
        raise NotFoundError(f"there is no data folder {data}: give the one that serve uses")
    return closing(Staff(data))


def _print(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
