"""The web page, opened as a file in Chromium at a phone's width."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

NAME = "<img src=x onerror=alert(1)>|_%"

# The frame has a phone's width, which a headless window cannot.
DRIVER = """<iframe width=360 height=700 src="index.html"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, seen = {};
  const all = (selector) => [...page.querySelectorAll(selector)];
  const names = () => all("#official-stare tbody tr")
    .filter((row) => row.checkVisibility()).map((row) => row.cells[0].textContent);
  const choose = (name, value) => {
    page.forms[0].elements[name].value = value;
    page.forms[0].dispatchEvent(new Event("input"));
  };
  const sort = (name) => all("#official-stare button").find((b) => b.textContent == name).click();
  seen.ranked = names();
  seen.overflow = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  seen.loaded = frames[0].performance.getEntriesByType("resource").length + all("img").length;
  seen.heat = all(".heat td").map((cell) => [cell.textContent, cell.style.backgroundColor]);
  sort("F1"); sort("F1"); seen.rising = names();
  choose("method", "BET"); seen.filtered = names();
  choose("method", ""); choose("protocol", "cross-db"); seen.elsewhere = names();
  seen.boards = all(".board").filter((board) => board.checkVisibility()).map((board) => board.id);
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def test_the_page_sorts_filters_and_fits_a_phone(keeper, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not browser:
        pytest.skip("Chromium is not installed")
    scores = np.linspace(0.7, 0.8, 10)
    rows = [("alpha", scores), ("beta", scores + 0.1), (NAME, scores - 0.1)]
    keeper.add(
        [*(keeper.invented(*row) for row in rows), keeper.invented("beta", scores - 0.2, "drive")]
    )
    (keeper.folder / "driver.html").write_text(DRIVER)
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--allow-file-access-from-files"]
    flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [browser, *flags, "--dump-dom", (keeper.folder / "driver.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    (away, pale), (home, deep) = seen.pop("heat")
    assert (away, home, pale != deep) == ("0.550", "0.850", True)
    assert seen == {
        "ranked": ["beta", "alpha", NAME],
        "overflow": False,
        "loaded": 0,
        "rising": [NAME, "alpha", "beta"],
        "filtered": ["beta"],
        "elsewhere": [],
        "boards": ["cross-db-drive-to-stare"],
    }
