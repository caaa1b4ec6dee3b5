"""Retakes page.png. It needs the web extra, playwright, and chromium on PATH.

python docs/retake_page.py
"""

import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH = 1240
COLOURS = 192  # A palette keeps the file small.


def photograph(address: str) -> bytes:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 760}, device_scale_factor=1.5)
        page.goto(address)
        page.get_by_role("button", name="Seeing is not doing").click()
        page.wait_for_selector(".row", timeout=120_000)
        page.get_by_text("Derivation").click()
        sentence = page.locator("mark", has_text="We spray 90%").bounding_box()
        page.mouse.move(sentence["x"] + sentence["width"] / 2, sentence["y"] + 8)
        return page.screenshot(full_page=True, animations="disabled")


if __name__ == "__main__":
    command = [sys.executable, "-m", "butfor", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            picture = photograph(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image = image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    image.save(Path(__file__).with_name("page.png"), optimize=True)
