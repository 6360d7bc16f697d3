"""What a sweep costs: against the program's own runs, and as it grows.

Run: python benchmarks/sweep_cost.py [point] [growth]
"""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import COMMAND, ROOT, run_quietly, seconds

LIMIT, PAGE_LIMIT, ROUNDS = 1.3, 5_000_000, 3
CHECKOUT = ROOT / "examples" / "checkout"
START, RECOVER = ([sys.executable, str(CHECKOUT / "checkout.py"), n] for n in ("start", "recover"))
SWEEP = [*COMMAND, "sweep", "--start", shlex.join(START), "--recover", shlex.join(RECOVER)]
# It saves nothing and repeats every call under its key, which makes the longest histories.
MANY_CALLS = """
import os, sys
from http.client import HTTPConnection

service = HTTPConnection(os.environ["RESUME_SERVICE_URL"].removeprefix("http://"))
for number in range(int(sys.argv[1])):
    key = f"{os.environ['RESUME_RUN_ID']}-{number}"
    service.request("POST", f"/calls/{number}", b'{"amount": 4200}', {"Idempotency-Key": key})
    service.getresponse().read()
"""


def point(folder: Path) -> bool:
    """The checkout's last three points. The first one's line also waits for a clean run."""
    swept = own = 0.0
    for _ in range(ROUNDS):
        with subprocess.Popen(SWEEP, cwd=folder, stdout=subprocess.PIPE, text=True) as sweep:
            assert sweep.stdout
            ends = [time.perf_counter() for line in sweep.stdout if " of 4  safe " in line]
        if len(ends) != 4:
            sys.exit("The checkout's sweep did not give 4 safe points.")
        swept += ends[-1] - ends[0]
        own += sum(map(own_runs, ["/v1/payment_intents", "/emails", "/emails"]))
    points = 3 * ROUNDS
    print(f"A point: {swept / points:.2f} s, and {own / points:.2f} s for its runs with no harness")
    return within_limit(swept / own)


def own_runs(fatal_path: str) -> float:
    """The seconds of a start that a bare server kills at this call, and of its recovery."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == fatal_path and start.returncode is None:
                return start.kill()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"id": "id_1"}')
            return None

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with tempfile.TemporaryDirectory() as state:
            env = os.environ | {"RESUME_STATE_DIR": state, "RESUME_RUN_ID": "run"}
            env["RESUME_SERVICE_URL"] = f"http://127.0.0.1:{server.server_port}"
            env["NO_PROXY"] = env["no_proxy"] = "127.0.0.1"
            began = time.perf_counter()
            start = subprocess.Popen(START, env=env)
            if start.wait() >= 0:
                sys.exit(f"The checkout was not killed at {fatal_path}.")
            run_quietly(RECOVER, state, env)
            took = time.perf_counter() - began
        server.shutdown()
    return took


def growth(folder: Path) -> bool:
    """Ten times the calls make ten times the points, each with ten times the requests."""
    (folder / "calls.py").write_text(MANY_CALLS)
    figures = []
    for calls in (10, 100):
        program = shlex.join([sys.executable, "-S", "calls.py", str(calls)])
        words = [*COMMAND, "sweep", "--start", program, "--recover", program, "--out", str(calls)]
        took = seconds(partial(run_quietly, words, str(folder)))
        sizes = [(folder / str(calls) / n).stat().st_size for n in ("results.json", "index.html")]
        figures.append((took, *(size / 1e6 for size in sizes)))
    names = ("Seconds", "results.json, MB", "index.html, MB")
    for name, few, many in zip(names, *figures, strict=True):
        print(f"{name}: {many:.2f} for 100 calls, and {few:.2f} for 10. Ratio {many / few:.1f}")
    return sizes[-1] < PAGE_LIMIT


def within_limit(ratio: float) -> bool:
    print(f"  Ratio {ratio:.2f} (limit {LIMIT})", flush=True)
    return ratio <= LIMIT


def main() -> int:
    parts = {part.__name__: part for part in (point, growth)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    # Without bytecode, this would time the compiler.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        met = [parts[name](Path(folder)) for name in sys.argv[1:] or parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
