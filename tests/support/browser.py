"""Chromium, for the dashboard."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from programs import REPOSITORY

SCREENSHOTS = REPOSITORY / "build/screenshots"
expect.set_options(timeout=30_000)


@pytest.fixture
def browse():
    """Opens a page. The test fails if a script does, or if it asks another host for anything."""
    faults = []

    def open_page(url, user, password, **options):
        host = urlsplit(url).hostname
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"],
        )
        page = browser.new_page(
            http_credentials={"username": user, "password": password},
            viewport={"width": 1280, "height": 800},
            **options,
        )
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: urlsplit(sent.url).hostname != host and faults.append(sent))
        page.goto(url)
        return page

    with sync_playwright() as playwright:
        yield open_page
    assert faults == []


def card(page, title):
    return page.get_by_role("region", name=title)


def tile(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).locator("dd")


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def photograph(page, name):
    """Leaves a picture in build/screenshots, for people to look at."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it is too wide"
    page.screenshot(path=SCREENSHOTS / f"{name}.png", full_page=True)
