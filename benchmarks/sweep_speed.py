"""How fast a sweep is: python benchmarks/sweep_speed.py [checkout] [refunds] [warm] [growth]

`checkout` and `refunds` sweep those examples beside commit 0049a68, whose every start is cold: on
its points, and with every fault. `warm` compares a command's point with the fixture's. `growth`
compares a loop of 100 calls with one of 10.
"""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median

from common import (
    BASE,
    COMMAND,
    ROOT,
    cost_of,
    flags,
    run_quietly,
    seconds,
    trials_in,
    unpacked_base,
)

SWEEP = [*COMMAND, "sweep"]
KILLS = ["*/before", "*/after"]
FIXTURE = f"""
from checkout import recover, start

def test_checkout(crash_sweep):
    crash_sweep(start, recover, point={KILLS}, workers=1, out="fixture")
"""
LOOP = """
import os, sys
from http.client import HTTPConnection

service = HTTPConnection(os.environ["RESUME_SERVICE_URL"].removeprefix("http://"), timeout=30)
for number in range(int(sys.argv[1])):
    key = f"{os.environ['RESUME_RUN_ID']}-{number}"
    service.request("POST", "/charges", f'{{"order": {number}}}', {"Idempotency-Key": key})
    if (response := service.getresponse()).status != 200:
        sys.exit(1)
    response.read()
"""


def checkout(folder: Path) -> bool:
    return beside_the_base("checkout", folder, 8)


def refunds(folder: Path) -> bool:
    return beside_the_base("refund-service", folder, 4)


def beside_the_base(example: str, folder: Path, least: float) -> bool:
    base = unpacked_base(folder)

    def swept(root: Path, *more: str) -> tuple[float, list[str]]:
        words = [*SWEEP, "--config", "sweep.toml", "--out", str(out := folder / "report"), *more]
        env = os.environ | {"PYTHONPATH": str(root / ".src")} if root is base else None
        took = seconds(partial(run_quietly, words, str(root / "examples" / example), env))
        points = [trial["scenario"] for trial in trials_in(out)]
        (out / "results.json").unlink()
        return took, points

    old, points = swept(base, "--thorough")
    print(f"{example} at {BASE}: {len(points)} points in {old:.1f} s", flush=True)
    with database() if example == "refund-service" else nullcontext():
        whole, every = swept(ROOT)
        print(f"  All {len(every)} of today's: {whole:.1f} s, or {whole / old:.2f} (at most 0.6)")
        same = [point for point in points if point in every]
        new, _ = swept(ROOT, *flags("--point", same))
    faster = (old / len(points)) / (new / len(same))
    print(f"  The {len(same)} that both have: {new:.1f} s, or {faster:.1f} times as fast", end="")
    print(f" (at least {least})", flush=True)
    return faster >= least and whole / old <= 0.6


def warm(folder: Path) -> bool:
    """The median time of a kill's run, one at a time."""
    example = ROOT / "examples" / "checkout"
    (folder / "test_checkout.py").write_text(FIXTURE)
    pytest = [sys.executable, "-m", "pytest", "test_checkout.py", "-o", f"pythonpath={example}"]
    run_quietly(pytest, str(folder))
    words = ["--config", "sweep.toml", "-n", "1", "--out", str(folder / "command")]
    run_quietly([*SWEEP, *words, *flags("--point", KILLS)], str(example))
    command, fixture = (
        median(t["seconds"] for t in trials_in(folder / name)) for name in ("command", "fixture")
    )
    print(f"A warm point takes {command * 1000:.0f} ms, and the fixture's {fixture * 1000:.0f} ms")
    print(f"  Ratio {command / fixture:.2f} (at most 1.5)", flush=True)
    return bool(command / fixture <= 1.5)


def growth(folder: Path) -> bool:
    (folder / "loop.py").write_text(LOOP)
    figures = []
    for calls in ("10", "100"):
        line = shlex.join([sys.executable, "loop.py", calls])
        cost = cost_of([*SWEEP, "--start", line, "--recover", line, "--out", calls], str(folder))
        figures.append(
            (cost.seconds, (folder / calls / "results.json").stat().st_size / 1e6, cost.megabytes)
        )
    for name, few, many in zip(
        ("Seconds", "results.json, MB", "Memory, MB"), *figures, strict=True
    ):
        print(f"{name}: {many:.1f} for 100 calls, and {few:.1f} for 10. Ratio {many / few:.1f}")
    return all(many / few <= 12 for few, many in zip(*figures, strict=True))


@contextmanager
def database() -> Iterator[None]:
    example = str(ROOT / "examples" / "refund-service")
    run_quietly(["sh", "db.sh", "up"], example)
    try:
        yield
    finally:
        run_quietly(["sh", "db.sh", "down"], example)


def main() -> int:
    parts = {part.__name__: part for part in (checkout, refunds, warm, growth)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    # Without bytecode, this would time the compiler.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        met = [parts[name](Path(folder)) for name in sys.argv[1:] or parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
