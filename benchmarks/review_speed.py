"""Time the review page and the CSV export on a survey of 50,000 photos and 45,000 findings.

The findings that are looked at are real, in byte-distinct copies of the photos given. The rest
are rows with lower scores, 20 to each tower. It needs Chromium.

    python benchmarks/review_speed.py FULL_SIZE_PHOTOS
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from long_line import grow
from playwright.sync_api import sync_playwright

import linepatrol

PHOTOS, FINDINGS, TOWERS, REAL, STEPS = 50_000, 45_000, 2500, 40, 25
SHOWN = "body[aria-busy=false] #viewer[aria-busy=false] img"
# From the key to the frame in which another finding is on show, with its photo.
NEXT = """(shown) => new Promise((done, fail) => {
  setTimeout(() => fail(new Error("No next photo was shown.")), 20000);
  const [start, from] = [performance.now(), location.hash];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "c", bubbles: true }));
  const look = () => (location.hash !== from && document.querySelector(shown)
    ? done(performance.now() - start) : requestAnimationFrame(look));
  requestAnimationFrame(look);
})"""


def build(source: Path, home: Path) -> Path:
    originals = sorted(source.glob("*.[jJ][pP][gG]"))
    for n in range(REAL):
        # A tower each, or matching would make one finding of a photo's copies.
        (path := home / f"photos/T{n}/{n}.jpg").parent.mkdir(parents=True)
        path.write_bytes(originals[n % len(originals)].read_bytes() + b"%d" % n)
    survey = linepatrol.inspect(home / "photos", home / "survey", towers_from_folders=True)
    if len(survey.findings) <= STEPS:
        sys.exit(
            f"These photos give only {len(survey.findings)} findings; over {STEPS} are needed."
        )
    grow(survey.folder, TOWERS, PHOTOS, FINDINGS - len(survey.findings))
    return survey.folder


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        survey, started = build(Path(sys.argv[1]), Path(scratch)), time.perf_counter()
        export = ["linepatrol", "export", survey, "-o", f"{scratch}/a.csv"]
        subprocess.run(export, check=True, stderr=subprocess.DEVNULL)
        print(f"CSV export: {time.perf_counter() - started:.1f} s")
        command = ["linepatrol", "review", survey, "--no-browser"]
        os.environ["XDG_STATE_HOME"] = scratch  # to keep it out of the recent surveys
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1600, "height": 900})
                address, started = server.stdout.readline().strip(), time.perf_counter()
                page.goto(address)
                page.wait_for_function(f"() => document.querySelector('{SHOWN}')")
                print(f"First screen, with its photo: {time.perf_counter() - started:.2f} s")
                times = [
                    page.wait_for_timeout(1000) or page.evaluate(NEXT, SHOWN) for _ in range(STEPS)
                ]
                middle, most = np.percentile(times, [50, 100])
                print(f"Confirm, to the next photo: {middle:.0f} ms, at most {most:.0f}")
                started = time.perf_counter()
                page.keyboard.press("t")
                page.wait_for_selector("body[aria-busy=false] #map svg")
                print(f"The map: {time.perf_counter() - started:.2f} s")
            finally:
                server.kill()  # or it would write the report of 45,000 findings first


if __name__ == "__main__":
    main()
