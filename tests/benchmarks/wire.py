"""The serial layer: cards through faulty lines, its delay, and the cost of idle readers."""

import os
import statistics
import threading
import time
from contextlib import ExitStack
from queue import SimpleQueue

import serial

from firmware_bridge import DECK, PROTOCOLS, EmulatedShoe, SerialReader
from tests.firmware_bridge.simulation import deal
from tests.firmware_bridge.wires import running

CARDS = 100_000
TIMED_CARDS = 2000
IDLE_READERS = 100
IDLE_S = 5


def through_faults() -> None:
    print(f"{CARDS:,} cards through every fault, in simulated time (target: 0 silent)")
    for protocol in PROTOCOLS:
        tally = deal(protocol, CARDS)
        kinds = ("right", "flagged", "unknowable", "silent")
        print(f"  {protocol:10}" + "".join(f"{tally[kind]:9,} {kind}" for kind in kinds))


def _time_cards(near: int, arrivals: SimpleQueue) -> str:
    delays_ms = []
    for number in range(TIMED_CARDS):
        time.sleep(0.001)
        sent = time.perf_counter()
        os.write(near, DECK[number % len(DECK)].encode() + b"\r")
        delays_ms.append(1000 * (arrivals.get() - sent))
    percentiles = statistics.quantiles(delays_ms, n=100)
    return f"median {percentiles[49]:.3f} ms, 99th percentile {percentiles[98]:.3f} ms"


def delay() -> None:
    print(f"From a write on a pty to the card in hand, {TIMED_CARDS:,} cards")
    near, far = os.openpty()
    arrivals = SimpleQueue()
    reader = SerialReader(os.ttyname(far))
    with running(reader, lambda _readings: arrivals.put(time.perf_counter()) or True):
        arrivals.get()
        print(f"  the reader:                  {_time_cards(near, arrivals)}")
    with serial.Serial(os.ttyname(far)) as port:

        def read_plainly() -> None:
            for _ in range(TIMED_CARDS):
                port.read_until(b"\r")
                arrivals.put(time.perf_counter())

        threading.Thread(target=read_plainly).start()
        print(f"  pyserial's read_until alone: {_time_cards(near, arrivals)}")
    os.close(near)
    os.close(far)


def idle() -> None:
    with ExitStack() as shoes:
        sources = [shoes.enter_context(EmulatedShoe()).source for _ in range(IDLE_READERS)]
        with ExitStack() as readers:
            for source in sources:
                readers.enter_context(running(SerialReader(source))).next()
            began = time.process_time()
            time.sleep(IDLE_S)
            share = (time.process_time() - began) / IDLE_S
            began = time.perf_counter()
        stop_ms = 1000 * (time.perf_counter() - began)
    print(f"{IDLE_READERS} idle readers: {share:.3%} of a core (target: next to none)")
    print(f"  stopped one after another in {stop_ms:.0f} ms (target: under 1,000)")


def offline() -> None:
    for name, port in (("pty", None), ("socket", 0)):
        with EmulatedShoe(port=port) as shoe, running(SerialReader(shoe.source)) as heard:
            heard.next()
            began = time.perf_counter()
            shoe.unplug()
            heard.next()
            took_ms = 1000 * (time.perf_counter() - began)
        print(f"Unplugged {name} to offline: {took_ms:.1f} ms (target: under 2,000)")


def main() -> None:
    delay()
    idle()
    offline()
    through_faults()


if __name__ == "__main__":
    main()
