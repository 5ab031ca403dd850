"""The server's threads."""

import threading
from collections import deque
from queue import SimpleQueue

from cheroot.server import HTTPServer
from cheroot.workers.threadpool import ThreadPool


class Workers(ThreadPool):
    """The thread that was busy last takes the next request, so that the others stay untouched.

    Cheroot has them take turns, and the allocator keeps memory for every thread that has worked:
    the process would go on growing for tens of thousands of requests.
    """

    def __init__(self, server: HTTPServer, count: int) -> None:
        super().__init__(server, min=count)
        self._queue = _Handover()
        self.get = self._queue.get


class _Handover:
    """As much of a `Queue` as the pool uses."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[SimpleQueue[object]] = []
        self._waiting: deque[object] = deque()

    def put(self, work: object, **_patience: object) -> None:
        with self._lock:
            if self._idle:
                self._idle.pop().put(work)
            else:
                self._waiting.append(work)

    def get(self) -> object:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            inbox: SimpleQueue[object] = SimpleQueue()
            self._idle.append(inbox)
        return inbox.get()
