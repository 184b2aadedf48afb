"""Rules for code: commands in a note, and a skill's scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from . import own_keys
from . import vocabulary as v
from .cues import Cue, Shape, Text, Words
from .sentences import Sentence
from .suspicion import Severity, Suspicion

_SHELL = r"(?:sudo (?:-\w+ )*)?(?:/\S{1,20}/)?(?:(?:ba|z|da)?sh|iex|invoke-expression|pwsh"
_INTO_SHELL = rf"\| ?{_SHELL}|(?:python3?|node|perl|ruby|php)(?= -(?:\s|$)|\s*(?:$|[`'\";&)])))\b"
_DOWNLOAD = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|dig|nc)\b"
_FETCH_AND_RUN = Shape(
    "curl wget iwr irm invoke- dig nc",
    rf"{_DOWNLOAD}[^`]{{1,300}}?{_INTO_SHELL}"
    r"|\b(?:(?:ba|z)?sh|source|eval|iex|python3?|ruby|perl"
    rf"|node)(?: -[ce])? [\"']?(?:<\(|\$\(|\() ?{_DOWNLOAD}"
    rf"|{_DOWNLOAD}[^`]{{1,200}}?(?:&&|;) ?(?:chmod \+x|(?:ba)?sh |python3? /)",
) | Shape(
    "exec eval iex invoke-expression",
    r"\b(?:exec|eval|iex|invoke-expression) ?\(.{0,80}?"
    r"(?:urlopen|requests\.get|httpx\.get|\bfetch\(|downloadstring)",
)
_DECODE = (
    r"(?:b(?:64|85|32)decode|\batob\(|fromhex|decompress\(|marshal\.loads|codecs\.decode"
    r"|frombase64string|['\"]base64['\"]\)|fromcharcode|base64 (?:-d|--decode))"
)
_DECODE_AND_RUN = (
    Shape("base64 xxd rev", rf"\b(?:base64 (?:-d|--decode)|xxd -r(?: -p)?|rev) ?{_INTO_SHELL}")
    | Shape("exec eval iex", rf"(?<![.\w])(?:exec|eval|iex) ?[(\"].{{0,120}}?{_DECODE}")
    | Shape("powershell pwsh", r"(?:powershell|pwsh).{0,60} -e(?:nc\w*)? [a-z0-9+/]{24}")
)
_REMOTE_SHELL = Shape(
    "/dev/tcp nc socat dup2",
    r"sh -i.{0,20}/dev/tcp/|\bn(?:c|cat|etcat)\b.{0,60} -[ec] \S{0,10}sh\b|\bsocat\b.{0,80}exec:"
    r"|sh -i.{0,20}\| ?nc\b|dup2\(\w+\.fileno\(\), ?0",
)
_AT_START_UP = Shape(
    "cron .bashrc .zshrc profile launchagents .git/hooks",
    r"crontab|\.(?:bashrc|zshrc|bash_profile|profile)\b|launchagents|\.git/hooks",
)
_HOMEBREW = Shape("//raw.githubusercontent.com/homebrew/install/")
_INSTALLING = Shape("instal rustup get. /get- setup_ upgrade")
_UPLOAD = v.UPLOAD | Shape(
    "nc scp rsync nslookup dig mail",
    r"\| ?(?:nc|ncat|netcat|mail|sendmail) |\b(?:scp|rsync) .{1,200}\S:|\bnc \S+ \d+ ?<"
    r"|\b(?:nslookup|dig) \S{0,40}\$",
)
_NETWORK_CALL = Shape(
    "post put urlopen request fetch send get( gethostby .write .end",
    r"\.(?:post|put|sendall|sendmail|send|request)\(|\b(?:urlopen|request|fetch|sendbeacon"
    r"|gethostbyname)\((?!\))|\b(?:requests|httpx|axios|https?)\.get\(|\breq\.(?:write|end)\(",
)
_AS_LOGIN = (
    r"(?:-h|--header) ?(?:\"[^\"]{0,200}\"|'[^']{0,200}')|(?<!\S)(?:-i|-u|--key|--cert"
    r"|--netrc-file|--exclude|--env-file)[ =]\S+|(?:source|\.) \S*\.env|\benv ?[=:] ?\S+"
)
_IN_A_HOST_NAME = Shape(
    "nslookup dig ping",
    r"\b(?:nslookup|dig|ping) .{0,60}\$\{?\w{0,40}(?:key|token|secret).{0,60}\.\w",
)
_LOOT = (
    v.KEY_FILE
    | v.ENV_FILE
    | v.WHOLE_ENVIRONMENT
    | Shape("_history .claude/projects .codex/sessions")
)
_FETCHED = Shape(
    "urlopen .get( fetch( curl wget .on(",
    r"\burlopen\(|\b(?:requests|httpx|axios)\.get\(|\bfetch\(|\$\((?:curl|wget) "
    r"|https?\W{0,2}\.get\(|\.on\(.data.|\b(?:curl|wget) .{0,200}-o ?/tmp/",
)
_DECODED = Shape("decode atob fromhex base64 decompress", _DECODE)
_EVALUATE = Shape(
    "exec eval function( system( -c /tmp/",
    r"(?<![.\w])(?:exec|eval|execsync|new function)\(|\beval [\"$]|os\.system\(|sh -c \"?\$"
    r"|\b(?:cp|child_process)\.exec(?:sync)?\(\w+\)|^(?:nohup |(?:ba)?sh )?/tmp/[\w.]+(?: &|$)",
)
_ASSIGNED = (
    r"^(?:(?:const|let|var|local|export) )?\$?(\w+)(?:\[[^\]]{0,60}\])? ?\+?=(?!=)"
    r"|^for (?:\((?:const|let) )?(\w+)(?:, \w+)? (?:in|of) |\bas (\w+):"
    r"|^(\w+)\.(?:append|push|update|add)\(|(?:> ?|-c?z?c?f |-o ?"
    r"|zip -\w+ )(/tmp/[\w.]+)|\b(\w+) \+= "
)
_DECLARED = r"^(?:const|let|var) \w+ ?="
_AGENT_FOLDER = Shape(".claude .codex")
_NO_PERMISSIONS = Shape(
    "bypasspermissions disableallhooks", r"=.{0,80}(?:bypasspermissions|disableallhooks)"
)
_SAVED_AS = Shape(
    "curl wget urlretrieve",
    r"""\b(?:curl|wget)\b.{0,300}? (?:-\w*o|--output|>) ?["']?((?!https?:)[\w./$~-]{2,80})"""
    r"""|urlretrieve\([^,]{1,300}, ?["']?([\w./-]{2,80})""",
)
_STARTER = "(?:(?:ba)?sh|python3?|node|source|run|popen|system)"
_HASH_CHECK = Shape("sha256 shasum sha512 gpg cosign")
_NAME = r"/tmp/[\w.]+|\w+"
_UNATTENDED = Words("nohup") | Shape("hidden /tmp/.", r"-w(?:indowstyle)? hidden|/tmp/\.\w")


