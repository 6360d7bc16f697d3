"""Sweeps examples/refund-service: each correct form must be safe, and each bug found, every time.

A correct form is swept whole. A bug is tried at its point, or swept whole with --whole. Other
arguments, such as --point, go to the sweep.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import COMMAND
from sweep_speed import database

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "refund-service"
CORRECT = ("keys", "look-up", "outbox")
BUGS = {
    "ledger-twice": ("write-11/after", "verify-failed"),
    "mail-twice": ("post-api-chat-postmessage/before", "no-key"),
    "new-key-on-retry": ("post-v1-refunds/lost-response", "key-changed"),
    "key-from-tool-call": ("post-v1-refunds/after", "key-changed"),
    "double-click": ("reply/race", "consumed-twice"),
    "approval-in-memory": ("reply/parked", "pause-lost"),
}


def as_expected(form: str, flags: list[str], folder: Path) -> bool:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env, began = os.environ | {"PATH": path, "REFUND_FORM": form}, time.monotonic()
    words = [*COMMAND, "sweep", "--config", "sweep.toml", "--out", str(folder), *flags]
    done = subprocess.run(words, cwd=EXAMPLE, env=env, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if done.returncode not in (0, 1):
        print(f"{form}: exit status {done.returncode}\n{done.stdout}{done.stderr}", flush=True)
        return False
    trials = json.loads((folder / "results.json").read_bytes())["trials"]
    found = {(t["scenario"], finding["code"]) for t in trials for finding in t["findings"]}
    right = BUGS[form] in found if form in BUGS else not found
    print(
        f"{form}: {len({point for point, _ in found})} of {len(trials)} points unsafe, "
        f"in {seconds:.0f} s",
        *([] if right else [f"NOT AS EXPECTED\n{done.stdout}"]),
        flush=True,
    )
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("repeats", type=int, help="how often to sweep each form")
    parser.add_argument("--form", action="append", choices=[*CORRECT, *BUGS], help="only this one")
    parser.add_argument("--whole", action="store_true", help="try every point of a bug too")
    args, flags = parser.parse_known_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as folder, database():
        for form in args.form or [*CORRECT, *BUGS]:
            point = ["--point", BUGS[form][0]] if form in BUGS and not args.whole else []
            for _ in range(args.repeats):
                outcomes.append(as_expected(form, [*point, *flags], Path(folder)))
    print(f"{sum(outcomes)} of {len(outcomes)} sweeps were as expected")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
