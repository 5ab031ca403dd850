"""From a card's last byte to the card painted on the dealer's console, in Chromium."""

import time
from contextlib import closing
from itertools import islice
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from dealer_assist.pit import Staff
from tests.benchmarks.room import cards, room
from tests.support import need, sign_in

_CARDS = 300

# A task queued from an animation frame runs once that frame has been painted.
_WATCH = """() => {
  window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve(Date.now());
      requestAnimationFrame(() => channel.port2.postMessage(null));
    });
    observer.observe(document.getElementById("felt"), { childList: true, subtree: true });
  });
}"""


def main() -> None:
    times = []
    with room(1) as pit, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        page = browser.new_page(viewport={"width": 1024, "height": 600})
        with closing(Staff(pit.folder)) as staff:
            sign_in(page, pit.server.url, staff, "dealer")
        page.goto(f"{pit.server.url}/tables/1/console")
        for card in islice(cards(pit.api, "1"), _CARDS):
            page.wait_for_selector(f'body[data-seq="{pit.api.get("/api/v1/tables/1")["seq"]}"]')
            time.sleep(0.25)  # until the last card has come to rest
            page.evaluate(_WATCH)
            sent_ms = time.time() * 1000
            pit.shoes["1"].draw(card)
            time.sleep(0.1)  # or asking the browser would compete with its painting
            times.append(page.evaluate("window.painted") - sent_ms)
        browser.close()
    print(f"{_CARDS} cards at 1024×600, with software rendering (target: under 50 ms)")
    print(f"median {median(times):.0f} ms, 99th percentile {quantiles(times, n=100)[98]:.0f} ms")


if __name__ == "__main__":
    main()
