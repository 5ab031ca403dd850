"""Options that several commands share."""

from pathlib import Path

import click
import platformdirs

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: platformdirs.user_data_path("dealer-assist", appauthor=False),
    metavar="DIR",
    help="The data folder.  [default: your user's, which serve prints]",
)
