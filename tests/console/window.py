"""Real Chromium. Each page that a test looks at is checked for what any page must get right."""

import os
from pathlib import Path

# Read at import, before the autouse fixture clears the environment.
SCREENSHOTS = os.environ.get("MEMCAT_TEST_SCREENSHOTS")

_FLAWS = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const named = e => e.labels?.length || e.ariaLabel || e.textContent.trim();
  const ids = all('[id]').map(e => e.id);
  return [
    ...all('a, button, select, textarea, input:not([type=hidden])')
      .filter(e => !named(e)).map(e => 'no name: ' + e.outerHTML),
    ...ids.filter((id, at) => ids.indexOf(id) != at).map(id => 'id used twice: ' + id),
    ...all('script, iframe, [style], [onerror], main img').map(e => 'stray: ' + e.outerHTML),
    ...all('h1').length == 1 ? [] : ['not one main heading'],
    ...document.documentElement.scrollWidth > innerWidth ? ['wider than the window'] : [],
    ...all('.scroll').filter(e => innerWidth < 640 && e.scrollWidth > e.clientWidth)
      .map(e => 'cut off on a phone: ' + e.ariaLabel),
    ...getComputedStyle(document.body).margin == '8px' ? ['no style'] : [],
  ];
}"""


class Window:
    def __init__(self, context, url):
        self.url, self.page, self._complaints = url, context.new_page(), []
        self.page.on("console", self._note_message)
        self.page.on("dialog", lambda dialog: self._complaints.append(dialog.message))
        self.page.on("request", self._note_request)

    def sign_in(self, token, path=""):
        self.open(path)
        self.fill("Token", token)
        self.press("Sign in")
        return self

    def open(self, path):
        self.page.goto(f"{self.url}/console{path}")

    def fill(self, label, text):
        self.page.get_by_label(label).fill(text)

    def control(self, name):
        link, button = (self.page.get_by_role(r, name=name, exact=True) for r in ("link", "button"))
        return link.or_(button)

    def press(self, name):
        with self.page.expect_navigation():
            self.control(name).first.click()

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.control(name).click()
        started.value.save_as(file := folder / started.value.suggested_filename)
        return file

    def row(self, heading):
        header = self.page.get_by_role("rowheader").get_by_text(heading, exact=True)
        return " ".join(self.page.get_by_role("row").filter(has=header).inner_text().split())

    @property
    def text(self):
        return " ".join(self.page.locator("main").inner_text().split())

    def look(self, name):
        """Check the page and return its text. It is saved if screenshots are wanted."""
        if SCREENSHOTS:
            file = Path(SCREENSHOTS, f"{name}.png")
            self.page.screenshot(path=file, full_page=True, caret="initial")
        flaws = self.page.evaluate(_FLAWS) + self._complaints
        assert not flaws, (name, flaws)
        return self.text

    def _note_message(self, message):
        # The content policy's violations are errors, and so is a form that was turned down.
        if message.type == "error" and "status of 4" not in message.text:
            self._complaints.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith((self.url, "data:")):
            self._complaints.append(f"loaded from elsewhere: {request.url}")
