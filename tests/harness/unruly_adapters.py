"""Adapters that misbehave. Tests copy this file into a folder as its conftest.py."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from resume_conformance import Finished, Target
from resume_conformance.adapters.reference.engine import Engine


class Sleeps(Engine):
    def recover(self, run):
        time.sleep(600)


class Deadlocks(Engine):
    def recover(self, run):
        threading.Event().wait()


class AwaitsNothing(Engine):
    async def recover(self, run):
        await asyncio.Event().wait()


class Exits(Engine):
    def recover(self, run):
        os._exit(0)


class Floods(Engine):
    def recover(self, run):
        while True:
            print("x" * 10_000)


class Slips(Engine):
    def recover(self, run):
        return self.no_such_method()


class LeavesGrandchildren(Engine):
    def start(self, run):
        sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        subprocess.Popen(sleeper)
        subprocess.Popen(sleeper, start_new_session=True)
        return super().start(run)


class Waits(LeavesGrandchildren):
    """Tells the test that a trial is under way, and stays there."""

    def recover(self, run):
        Path(os.environ["UNDER_WAY"]).touch()
        time.sleep(600)


class KillsTemplate(Engine):
    def recover(self, run):
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(600)


class KillsPytestWorker(Engine):
    def recover(self, run):
        template = Path(f"/proc/{os.getppid()}/stat").read_text()
        os.kill(int(template.rpartition(")")[2].split()[1]), signal.SIGKILL)
        time.sleep(600)


class Leaks(Engine):
    def recover(self, run):
        secret = os.environ["SHOP_SECRET"]
        raise RuntimeError(
            f"redis://me:hunter22@db/0 {secret} \x1b[31m<b>|{os.getenv('X_API_KEY')}"
        )


class FailsOnce(Engine):
    def recover(self, run):
        marker = Path(os.environ["FAILED_ONCE"])
        if not marker.exists():
            marker.touch()
            raise RuntimeError("not this time")
        return super().recover(run)


class SkipsOnce(Engine):
    """Does nothing in its second run, which is the first after the harness's clean one."""

    def start(self, run):
        with Path(os.environ["STARTS"]).open("a") as starts:
            starts.write("x")
            if starts.tell() == 2:
                return Finished({})
        return super().start(run)


class SkipsThenExits(SkipsOnce):
    """Breaks down in every run after the one that it skipped."""

    def start(self, run):
        starts = Path(os.environ["STARTS"])
        if starts.exists() and starts.stat().st_size == 2:
            os._exit(0)
        return super().start(run)


class Regresses(Engine):
    def recover(self, run):
        return self.begin() if os.environ.get("REGRESS") else super().recover(run)


class SeedBound(Engine):
    def recover(self, run):
        return self.begin() if os.environ.get("PYTHONHASHSEED") == "2" else super().recover(run)


def resume_conformance_targets():
    classes = [c for c in globals().values() if isinstance(c, type) and issubclass(c, Engine)]
    return [
        *(Target(f"unruly/{c.__name__.lower()}", f"conftest:{c.__name__}") for c in classes),
        *(Target(f"import/{m}", f"{m}:Engine") for m in ("raises", "hangs", "quits", "threads")),
        Target("absent/one", "absent:Adapter", requires=["no-such-framework>=2"]),
    ]
