"""What harness/worker/memory.py gains: a row with it, and with a copy in which it does nothing."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import COMMAND, ROOT, cost_of, run_quietly

PAIRS = 3
SWITCH_OFF = "\n\ndef _writable_mappings():\n    return ()\n"


def main() -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    words = [*COMMAND, "run", "--target", "langgraph/sync", "--out", "report"]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(ROOT / ".src", Path(folder) / "copy"))
        with (copy / "resume_conformance/harness/worker/memory.py").open("a") as module:
            module.write(SWITCH_OFF)
        run_quietly([sys.executable, "-m", "compileall", "-q", str(copy)], folder)
        without = os.environ | {"PYTHONPATH": str(copy)}
        pairs = [(cost_of(words, folder), cost_of(words, folder, without)) for _ in range(PAIRS)]
    for on, off in pairs:
        print(f"With: {on}\nWithout: {off}")
    ratio = median(on.cpu / off.cpu for on, off in pairs)
    print(f"Ratio of CPU time {ratio:.2f} (at most 0.95)")
    return int(ratio > 0.95)


if __name__ == "__main__":
    sys.exit(main())
