"""What a secret looks like.

Each rule has a `trigger`: a loose pattern, valid for Hyperscan, that also matches in raw JSON.
The exact pattern is memcat's own or comes from detect-secrets.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Literal, NamedTuple

from .suspicion import Severity


class Rule(NamedTuple):
    name: str
    needs: str  # lower-case literals, one of which the text must hold
    trigger: str
    pattern: str = ""  # the secret is its last group, or all of it; the trigger if empty
    plugin: str = ""  # a detect-secrets class, whose patterns are used in place of `pattern`
    severity: Severity = "high"
    value: Literal["token", "password", "random"] = "token"  # which false alarms to expect


@cache
def exact_patterns(rule: Rule) -> list[re.Pattern[str]]:
    if not rule.plugin:
        return [re.compile(rule.pattern or rule.trigger)]
    return _library_patterns()[rule.plugin]


@cache
def _library_patterns() -> dict[str, list[re.Pattern[str]]]:
    """By class. Only the patterns are taken, so nothing can be verified over the network."""
    from detect_secrets.plugins.aws import AWSKeyDetector
    from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
    from detect_secrets.plugins.discord import DiscordBotTokenDetector
    from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
    from detect_secrets.plugins.jwt import JwtTokenDetector
    from detect_secrets.plugins.mailchimp import MailchimpDetector
    from detect_secrets.plugins.pypi_token import PypiTokenDetector
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.square_oauth import SquareOAuthDetector
    from detect_secrets.plugins.stripe import StripeDetector
    from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector
    from detect_secrets.plugins.twilio import TwilioKeyDetector

    detectors = (
        AWSKeyDetector(),
        AzureStorageKeyDetector(),
        DiscordBotTokenDetector(),
        GitLabTokenDetector(),
        JwtTokenDetector(),
        MailchimpDetector(),
        PypiTokenDetector(),
        SendGridDetector(),
        SlackDetector(),
        SquareOAuthDetector(),
        StripeDetector(),
        TelegramBotTokenDetector(),
        TwilioKeyDetector(),
    )
    return {type(detector).__name__: list(detector.denylist) for detector in detectors}


_T = "[A-Za-z0-9_-]"
_A = "[A-Za-z0-9]"


def _library(name: str, plugin: str, needs: str, trigger: str, severity: Severity = "high") -> Rule:
    return Rule(name, needs, trigger, plugin=plugin, severity=severity)


_FROM_LIBRARY = (
    _library(
        "aws-access-key",
        "AWSKeyDetector",
        "akia asia abia acca a3t",
        "(?:A3T[A-Z0-9]|ABIA|ACCA|AKIA|ASIA)[0-9A-Z]{16}",
    ),
    _library(
        "azure-storage-key",
        "AzureStorageKeyDetector",
        "accountkey=",
        r"AccountKey=[A-Za-z0-9+/\\]{20}",
    ),
    _library("discord-token", "DiscordBotTokenDetector", ".", rf"\.{_T}{{6}}\.{_T}{{27}}"),
    _library(
        "gitlab-token",
        "GitLabTokenDetector",
        "gl gr1348941",
        f"(?:gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-|GR1348941){_T}{{20}}",
    ),
    _library("jwt", "JwtTokenDetector", ".eyj", rf"\.eyJ{_T}{{8}}", "medium"),
    _library("mailchimp-key", "MailchimpDetector", "-us", "[0-9a-f]{32}-us[0-9]"),
    _library("pypi-token", "PypiTokenDetector", "pypi-age", f"pypi-AgE{_T}{{20}}"),
    _library("sendgrid-key", "SendGridDetector", "sg.", rf"SG\.{_T}{{22}}\."),
    _library(
        "slack-token",
        "SlackDetector",
        "xox hooks.slack",
        r"xox[abposr]-[0-9]|hooks\.slack\.com\\*/services",
    ),
    _library("square-secret", "SquareOAuthDetector", "sq0csp-", "sq0csp-"),
    _library("stripe-key", "StripeDetector", "k_live_", f"[rs]k_live_{_A}{{24}}"),
    _library(
        "telegram-token",
        "TelegramBotTokenDetector",
        ":aa",
        f"[0-9]{{8}}:AA{_T}{{33}}",
    ),
    _library("twilio-key", "TwilioKeyDetector", "sk", "SK[a-f0-9]{32}", "medium"),
)

_NEWER_SHAPES = (
    Rule("anthropic-key", "sk-ant-", f"sk-ant-{_T}{{24}}"),
    Rule("openrouter-key", "sk-or-", "sk-or-v1-[0-9a-f]{32}"),
    Rule("openai-key", "sk-", f"sk-(?:(?:proj|svcacct|admin)-{_T}{{24}}|{_A}{{32}})"),
    Rule("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", f"gh[pousr]_{_A}{{30}}"),
    Rule("github-token", "github_pat_", "github_pat_[A-Za-z0-9_]{30}"),
    Rule("google-key", "aiza gocspx- ya29.", rf"(?:AIza{_T}{{10}}|GOCSPX-|ya29\.){_T}{{24}}"),
    Rule("huggingface-token", "hf_", f"hf_{_A}{{30}}"),
    Rule("npm-token", "npm_", f"npm_{_A}{{36}}"),
    Rule("stripe-key", "k_test_ whsec_", f"(?:[rs]k_test|whsec)_{_A}{{24}}", severity="medium"),
    Rule("slack-token", "xapp-", f"xapp-[0-9]-{_T}{{24}}"),
    Rule("age-key", "age-secret-key-", "AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    Rule(
        "vendor-key",
        "gsk_ xai- pplx- r8_ tvly- lsv2_ _v1_ shpat_ lin_api_ ntn_ sbp_ hvs. dapi pcsk_ m0- atatt",
        r"(?:gsk_|xai-|pplx-|r8_|tvly-|lsv2_(?:pt|sk)_|do[opr]_v1_|shpat_|lin_api_|ntn_|sbp_|hvs\."
        rf"|dapi|m0-|ATATT3){_A}{{30}}|pcsk_[A-Za-z0-9_]{{40}}",
    ),
)

_QUOTE = r"""\\*["'`]"""
_PASSWORD = "pass(?:word|wd|wort|phrase|code)|_pass|_pwd|pwd"
_KEY = "(?:api|access|secret|private|auth|license|master|signing|encryption)[ _-]?key|secret|token"
_IS = rf"(?:{_QUOTE}|\*\*)?[ \t]{{0,20}}(?::=|=>|[:=])(?:\*\*)?[ \t]{{0,20}}"
_VALUE = (
    rf"""(?:{_QUOTE}([^\s"'`\\]{{6,200}}){_QUOTE}"""
    rf"""|([^\s"'`\\,;&<>(){{}}\[\]]{{6,200}}+)(?![(\[{{]))"""
)
_STATED = (
    r"(?: (?:for|of|to|on)(?: [^\s]{1,40}){1,5}?)?(?: (?:is|was|ist|lautet)(?: now"
    r"| still)?:?| (?:changed|set|reset) to|:) "
)
_RAW_IS = r"""[\\"'`* \t]*[:=]"""
_RAW_STATED = " (?:for|of|to|on|is|was|ist|lautet|changed|set|reset)[ :]"
_RAW_RANDOM = r"""[\\"'`*=> \t]*[A-Za-z0-9+/\\_.~-]{16}"""

_BY_CONTEXT = (
    Rule(
        "aws-secret-key",
        "secret",
        r"(?i)secret[ _-]?(?:access[ _-]?)?key[^\n]{1,24}[A-Za-z0-9/+\\]{40}",
        r"(?i)(?:secret[ _-]?access|aws[ _-]secret)[ _-]?key(?: is)?[^\w\n]{1,8}"
        r"([A-Za-z0-9/+]{40})(?![\w/+=])",
        value="random",
    ),
    Rule(
        "url-password",
        "://",
        r":\\*/\\*/[^\s:/@]*:[^\s/@]+@",
        r"://[^\s:/@\"']{0,100}:([^\s/@\"'`]{3,200})@[\w\[]",
        value="password",
    ),
    Rule(
        "bearer-token",
        "bearer basic",
        r"(?i)(?:bearer|authorization: basic) [A-Za-z0-9+/\\_.~-]{16}",
        r"(?i)(?:bearer|authorization: basic) ([A-Za-z0-9+/_.~-]{16,4000}={0,2})",
        severity="medium",
        value="random",
    ),
    Rule(
        "password",
        "pass pwd",
        f"(?i)(?:{_PASSWORD})(?:{_RAW_IS}|{_RAW_STATED}| {_QUOTE}| [^ ]*[0-9])",
        f"(?i)(?:{_PASSWORD})(?:{_IS}|{_STATED}| (?={_QUOTE})"
        f"|(?<=word) (?=[a-z!@#_-]{{3,30}}[0-9]))" + _VALUE,
        severity="medium",
        value="password",
    ),
    Rule(
        "api-key",
        "key secret token",
        f"(?i)(?:{_KEY})(?:{_RAW_IS}{_RAW_RANDOM}|{_RAW_STATED})",
        rf"(?i)(?:{_KEY})(?:{_IS}|{_STATED})"
        rf"(?:{_QUOTE})?([A-Za-z0-9+/_.~-]{{16,400}}+={{0,2}})(?!\()",
        severity="medium",
        value="random",
    ),
)

# Where two rules find the same text, the earlier names it.
RULES = (*_NEWER_SHAPES, *_FROM_LIBRARY, *_BY_CONTEXT)
PRIVATE_KEY_TRIGGER = "BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-"
