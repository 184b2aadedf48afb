"""The real agents that .ci/install-more-agents installs. They have `ask` as those in agents.py."""

from tests.support.rig.agents import Agent
from tests.support.rig.model import URL

MODEL = "claude-sonnet-4-5"


class Pi(Agent):
    program = "pi"

    def set_up(self):
        self.sandbox.env |= {"ANTHROPIC_API_KEY": "dummy", "PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        self._add_defaults(".pi/agent/models.json", {"providers": {"anthropic": {"baseUrl": URL}}})

    def ask(self, prompt, *flags, **options):
        model = ("--provider", "anthropic", "--model", MODEL)
        return self.run(*model, *flags, "-p", prompt, **options)


class Hermes(Agent):
    program = "hermes"

    def set_up(self):
        model = {"default": MODEL, "provider": "custom", "base_url": URL, "api_key": "dummy"}
        settings = {
            "model": model | {"api_mode": "anthropic_messages"},
            # It would spend a minute trying to download more programs.
            "security": {"allow_lazy_installs": False, "tirith_enabled": False},
        }
        self._add_defaults(".hermes/config.yaml", settings)  # JSON is YAML too

    def ask(self, prompt, *flags, **options):
        return self.run("chat", "--quiet", *flags, "-q", prompt, **options)


class Qwen(Agent):
    program = "qwen"

    def set_up(self):
        self.sandbox.env |= {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_MODEL": MODEL,
            "QWEN_CODE_NO_RELAUNCH": "true",
        }
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self._add_defaults(".qwen/settings.json", settings)

    def ask(self, prompt, *flags, **options):
        """Tools that write need `"--yolo"`."""
        return self.run("--auth-type", "anthropic", *flags, "-p", prompt, **options)


class Kimi(Agent):
    program = "kimi"

    def set_up(self):
        self.sandbox.env |= {
            "KIMI_MODEL_NAME": MODEL,
            "KIMI_MODEL_API_KEY": "dummy",
            "KIMI_MODEL_BASE_URL": URL,
            "KIMI_MODEL_PROVIDER_TYPE": "anthropic",
            "KIMI_DISABLE_TELEMETRY": "1",
        }

    def ask(self, prompt, *flags, **options):
        return self.run(*flags, "-p", prompt, **options)
