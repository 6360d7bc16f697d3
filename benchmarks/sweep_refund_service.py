"""Sweeps examples/refund-service: each correct form must be safe, and each bug found, every time.

A correct form is swept whole, in at most 10 minutes, or 3 without --thorough. A bug is tried at its
point, or swept whole with --whole. Other arguments, such as --point, go to the sweep.
"""

import argparse
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from common import COMMAND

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
# Its own command listens on every address, and its store is one file in /tmp for all its runs.
LOCALSTRIPE = """
import socket, sys
from aiohttp import web
from localstripe import resources, server
resources.Store.dump_to_disk = lambda self: None
web.run_app(server.app, sock=socket.socket(fileno=int(sys.argv[1])), print=None)
"""
# localstripe refunds only a charge that it knows, so each run's set-up makes one.
CHARGE = """
import sys, stripe
stripe.api_key, stripe.api_base, stripe.enable_telemetry = "sk_test_dummy", sys.argv[1], False
card = {"number": "4242424242424242", "exp_month": 12, "exp_year": 2099, "cvc": "123"}
customer = stripe.Customer.create(source=stripe.Token.create(card=card).id)
print(stripe.Charge.create(customer=customer.id, amount=4200, currency="usd").id)
"""


@contextmanager
def localstripe(folder: Path) -> Iterator[list[str]]:
    """Runs it on loopback, and yields the flags that make it the upstream of Stripe's routes."""
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    upstream, route = f'upstream = "{url}"', 'path = "POST /v1/refunds"'
    config = (EXAMPLE / "sweep.toml").read_text().replace(route, f"{route}\n{upstream}")
    (folder / "sweep.toml").write_text(config.replace('lists = "POST /v1/refunds"', upstream))
    (folder / "charge.py").write_text(CHARGE)
    charge = shlex.join([sys.executable, str(folder / "charge.py"), url])
    setup = f"charge=$({charge}) && REFUND_CHARGE=$charge sh db.sh start"
    words = [sys.executable, "-c", LOCALSTRIPE, str(listener.fileno())]
    with listener, subprocess.Popen(words, pass_fds=[listener.fileno()]) as server:
        try:
            yield ["--config", str(folder / "sweep.toml"), "--setup", setup]
        finally:
            server.terminate()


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
    limit = 180 if "--no-thorough" in flags else 600
    print(
        f"{form}: {len({point for point, _ in found})} of {len(trials)} points unsafe, "
        f"in {seconds:.0f} s ({seconds / limit:.2f} of the limit)",
        *([] if right else [f"NOT AS EXPECTED\n{done.stdout}"]),
        flush=True,
    )
    return right and seconds < limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("repeats", type=int, help="how often to sweep each form")
    parser.add_argument("--form", action="append", choices=[*CORRECT, *BUGS], help="only this one")
    parser.add_argument("--whole", action="store_true", help="try every point of a bug too")
    parser.add_argument("--localstripe", action="store_true", help="needs pip install localstripe")
    args, flags = parser.parse_known_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        upstream = servers.enter_context(localstripe(Path(folder))) if args.localstripe else []
        for form in args.form or [*CORRECT, *BUGS]:
            point = ["--point", BUGS[form][0]] if form in BUGS and not args.whole else []
            for _ in range(args.repeats):
                outcomes.append(as_expected(form, [*upstream, *point, *flags], Path(folder)))
    print(f"{sum(outcomes)} of {len(outcomes)} sweeps were as expected, and in time")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
