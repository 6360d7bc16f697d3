"""Takes docs/report.png from a results file. Usage: update_picture.py RESULTS

It needs Chromium, and Playwright from the `test` extra.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import FloatRect, sync_playwright

from resume_conformance.reports.files import write_atomically
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results_file import load_results

WIDTH = 1280
MATRIX_ROWS = 4

html = render_page(load_results(Path(sys.argv[1]))).decode()
chromium = shutil.which("chromium") or shutil.which("chromium-browser")
with sync_playwright() as driver:
    browser = driver.chromium.launch(executable_path=chromium)
    page = browser.new_page(viewport={"width": WIDTH, "height": 2000})
    page.set_content(html)
    last = page.locator(".matrix tbody tr").all()[:MATRIX_ROWS][-1].bounding_box()
    assert last, "the matrix is not visible"
    area: FloatRect = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"]}
    write_atomically(Path(__file__).with_name("report.png"), page.screenshot(clip=area))
