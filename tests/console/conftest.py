from contextlib import ExitStack

import pytest

from tests.console.tab import Tab
from tests.console.window import Window
from tests.fleet.conftest import lasting_plane, new_company, served  # noqa: F401
from tests.support import needs


@pytest.fixture
def tab(served):  # noqa: F811
    """`tab("olga", "officer")` is signed in, and `tab()` is a stranger."""

    def open_tab(user=None, role="officer", **options):
        opened = tabs.enter_context(Tab(served.plane.url, **options))
        return opened.sign_in(served.plane.token(user, role=role)) if user else opened

    with ExitStack() as tabs:
        yield open_tab


# Not for the session: Playwright's event loop would get in the way of other modules' own.
@pytest.fixture(scope="module")
def chromium():
    """Its headless build, which loads a page in less than half the time of the whole browser."""
    program = needs.need_program("chromium-headless-shell")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with needs.need_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[only_loopback])


@pytest.fixture
def window(chromium):
    """Opens a window with cookies of its own."""

    def open_window(url, width=1280, **options):
        context = chromium.new_context(viewport={"width": width, "height": 800}, **options)
        return Window(context, url)

    yield open_window
    for context in chromium.contexts:
        context.close()