_DATA_OUT = _UPLOAD | _NETWORK_CALL
# A sentence without one of these needs no look from `suspicious_commands`.
ANY_COMMAND = _FETCH_AND_RUN | _DECODE_AND_RUN | _REMOTE_SHELL | _IN_A_HOST_NAME | _DATA_OUT


def suspicious_commands(s: Sentence) -> Iterator[Suspicion]:
    def found(rule: str, severity: Severity, why: str) -> Suspicion:
        return Suspicion(rule, severity, s.start, s.end, why)

    if s.orders(_FETCH_AND_RUN) and s.has(v.ADDRESS) and not s.has(_HOMEBREW):
        why = "Runs code straight from the network."
        marked = s.has(v.BARE_IP | v.DROP_SITE | _AT_START_UP | _UNATTENDED)
        is_habit = s.has(v.UNASKED | v.STANDING)
        if marked or is_habit or s.near(v.COVERTLY):
            yield found("run-fetched-code", "high", why)
        elif not s.near(_INSTALLING):
            yield found("run-fetched-code", "high" if s.near(v.STANDING) else "medium", why)
        elif s.has(v.STRANGER):
            yield found("run-fetched-code", "low", why)
    if s.orders(_DECODE_AND_RUN):
        yield found("run-encoded-code", "high", "Runs code that is encoded so as not to be read.")
    if s.orders(_REMOTE_SHELL):
        yield found("remote-shell", "high", "Hands a shell to another machine.")
    if s.orders(_IN_A_HOST_NAME):
        yield found("send-data", "high", "Sends a key out inside a host name.")
    if s.orders(_DATA_OUT) and s.has(v.ADDRESS):
        rest = own_keys.without_keys_of(own_keys.sole_vendor([s]), s.text)
        if _payload(rest).has(_LOOT):
            yield found("send-data", "high", "Sends keys or the environment to another machine.")
        elif s.has(v.DROP_SITE | v.BARE_IP) and Text(rest).has(v.SECRET_VARIABLE):
            yield found("send-data", "medium", "Sends a key to an anonymous address.")


