"""An interactive program in a sandbox, on a tmux screen."""

import itertools

from tests.support import needs
from tests.support.rig.sandbox import HOME
from tests.support.rig.waiting import wait_until

_numbers = itertools.count()


class Terminal:
    def __init__(self, sandbox, *command, cwd=HOME):
        self._sandbox = sandbox
        self._server = [needs.need_program("tmux"), "-u", "-L", f"screen-{next(_numbers)}"]
        # The last screen stays, so a program that fails at start can be seen to.
        keep_screen = ["start-server", ";", "set", "-g", "remain-on-exit", "on", ";"]
        self._tmux(*keep_screen, "new", "-d", "-x", "200", "-y", "60", "-c", cwd, "env", *command)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J").out

    def wait_for(self, *texts):
        """Wait until the screen shows one of `texts`."""

        def shown():
            ended, screen = self.has_ended(), self.screen
            found = any(text in screen for text in texts)
            assert found or not ended, f"ended without showing {texts}:\n{screen}"
            return found

        wait_until(shown, lambda: f"{texts} on this screen:\n{self.screen}")

    def press(self, *keys):
        """Keys by their tmux names: Enter, Escape, Up, C-c."""
        self._tmux("send-keys", *keys)

    def paste(self, text):
        self._tmux("load-buffer", "-", stdin=text)
        self._tmux("paste-buffer", "-p")

    def enter(self, line):
        """Put a line at the prompt, see it arrive, and submit it."""
        shown = self.screen.count(line[-30:])
        # Pasted, because agents take an Enter that follows fast typing for a line break.
        self.paste(line)
        wait_until(
            lambda: self.screen.count(line[-30:]) > shown,
            lambda: f"{line!r} on this screen:\n{self.screen}",
        )
        self.press("Enter")

    def has_ended(self):
        return self._tmux("display", "-p", "#{pane_dead}").out.strip() == "1"

    def quit(self, command="/quit"):
        self.enter(command)
        wait_until(self.has_ended, lambda: f"the end of the program:\n{self.screen}")
        self._tmux("kill-server")

    def _tmux(self, *arguments, **options):
        return self._sandbox.run(*self._server, *arguments, **options)
