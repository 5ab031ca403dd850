"""The console in Chromium: its own work for each card, and how soon it looks dead."""

import signal
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from dealer_assist.pit import Staff
from tests.support import Api, need, running, sign_in

_DEAL = "KS 3H QD 9C 4S JH AD TD 5C 8H"
_ROUNDS = 5


def _work_ms(page, api):
    """CPU time of the page's main thread (script, layout and paint) for each card."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent_ms():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(it["value"] for it in metrics if it["name"] == "TaskDuration") * 1000

    def send_and_paint(command):
        page.evaluate(
            """(seq) => new Promise(function look(done) {
                if (!(document.body.dataset.seq >= seq)) setTimeout(look, 20, done);
                else requestAnimationFrame(() => setTimeout(done));
            })""",
            api.send(command)["seq"],
        )

    for _ in range(_ROUNDS):
        send_and_paint("shuffle")
        for card in _DEAL.split():
            before = spent_ms()
            send_and_paint(f"card {card}")
            yield spent_ms() - before


def _seconds_to_look_dead(page, stop):
    page.wait_for_selector("body:not(.dead)")
    began = time.monotonic()
    stop()
    page.wait_for_selector("body.dead")
    return time.monotonic() - began


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Staff(Path(folder))) as staff,
        running("serve", "--data", folder, "--port", 0, "--rules", "standard seats=9") as server,
        sync_playwright() as playwright,
    ):
        path = need("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1024, "height": 600})
        api = Api(server.url, staff.add_token("Benchmark", "dealer"))
        api.send(*(f"bet {seat} 25" for seat in range(1, 10)))
        sign_in(page, server.url, staff, "dealer")
        page.goto(f"{server.url}/tables/1/console")

        work = list(_work_ms(page, api))
        print(
            f"Page's CPU time for a card, nine seats: median {statistics.median(work):.1f} ms,"
            f" most {max(work):.1f} ms, of {len(work)} (byte to screen must be under 50 ms)"
        )
        try:
            frozen = _seconds_to_look_dead(page, lambda: server.send_signal(signal.SIGSTOP))
        finally:
            server.send_signal(signal.SIGCONT)
        killed = _seconds_to_look_dead(page, server.kill)
        print(
            f"Looks dead: {killed:.2f} s after a kill, {frozen:.2f} s after a freeze (target 3 s)"
        )


if __name__ == "__main__":
    main()
