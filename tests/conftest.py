import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.needs import missing

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        missing("Other people's recordings and answers are not in ../shared/data.")
    return SHARED_DATA


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            missing("Install chromium, or run: .venv/bin/playwright install chromium")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
