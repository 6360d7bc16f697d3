"""The page of a full matrix must open in under a second, and grow no worse than linearly.

Run: python benchmarks/page_opening.py RESULTS
RESULTS are those of a default run. It needs Chromium, and Playwright from the `test` extra.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright
from report_scaling import LIMIT, resized

from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results_file import load_results

ROUNDS = 5
# From the start of the navigation until the script has run and a frame has been drawn.
_DRAWN = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)


def seconds_to_open(browser: Browser, path: Path) -> float:
    page = browser.new_page()
    page.goto(path.as_uri())
    milliseconds: float = page.evaluate(_DRAWN)
    page.close()
    return milliseconds / 1000


def main() -> int:
    results = load_results(Path(sys.argv[1]))
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    seconds = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        print(f"{'trials':>7} {'page MB':>8} {'opens in s':>11}")
        for sized in (results, resized(results, 10 * len(results.trials))):
            path = Path(scratch, "index.html")
            size = path.write_bytes(render_page(sized))
            seconds.append(median(seconds_to_open(browser, path) for _ in range(ROUNDS)))
            print(f"{len(sized.trials):7} {size / 1e6:8.1f} {seconds[-1]:11.2f}")
    print(f"time x{seconds[1] / seconds[0]:.1f} (limit x{LIMIT})")
    return int(seconds[0] >= 1 or seconds[1] / seconds[0] > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
