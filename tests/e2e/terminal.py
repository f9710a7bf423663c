"""A real terminal: one pane of a private tmux server."""

import re
import shlex
import signal
import subprocess

from lab import LabError, wait_until

CONFIG = """
set -g status off
set -g remain-on-exit on
set -g default-shell /bin/sh
set -g default-terminal tmux-256color
set -s escape-time 0
set -s set-clipboard on
"""


class Terminal:
    """Runs a command, given as a list or as a line for sh. The pane outlives it."""

    def __init__(self, janitor, socket, command, size, env, cwd):
        self._tmux = ["tmux", "-u", "-S", str(socket)]
        config = socket.with_suffix(".conf")
        config.write_text(CONFIG)
        self._server = janitor.spawn([*self._tmux, "-f", config, "-D"], signal.SIGTERM, env=env,
                                     cwd=cwd, stdout=subprocess.DEVNULL)
        wait_until(lambda: subprocess.run([*self._tmux, "-N", "show", "-s"], env=env,
                                          capture_output=True).returncode == 0, "tmux to start")
        self._env = env
        line = command if isinstance(command, str) else "exec " + shlex.join(map(str, command))
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd, line)

    def tmux(self, *args):
        return subprocess.run([*self._tmux, *map(str, args)], env=self._env, check=True, timeout=30,
                              stdout=subprocess.PIPE, encoding="utf-8", errors="replace").stdout

    def variable(self, name):
        """One of tmux's format variables, such as alternate_on, cursor_flag or pane_tty."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    @property
    def pid(self):
        return int(self.variable("pane_pid"))

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def press(self, *keys):
        """Takes tmux's names for keys: q, Enter, Escape, Left, C-z, F1."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def wait_for(self, wanted, timeout=30):
        """Returns the screen once it holds a text, matches a compiled pattern or passes a test."""
        def showing():
            screen = self.screen()
            if isinstance(wanted, str):
                return wanted in screen and screen
            return (wanted.search if isinstance(wanted, re.Pattern) else wanted)(screen) and screen

        return self._wait(showing, repr(wanted), timeout)

    def wait_for_exit(self, timeout=30):
        """Returns the exit status, or minus the signal's number."""
        def ended():
            self._server.send_signal(signal.SIGCHLD)  # tmux 3.3 now and then misses the real one
            status, signum = self.variable("pane_dead_status}:#{pane_dead_signal").split(":")
            return status or (signum and f"-{signum}")

        return int(self._wait(ended, "the command to end", timeout))

    def _wait(self, probe, what, timeout):
        try:
            return wait_until(probe, what, timeout)
        except LabError as error:
            raise AssertionError(f"{error}; the screen is:\n{self.screen()}") from None
