"""The real agents, set up in a sandbox to talk to the scripted model and to nothing else.

Each has `ask(prompt, *flags)`, one turn without a screen that gives a `Run`, and `chat(*flags)`,
a `Terminal` that is ready for a prompt. Both take `cwd`, a project folder that they create and
have the agent trust. Settings files that exist already are kept.
"""

import json

import tomlkit

from tests.support import needs
from tests.support.rig.model import URL
from tests.support.rig.sandbox import AGENT_PATH, HOME
from tests.support.rig.terminal import Terminal
from tests.support.rig.waiting import wait_until

PROJECT = f"{HOME}/work/project"


class Agent:
    program: str
    ready: tuple[str, ...]  # the screen shows one of these once a prompt can be typed

    def __init__(self, sandbox):
        if not any((folder / self.program).exists() for folder in AGENT_PATH):
            needs.missing(f"the agent {self.program}")
        self.sandbox = sandbox
        self.set_up()

    def set_up(self):
        pass

    def trust(self, project):
        pass

    def start(self, *arguments, cwd=PROJECT, **options):
        self._prepare(cwd)
        return self.sandbox.start(self.program, *arguments, cwd=cwd, **options)

    def run(self, *arguments, expect=0, **options):
        """Any of the agent's own commands."""
        return self.start(*arguments, **options).wait(expect)

    def chat(self, *flags, cwd=PROJECT):
        self._prepare(cwd)
        terminal = Terminal(self.sandbox, self.program, *flags, cwd=cwd)
        terminal.wait_for(*self.ready)
        return terminal

    def _prepare(self, project):
        self.sandbox.path(project).mkdir(parents=True, exist_ok=True)
        self.trust(project)

    def _add_defaults(self, file, defaults, syntax=json):
        """Add what a settings file lacks. A file that lacks nothing is not rewritten."""
        settings = syntax.loads(self.sandbox.read(file)) if self.sandbox.path(file).exists() else {}
        if _fill(settings, defaults):
            self.sandbox.write(file, syntax.dumps(settings))


def _fill(settings, defaults):
    added = False
    for key, value in defaults.items():
        if key not in settings:
            settings[key], added = value, True
        elif isinstance(value, dict):
            added |= _fill(settings[key], value)
    return added


class Claude(Agent):
    program = "claude"
    ready = ("for shortcuts", "shift+tab")

    def set_up(self):
        self.sandbox.env |= {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        keys = {"approved": ["dummy"], "rejected": []}
        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": keys}
        self._add_defaults(".claude.json", state)

    def trust(self, project):
        trusted = {project: {"hasTrustDialogAccepted": True}}
        self._add_defaults(".claude.json", {"projects": trusted})

    def ask(self, prompt, *flags, **options):
        """Tools need a flag, such as `"--allowedTools", "Write"`."""
        return self.run("-p", prompt, *flags, **options)


class Codex(Agent):
    program = "codex"
    ready = ("scripted default",)

    def set_up(self):
        provider = {"name": "rig", "base_url": f"{URL}/v1", "wire_api": "responses"}
        settings = {
            "model": "scripted",
            "model_provider": "rig",
            "approval_policy": "never",
            "sandbox_mode": "danger-full-access",  # it is in the rig's sandbox already
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "model_providers": {"rig": provider},
            "memories": {"extract_model": "scripted", "consolidation_model": "scripted"},
        }
        self._add_defaults(".codex/config.toml", settings, tomlkit)

    def trust(self, project):
        trusted = {project: {"trust_level": "trusted"}}
        self._add_defaults(".codex/config.toml", {"projects": trusted}, tomlkit)

    def ask(self, prompt, *flags, **options):
        """The flags may be a subcommand: `"resume", ID`. The shell tool is `exec_command(cmd)`."""
        return self.run("exec", "--skip-git-repo-check", *flags, prompt, **options)

    def chat(self, *flags, **options):
        # The background server would first copy 400 MB of programs into the home.
        return super().chat("--no-daemon", *flags, **options)


class Gemini(Agent):
    program = "gemini"
    ready = ("Type your message",)

    def set_up(self):
        self.sandbox.env |= {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "model": {"name": "gemini-2.5-pro"},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self._add_defaults(".gemini/settings.json", settings)

    def trust(self, project):
        self._add_defaults(".gemini/trustedFolders.json", {project: "TRUST_FOLDER"})

    def ask(self, prompt, *flags, **options):
        """Tools that write need `"--yolo"`."""
        return self.run("-p", prompt, *flags, **options)


class OpenCode(Agent):
    program = "opencode"
    ready = ("Ask anything", "ctrl+p")

    def set_up(self):
        self.sandbox.env |= {
            "OPENCODE_DISABLE_MODELS_FETCH": "true",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "true",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "true",
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"}}},
            "autoupdate": False,
            "share": "disabled",
        }
        self._add_defaults(".config/opencode/opencode.json", settings)

    def ask(self, prompt, *flags, **options):
        return self.run("run", *flags, prompt, **options)


class McpClient:
    """Starts an MCP server in a sandbox and talks to it over its standard streams."""

    def __init__(self, sandbox, *command, **options):
        self.job = sandbox.start(*command, stdin=None, **options)
        self._sent = 0
        client = {"capabilities": {}, "clientInfo": {"name": "rig", "version": "1"}}
        self.request("initialize", protocolVersion="2025-06-18", **client)
        self._send(method="notifications/initialized")

    def call(self, tool, **arguments):
        """The text that a tool returns."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        return "\n".join(part["text"] for part in result["content"])

    def request(self, method, **params):
        self._sent += 1
        self._send(id=self._sent, method=method, params=params)
        reply = wait_until(self._reply, lambda: f"a reply to {method}: {self.job.err}")
        assert "result" in reply, reply
        return reply["result"]

    def close(self):
        self.job.process.stdin.close()
        self.job.wait()

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.job.process.stdin, flush=True)

    def _reply(self):
        assert self.job.process.poll() is None, self.job.err
        messages = map(json.loads, self.job.out.split("\n")[:-1])
        return next((message for message in messages if message.get("id") == self._sent), None)
