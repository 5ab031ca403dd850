"""An event loop on a thread of its own, which can always be stopped at once."""

import asyncio
import socket
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Any

Job = Coroutine[Any, Any, object]


class _Loop(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, host: Any, port: Any, **hints: Any) -> Any:
        """Not in the usual pool: the process would wait for a dead name server before exiting."""
        answer: Future[Any] = Future()

        def look_up() -> None:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(socket.getaddrinfo(host, port, **hints))
                except (OSError, UnicodeError) as error:
                    answer.set_exception(error)

        threading.Thread(target=look_up, name="floor look-up", daemon=True).start()
        return await asyncio.wrap_future(answer)


def start_thread(main: Callable[[], Job]) -> threading.Thread:
    def run() -> None:
        with asyncio.Runner(loop_factory=_Loop) as runner:
            runner.run(main())

    thread = threading.Thread(target=run, name="floor", daemon=True)
    thread.start()
    return thread


async def race(jobs: Iterable[Job]) -> None:
    """Runs them all until one ends, and raises what that one raised."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        # Again and again, because nats-py swallows a cancellation here and there.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=0.15)
    for task in ended:
        task.result()
