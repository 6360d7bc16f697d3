"""The controller's handle on a template process."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import resume_conformance
from resume_conformance.harness.processes.environment import new_home, worker_environment
from resume_conformance.harness.processes.errors import TrialError, raised_for
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo, Output
from resume_conformance.harness.worker.memory import SAMPLED_WORKERS
from resume_conformance.harness.worker.messages import (
    Fork,
    Import,
    Message,
    Reap,
    Sample,
    WarmUp,
    decode,
    encode,
)

_PACKAGE = Path(resume_conformance.__file__).parent
_REPLY_SECONDS = 60


class Template:
    """Workers fork from it. Make it inside the event loop that will use it. With `exact`, `env`
    is its whole environment."""

    def __init__(
        self,
        python: str,
        env: Mapping[str, str],
        echo: Echo | None,
        folder: Path | None = None,
        exact: bool = False,
    ) -> None:
        self.threads: list[str] = []
        self.home = home = new_home()
        self._children: set[int] = set()
        self._flooded = False
        self._samples = 0
        self._output = Output(echo, self._on_flood)
        self._socket, theirs = socket.socketpair()
        boot = _PACKAGE / "harness" / "worker" / "boot.py"
        try:
            self._process = subprocess.Popen(
                [python, "-P", str(boot), str(_PACKAGE), "template", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output.write_end,
                stderr=self._output.write_end,
                pass_fds=[theirs.fileno()],
                cwd=folder or home,
                env=env if exact else worker_environment(python, home, env),
                start_new_session=True,
            )
        finally:
            theirs.close()
            os.close(self._output.write_end)
        self._importing = True

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def load(
        self,
        modules: Sequence[str],
        preload: Sequence[str],
        search_path: Sequence[str],
        limit: float,
        warm_up: WarmUp | None = None,
    ) -> None:
        """Import modules for later workers to inherit. Those of `preload` may fail to import."""
        what = f"importing {', '.join(modules) or 'the worker'}"
        request = Import(modules, preload, search_path, str(self.home), warm_up)
        loop = asyncio.get_running_loop()
        self._importing = True
        self._socket.setblocking(False)
        line = b""
        try:
            async with asyncio.timeout(limit):
                await loop.sock_sendall(self._socket, encode(request))
                while not line.endswith(b"\n"):
                    line += (data := await loop.sock_recv(self._socket, 1 << 16))
                    if not data:
                        raise ConnectionError
        except TimeoutError:
            self.close()
            raise TrialError(f"{what} took more than {limit:g} s.") from None
        except OSError:
            self.close()
            why = FLOOD_MESSAGE if self._flooded else "ended the interpreter"
            raise TrialError(f"{what} {why}.{self._output.last_words}") from None
        self._importing, self._samples = False, 0
        self._socket.settimeout(_REPLY_SECONDS)
        reply = decode(line)
        self.threads = reply.threads
        if reply.problem:
            raise raised_for(reply.problem, f"{what} failed")

    def fork(self, channel: int, output: int, fresh: bool, env: Mapping[str, str]) -> int:
        pid: int = self._request(Fork(fresh, dict(env)), [channel, output])
        self._children.add(pid)
        return pid

    def sample(self, pid: int) -> None:
        """Offer a worker that has done its work, as an example of what later ones will write to."""
        if pid in self._children and self._samples < SAMPLED_WORKERS:
            self._samples += 1
            self._request(Sample(pid), [])

    def reap(self, pid: int) -> int | None:
        """SIGKILL a worker's process group and wait for it. None if the template is gone."""
        try:
            status: int = self._request(Reap(pid), [])
        except TrialError:
            return None
        self._children.discard(pid)
        return status

    def close(self) -> None:
        # On losing its connection the template kills every descendant, and then exits.
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if self._importing else 10)
        if self._process.returncode != 0:
            self._kill_groups()
        self._children.clear()
        self._output.close()
        shutil.rmtree(self.home, ignore_errors=True)

    def _kill_groups(self) -> None:
        leader = {self._process.pid} if self._process.returncode is None else set()
        for group in leader | self._children:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
        self._process.wait()

    def _on_flood(self) -> None:
        self._flooded = True
        self._kill_groups()

    def _request(self, request: Message, descriptors: list[int]) -> Any:
        try:
            socket.send_fds(self._socket, [encode(request)], descriptors)
            return decode(self._socket.recv(1 << 12)).value
        except (OSError, ValueError):
            self.close()
            raise TrialError("the template process died during the trial.") from None
