"""A worker's connection to the controller: JSON lines, from any thread or event loop."""

import asyncio
import itertools
import os
import socket
import threading
from concurrent.futures import Future
from typing import NoReturn

from resume_conformance.harness.worker.messages import Job, Message, Proceed, decode, encode


class Channel:
    """`ask` blocks until the controller answers."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._lines = self._socket.makefile("rb")
        self._sending = threading.Lock()
        self._tickets = itertools.count(1)
        self._waiting: dict[int, Future[Proceed]] = {}
        self.job: Job = decode(self._lines.readline() or _abandoned())
        threading.Thread(target=self._listen, name="resume-conformance", daemon=True).start()

    def fileno(self) -> int:
        return self._socket.fileno()

    def tell(self, message: Message) -> None:
        line = encode(message)
        try:
            with self._sending:
                self._socket.sendall(line)
        except OSError:
            _abandoned()

    def hand_over(self, message: Message, descriptor: int) -> None:
        with self._sending:
            socket.send_fds(self._socket, [encode(message)], [descriptor])
        os.close(descriptor)

    def ask(self, message: Message) -> Proceed:
        return self._send(message).result()

    async def aask(self, message: Message) -> Proceed:
        return await asyncio.wrap_future(self._send(message))

    def _send(self, message: Message) -> Future[Proceed]:
        message.ticket = next(self._tickets)
        answer = self._waiting[message.ticket] = Future()
        # A running future cannot be cancelled, so its answer can always be set.
        answer.set_running_or_notify_cancel()
        self.tell(message)
        return answer

    def _listen(self) -> None:
        try:
            for line in self._lines:
                answer = decode(line)
                self._waiting.pop(answer.ticket).set_result(answer)
        finally:
            _abandoned()


def _abandoned() -> NoReturn:
    os._exit(1)
