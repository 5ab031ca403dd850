"""The manual's commands, settings and links work as they stand."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from dealer_assist.cli import main
from dealer_assist.pit import Config, ReaderSettings, TableSettings, load_config
from dealer_assist.shoelog import load_rules
from tests.support import need, open_pit, running, send

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def blocks(language, page=""):
    texts = (text for path, text in PAGES.items() if path.name.startswith(page))
    return [it for text in texts for it in re.findall(rf"```{language}\b.*\n([^`]*)```", text)]


def command_lines():
    """In blocks, and in the text where they have options."""
    shell = "\n".join(blocks("(?:sh|console|ini)")).replace("\\\n", " ")
    found = re.findall(r"(?:dealer-assist|\./run) ([a-z][^\n#|>)]*)", shell)
    found += re.findall(r"`(?:dealer-assist|\./run) ([a-z][^`>]*--[^`>]*)", "".join(PAGES.values()))
    return sorted({it.strip() for it in found if it.split()[0] not in ("test", "check", "bench")})


@pytest.fixture
def shell(tmp_path):
    """Runs a script where `dealer-assist` is this one, and the usual data folder is scratch."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}

    def run(script):
        options = {"env": env, "cwd": tmp_path, "text": True, "stderr": subprocess.STDOUT}
        done = subprocess.run([need("bash"), "-ec", script], stdout=subprocess.PIPE, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    run.env = env
    return run


@pytest.mark.parametrize("line", command_lines())
def test_every_command_is_one_that_the_program_takes(line):
    """Those that need hardware, or never end, are run by their own commands' tests."""
    command, words = main, shlex.split(line)
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    _, surplus, _ = command.make_parser(click.Context(command)).parse_args(words)
    assert surplus == []


def test_the_readmes_replay_prints_what_it_shows(shell):
    command, shown = blocks("console", "README")[0].removeprefix("$ ").split("\n", 1)
    assert shell(command.replace("./run", "dealer-assist")) == shown


def test_the_staff_commands_run(shell):
    assert "Revoked token 1" in shell(*blocks("sh", "configuration"))


def test_the_api_example_runs(shell):
    need("curl")
    with running("serve", "--port", 0, env=shell.env) as server:
        said = shell(blocks("sh", "api")[0].replace("http://127.0.0.1:8750", server.url))
    assert '{"rounds":[{"round":1,"shoe":1,"status":"settled","dealer":["9D"]' in said


def test_the_report_and_audit_commands_run(shell, tmp_path):
    with open_pit(tmp_path / "dealer-assist", tables={"2": TableSettings()}) as pit:
        send(pit.tables["2"], "bet 1 25", "card KS 9D")
    audit = re.findall(r"\| `(dealer-assist [^`]*)` \|", PAGES[ROOT / "docs/audit.md"])
    script = ["dealer-assist verify > yesterday.txt", *audit, *blocks("sh", "pit")]
    said = shell("\n".join(script).replace("/backups/", "").replace("DIR", "dealer-assist"))
    assert "-25.00" in said
    assert "expect 1 25" in (tmp_path / "table-2.shoe").read_text()


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda text: text.split("\n")[0])
def test_every_settings_file_loads(tmp_path, text):
    (path := tmp_path / "example.toml").write_text(text, "utf-8")
    assert load_rules(path) if text.startswith("preset") else load_config(path)


def test_every_setting_is_described():
    manual, config = "".join(PAGES.values()), Config()
    settings = (config, config.server, TableSettings, ReaderSettings)
    keys = {key for it in settings for key in it.__struct_fields__} - {"server", "floor", "tables"}
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_every_link_leads_somewhere():
    broken = []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
