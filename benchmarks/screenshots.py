"""Take the README's screenshots, of the drawn flight. It needs Chromium.

python benchmarks/screenshots.py docs/pictures
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright


def main() -> None:
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as demo, sync_playwright() as playwright:
        subprocess.run(["linepatrol", "demo", "-o", demo], check=True)
        command = ["linepatrol", "review", f"{demo}/survey", "--no-browser", "--name", "reviewer"]
        os.environ["XDG_STATE_HOME"] = demo  # to keep it out of the recent surveys
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 800})
                page.goto(server.stdout.readline().strip())
                for name, keys in {"findings": "2 3", "towers": "t"}.items():
                    for key in keys.split():
                        page.wait_for_selector("body[aria-busy=false]")
                        page.keyboard.press(key)
                    page.wait_for_timeout(2000)
                    page.screenshot(path=folder / f"{name}.jpg", quality=85)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
