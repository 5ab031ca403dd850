"""Three servers, two tables and a pit, each a process, and each killed in its turn."""

import http.client
import subprocess
import threading
from contextlib import ExitStack, closing, suppress
from functools import partial

from dealer_assist.floor._wire import JOURNALS
from dealer_assist.game import Rules
from dealer_assist.pit import Staff
from dealer_assist.shoelog import simulate, write_command
from tests.floor.machines import records
from tests.floor.servers import Cluster, until
from tests.support import PROGRAM, Api, running

_PACE_S = 0.04


class Machine:
    def __init__(self, stack, cluster, folder, user):
        self._stack, self._config, self.folder = stack, cluster.config_file(user), folder / user
        self.folder.mkdir()
        with closing(Staff(self.folder)) as staff:
            self._token = staff.add_token("test", "supervisor")
        self.start()

    def start(self):
        arguments = ("--config", self._config, "--data", self.folder, "--port", 0)
        self.process = self._stack.enter_context(running("serve", *arguments))
        self.api = Api(self.process.url, self._token)

    def kill(self):
        self.api = None
        self.process.kill()
        self.process.wait()

    def states(self):
        return {it["table"]: it for it in self.api.get("/api/v1/tables")["tables"]}


class Dealer(threading.Thread):
    """Never stops for a fault. A command that gets no answer is sent again, under the same key."""

    def __init__(self, machine, table):
        super().__init__(daemon=True)
        self._machine, self._table = machine, table
        self.keys, self.seq = [], 0  # of what the table has answered
        self.going_home = threading.Event()

    def run(self):
        for number, command in enumerate(simulate(Rules(), int(self._table))):
            if self.going_home.wait(_PACE_S):
                return
            answer = until(partial(self._send, str(number), write_command(command)))
            assert answer.status == 200, answer.text
            self.keys.append(str(number))
            self.seq = answer.json["seq"]

    def deal_some_more(self):
        wanted = len(self.keys) + 10
        until(lambda: len(self.keys) >= wanted)

    def _send(self, key, line):
        with suppress(OSError, http.client.HTTPException):
            if api := self._machine.api:
                path = f"/api/v1/tables/{self._table}/commands"
                return api.ask("POST", path, {"command": line}, Idempotency_Key=key)
        return None


def test_the_pits_copies_end_identical_whatever_is_killed_while_tables_deal(tmp_path):
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(tmp_path / "nats", size=3))
        pit = Machine(stack, cluster, tmp_path, "pit")
        tables = {id: Machine(stack, cluster, tmp_path, f"table-{id}") for id in "12"}
        dealers = {id: Dealer(machine, id) for id, machine in tables.items()}
        for dealer in dealers.values():
            stack.callback(dealer.going_home.set)
            dealer.start()

        def tables_deal_on():
            for dealer in dealers.values():
                dealer.deal_some_more()

        def the_pit_sees_them_deal():
            tables_deal_on()
            for id, dealer in dealers.items():
                until(lambda id=id, seq=dealer.seq: pit.states().get(id, {}).get("seq", 0) >= seq)

        the_pit_sees_them_deal()
        stream = until(lambda: (it := cluster.info(JOURNALS)) and it.cluster.leader and it)
        assert stream.config.num_replicas == 3
        cluster.kill(stream.cluster.leader)
        the_pit_sees_them_deal()
        cluster.start(stream.cluster.leader)
        the_pit_sees_them_deal()

        cluster.kill()
        tables_deal_on()
        cluster.start()
        the_pit_sees_them_deal()

        pit.kill()
        tables_deal_on()
        pit.start()
        the_pit_sees_them_deal()

        tables["1"].kill()
        dealers["2"].deal_some_more()
        tables["1"].start()
        the_pit_sees_them_deal()

        for id, dealer in dealers.items():
            dealer.going_home.set()
            dealer.join()
            until(lambda id=id, seq=dealer.seq: pit.states()[id]["seq"] == seq)
            until(lambda id=id: not pit.states()[id]["stale"])
            copy = records(pit.folder, id)
            assert copy == records(tables[id].folder, id)
            assert [it.request_key for it in copy if it.request_key] == dealer.keys

        refusal = pit.api.ask("POST", "/api/v1/tables/1/commands", {"command": "next"})
        assert (refusal.status, "is run by the machine" in refusal.text) == (409, True)
        verify = subprocess.run([*PROGRAM, "verify", "--data", pit.folder], capture_output=True)
        assert verify.returncode == 0, verify
