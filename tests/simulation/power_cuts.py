"""A real server, killed at random moments while a program and a scanner deal."""

import http.client
import subprocess
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from random import Random

import msgspec

import dealer_assist
from dealer_assist.game import Rules, commands
from dealer_assist.pit import Staff
from dealer_assist.shoelog import simulate, write_command
from firmware_bridge import EmulatedShoe
from tests.support import PROGRAM, Api, running


@dataclass
class Night:
    lines: list = field(default_factory=list)  # every command that was acknowledged
    last: dict | None = None  # the STATE that acknowledged the latest
    unanswered: int = 0
    rounds: int = 0
    wrong: list = field(default_factory=list)

    @property
    def acknowledged(self):
        return len(self.lines)


def deal_through_kills(folder, kills, seed):
    random, night, play = Random(seed), Night(), _one_at_a_time(seed)
    with closing(Staff(folder)) as staff:
        token = staff.add_token("till", "supervisor")
    (config := folder / "pit.toml").touch()
    line = next(play)
    for life in range(kills + 1):
        with EmulatedShoe() as shoe:
            config.write_text(f'[tables.1.reader]\nsource = "{shoe.source}"\nrepeat_ms = 0')
            with running("serve", "--config", config, "--data", folder, "--port", 0) as server:
                api = Api(server.url, token)
                _resume(api, line, night)
                if life == kills:
                    _audit(api, folder, night)
                    break
                # The clock only picks the moment: nothing depends on how far the deal has got.
                threading.Timer(random.uniform(0, 0.15), server.kill).start()
                with suppress(OSError, http.client.HTTPException, StopIteration, ValueError):
                    while True:
                        _deal(api, shoe, line := next(play), night)
                server.wait()
    return night


def _one_at_a_time(seed):
    for command in simulate(Rules(), seed):
        if isinstance(command, commands.Draw):
            yield from (f"card {card}" for card in command.cards)
        else:
            yield write_command(command)


def _deal(api, shoe, line, night):
    if line.startswith("card"):
        shoe.draw(line.split()[1])
        night.last = api.wait_until(lambda state: state["seq"] > night.last["seq"])
    else:
        body, key = {"command": line}, str(night.acknowledged)
        answer = api.ask("POST", "/api/v1/tables/1/commands", body, Idempotency_Key=key)
        assert answer.status == 200, answer.text
        night.last = answer.json
    night.lines.append(line)


def _resume(api, line, night):
    """Does what a dealer and a program would about the one thing that was never answered."""
    state = api.wait_until(lambda state: state["reader"] == "online")
    was_saved = night.last and state["screen"]["felt"] != night.last["screen"]["felt"]
    night.unanswered += bool(was_saved)
    if night.last and state["seq"] <= night.last["seq"]:
        night.wrong.append(f"seq went back from {night.last['seq']} to {state['seq']}")
    if not line.startswith("card"):
        _deal(api, None, line, night)  # again, with the same key
        return
    night.last = state if was_saved else api.send(line)
    night.lines.append(line)


def _audit(api, folder, night):
    (log := folder / "acknowledged.shoe").write_text("\n".join(night.lines))
    expected = [it for it in dealer_assist.replay(log) if it.status != "open"]
    recorded = []
    while page := api.get(f"/api/v1/tables/1/rounds?before={_oldest(recorded)}")["rounds"]:
        recorded += page
    night.rounds = len(expected)
    for round in recorded:
        del round["in_doubt"]  # which a replay doesn't give
    if recorded[::-1] != msgspec.json.decode(msgspec.json.encode(expected)):
        night.wrong.append("the recorded rounds aren't those that were acknowledged")
    verified = subprocess.run(
        [*PROGRAM, "verify", "--data", folder], capture_output=True, text=True
    )
    if verified.returncode:
        night.wrong.append(verified.stdout + verified.stderr)


def _oldest(rounds):
    return rounds[-1]["round"] if rounds else 10**9
