"""Opens tickets, and queues a refund when one is approved. Two of these share the database."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from store import BUG, connect

lock = threading.Lock()


def open_ticket(ticket: str) -> None:
    with connect() as db, db:
        db.execute("INSERT OR IGNORE INTO tickets (id) VALUES (?)", [ticket])


def approve(ticket: str) -> None:
    """The database decides which of two clicks is the first."""
    claim = "UPDATE tickets SET approved = 1 WHERE id = ? AND NOT approved"
    with connect() as db, db:
        if db.execute(claim, [ticket]).rowcount:
            db.execute("INSERT INTO jobs (ticket) VALUES (?)", [ticket])


def approve_under_a_local_lock(ticket: str) -> None:
    """The bug: the other replica has a lock of its own."""
    with lock, connect() as db, db:
        if db.execute("SELECT 1 FROM tickets WHERE id = ? AND NOT approved", [ticket]).fetchall():
            db.execute("UPDATE tickets SET approved = 1 WHERE id = ?", [ticket])
            db.execute("INSERT INTO jobs (ticket) VALUES (?)", [ticket])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        _, verb, ticket = self.path.split("/")
        on_yes = approve_under_a_local_lock if BUG == "local-lock" else approve
        {"open": open_ticket, "approve": on_yes}[verb](ticket)
        self.send_response(204)
        self.end_headers()


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["RESUME_APP_PORT"])), Handler).serve_forever()
