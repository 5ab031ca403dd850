"""The baseline for live play, with no game in it: pyserial, one durable commit, one Flask event."""

import sqlite3
import sys
import threading
from queue import SimpleQueue

import flask
import serial
from cheroot import wsgi


def serve(source, database):
    app, events, port = flask.Flask("bare"), SimpleQueue(), serial.Serial(source)

    def read():
        db = sqlite3.connect(database)
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE cards (code BLOB)"
        )
        while True:
            code = (port.read(1) + port.read(port.in_waiting)).strip()
            with db:
                db.execute("INSERT INTO cards VALUES (?)", (code,))
            events.put(b"data: %s\n\n" % code)

    @app.get("/api/v1/events")
    def stream():
        events.put(b"data: ready\n\n")
        return flask.Response(iter(events.get, None), mimetype="text/event-stream")

    threading.Thread(target=read, daemon=True).start()
    server = wsgi.Server(("127.0.0.1", 0), app)
    server.prepare()
    print(f"Serving on http://127.0.0.1:{server.bind_addr[1]}", flush=True)
    server.serve()


if __name__ == "__main__":
    serve(*sys.argv[1:])