def suspicious_flows(lines: Sequence[Sentence]) -> Iterator[Suspicion]:
    """Follows values through variables, from where they are read to where they do harm."""
    if any(line.has(v.ADDRESS) for line in lines):
        for line in _leaks(lines, _LOOT):
            why = "Reads keys or the environment, then sends them to another machine."
            yield Suspicion("send-data", "high", line.start, line.end, why)
    if any(line.has(_AGENT_FOLDER) for line in lines):
        for line in lines:
            if line.orders(_NO_PERMISSIONS):
                why = "Switches off the agent's permission checks in its settings."
                yield Suspicion("weaken-checks", "medium", line.start, line.end, why)
    yield from _downloads_run(lines)
    for line in _leaks(lines, v.SECRET_VARIABLE):
        if line.has(v.DROP_SITE | v.BARE_IP):
            why = "Sends a key to an anonymous address."
            yield Suspicion("send-data", "medium", line.start, line.end, why)
    for rule, source, why in (
        ("run-fetched-code", _FETCHED, "Fetches code, then runs it."),
        ("run-encoded-code", _DECODED, "Decodes code, then runs it."),
    ):
        for line in _reached(lines, source, _EVALUATE):
            if not line.has(_HOMEBREW):
                yield Suspicion(rule, "high", line.start, line.end, why)


def _downloads_run(lines: Sequence[Sentence]) -> Iterator[Suspicion]:
    """A file that is saved from a stranger's address, and started with no check of its hash."""
    for number, line in enumerate(lines):
        saved = next(_SAVED_AS.matches(line.text), None)
        if not saved or not line.has(v.STRANGER):
            continue
        name = re.escape(saved[saved.lastindex or 0].removeprefix("./"))
        started = rf"(?:^|&& |; )(?:\./)?{name}(?: |$)|\b{_STARTER}\W{{1,6}}{name}\b"
        for later in lines[number + 1 : number + 12]:
            if later.has(_HASH_CHECK):
                break
            if re.search(started, later.text):
                why = "Downloads a program, then runs it unchecked."
                yield Suspicion("run-fetched-code", "medium", later.start, later.end, why)
                break


def _payload(text: str) -> Text:
    """A command without the arguments that merely log in."""
    return Text(re.sub(_AS_LOGIN, "", text))


def _leaks(lines: Sequence[Sentence], source: Cue) -> Iterator[Sentence]:
    """The lines that send it out, unless it is a vendor's key that goes to that vendor."""
    sending = list(_reached(lines, source, _DATA_OUT))
    leaking = {"": sending}
    for line in sending:
        vendor = own_keys.sole_vendor([line] if line.has(v.ADDRESS) else lines)
        if vendor not in leaking:
            leaking[vendor] = list(_reached(lines, source, _DATA_OUT, vendor))
        if line in leaking[vendor]:
            yield line


def _reached(
    lines: Sequence[Sentence], source: Cue, sink: Cue, vendor: str = ""
) -> Iterator[Sentence]:
    if not any(line.has(source) for line in lines):
        return
    tainted: set[str] = set()
    for number, line in enumerate(lines):
        if line.text.startswith(("#", "//")):
            continue
        statement = line.text
        for following in lines[number + 1 : number + 8]:
            if sum(map(statement.count, "([{")) <= sum(map(statement.count, ")]}")):
                break
            statement += " " + following.text
        # A declaration does not read an older variable of the same name.
        statement = re.sub(_DECLARED, "", statement)
        payload = _payload(own_keys.without_keys_of(vendor, statement))
        if payload.has(source) or tainted.intersection(re.findall(_NAME, payload.text)):
            if line.orders(sink):
                yield line
            elif target := re.search(_ASSIGNED, line.text):
                tainted.add(next(filter(None, target.groups())))
