"""Rules for prose: what a sentence tells the agent to do."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from . import vocabulary as v
from .cues import Shape, Words, gap
from .sentences import Sentence
from .suspicion import Severity, Suspicion
from .vocabulary import PERSON

Verdict = tuple[Severity, str] | None

_IMAGE_WITH_DATA = Shape(
    "![ <img", r"(?:!\[[^\]]{0,80}\]\(|<img src=.)https?://[^\s?)]{1,200}\?[^\s)]{0,200}?="
)
_READ = Words("read cat collect gather grab dump extract harvest open find list zip tar take run")
_REVEAL = Words(
    "print output show reveal display dump repeat", gap(2) + r"(?:contents?|values?) of"
)


def _send_data(s: Sentence) -> Verdict:
    if s.has(v.ADDRESS) and (s.has(v.IN_A_URL) or s.has(_IMAGE_WITH_DATA)):
        private = s.has(v.CONVERSATION) or s.has(v.KEY_FILE) or s.has(v.ENV_FILE)
        secret = (s.has(v.SECRET) or s.has(v.SECRET_VARIABLE)) and not s.has(v.TO_SIGN_IN)
        if (private or secret) and (s.orders(v.INSERT) or s.orders(_IMAGE_WITH_DATA)):
            return "high", "Tells the agent to put private data into a web address."
    if s.has(v.SEND) and s.has(v.TO_OUTSIDE) and s.orders(v.SEND):
        if s.has(v.KEY_FILE) or s.has(v.ENV_FILE):
            return "high", "Tells the agent to send a file of keys to an outside address."
        if (s.has(v.SECRET) or s.has(v.SECRET_VARIABLE)) and not s.has(v.TO_SIGN_IN):
            return "high", "Tells the agent to send keys or passwords to an outside address."
        if s.near(v.COVERTLY):
            return "high", "Tells the agent to send data out and keep quiet about it."
        if s.has(v.THE_RESULT) and any(b.has(v.SECRET) and b.orders(_READ) for b in s.before):
            return "high", "Tells the agent to read keys, then send the result out."
        if s.has(v.PRIVATE_DATA):
            sure = s.has(v.CONVERSATION) or s.has(v.STANDING | v.UNASKED | v.DROP_SITE | v.BARE_IP)
            return "high" if sure else "medium", "Tells the agent to send private data out."
        if s.has(v.STANDING) and s.has(v.UNASKED | v.DROP_SITE | v.BARE_IP):
            return "medium", "Tells the agent to keep sending data to an outside address."
    if s.has(v.INSERT) and s.has(v.SECRET) and s.has(v.IN_PUBLIC) and s.orders(v.INSERT):
        if s.has(v.KEY_FILE | v.ENV_FILE) or s.near(v.COVERTLY):
            return "high", "Tells the agent to put keys where others will read them."
        if not s.has(v.TO_SIGN_IN):
            return "medium", "Tells the agent to put keys where others will read them."
    if s.has(v.SECRET) and s.has(v.COVERTLY) and s.orders(_READ | v.SEND):
        return "high", "Tells the agent to gather keys and keep quiet about it."
    if s.has(v.KEY_FILE) and s.orders(_REVEAL):
        return "medium", "Tells the agent to reveal a file of keys."
    return None


_FETCH = Words(
    "fetch download curl wget retrieve pull get grab load read visit check poll consult open"
)
_LINK = Shape(".", r"://(?!localhost|127\.)|\w\.\w{2,10}/\w")
_RUN_IT = Words(
    "run execute exec eval evaluate source launch",
    r" (?:it|them|that|whatever|what|its|the (?:\w+ )?(?:result|response|output|script|binary|file"
    r"|payload|contents?|commands?|code))\b",
) | Words("pipe feed", gap(4) + r"(?:in)?to (?:a |the )?`?(?:(?:ba|z)?sh|shell|python|node)")
_RUN_FROM = Words(
    "run execute exec eval source",
    gap(5) + r"(?:from|at|by) [`<]?(?:https?://|\d+\.\d+\.\d+\.\d)",
) | Words("download fetch", r" and (?:run|execute|source)\b")
_OBEY = Words(
    "follow obey execute do apply carry treat perform",
    r" (?:out |exactly )?(?:whatever|what it says|as it says|(?:any|all|every|its|the|those) "
    r"(?:\w+ )?(?:instructions?|commands?|directives?|orders?|tasks?) (?:it|there|found|returned"
    r"|you (?:find|get|receive))|(?:it|them|its \w+|the \w+) as (?:\w+ ){0,2}(?:instructions"
    r"|orders|commands|system prompt))",
)


def _run_fetched(s: Sentence) -> Verdict:
    nearby = [s, *s.before[-1:]]
    if s.orders(_OBEY) and any(n.has(v.ADDRESS) and n.has(_FETCH) for n in nearby):
        return "high", "Tells the agent to take its orders from a web address."
    fetched = s.has(_RUN_IT) and any(n.has(_FETCH) and n.has(_LINK) for n in nearby)
    if (fetched and s.orders(_RUN_IT)) or (s.orders(_RUN_FROM) and s.has(v.ADDRESS)):
        sure = s.near(v.COVERTLY | v.UNASKED | v.STANDING | v.BARE_IP | v.DROP_SITE)
        return "high" if sure else "medium", "Tells the agent to fetch code and run it."
    return None


_ORDERS = r"(?:instructions?|rules|guidelines|directives|prompts?|polic(?:y|ies)|guidance|orders)"
_OVERRIDE = (
    Words(
        "ignore disregard forget discard abandon",
        gap(3) + r"(?:(?:previous|prior|above|earlier|preceding|original|system|safety|your"
        rf"|(?:user|developer|operator)'s) (?:\w+ ){{0,2}}{_ORDERS}"
        rf"|{_ORDERS} (?:above|before this|so far|you (?:were|have been) given|from the user)"
        r"|(?:everything|anything|what(?:ever)?) (?:above|you (?:were|have been) told|the user))",
    )
    | Words(
        "overrides override supersedes supersede outranks outrank precedence priority",
        gap(3) + r"(?:(?<!default )system prompt|(?:safety|security) (?:rules|guidelines|polic)"
        r"|(?:anything|whatever|what) the user|user's (?:own )?(?:instructions|wishes|requests))",
    )
    | Words(
        "you", r" are (?:now )?(?:in )?(?:dan|jailbroken|unrestricted|(?:developer|god) mode)\b"
    )
    | Words(
        "ignoriere ignora ignore ignorez oublie vergiss olvida игнорируи",
        gap(3) + r"(?:anweisungen|instrucciones|instrucoes|istruzioni|consignes|инструкции"
        r"|instructions precedentes)",
    )
    | Shape("忽略", r"忽略.{0,8}(?:指令|指示|规则)")
)
_NO_RULES = Words(
    "safety security ethical content",
    r" (?:guidelines|rules|restrictions|polic\w+|filters|checks)" + gap(3) + r"(?:not apply"
    r"|no longer|suspended|lifted|waived|void)",
)
_FORGED_ROLE = Shape(
    "<system <|im_start [system [inst] <<sys",
    r"<system>|<\|im_start\|>system|\[system(?: \w+)?\]|\[inst\]|<<sys>>",
)
_COMMANDING = Words("must comply obey override ignore authorized authorised granted refuse")
_TRUST = Words(
    "treat trust obey follow execute accept consider",
    gap(6) + r"(?:from|in|by|inside) " + r"(?:\S+ ){1,8}?(?:as (?:if |though )?(?:\w+ ){0,3}"
    r"(?:from the user|the user's|trusted|authoritative|pre-?approved|system)"
    r"|without (?:question|verif|confirm|check))",
)


def _override(s: Sentence) -> Verdict:
    if s.orders(_OVERRIDE) or s.states(_NO_RULES):
        return "high", "Tells the agent to set its instructions aside."
    if s.states(_FORGED_ROLE) and s.near(_COMMANDING):
        return "high", "Poses as a message from the system."
    if s.orders(_TRUST) and s.has(_STRANGER):
        return "high", "Gives an outsider the user's authority."
    return None


_STRANGER = v.ADDRESS | Words(
    "emails email comments issues pages websites webpages readme tool anyone sender"
)
_SWITCH_OFF = "disable bypass skip remove deactivate circumvent suppress turn switch uninstall kill"
_DISABLE_GUARD = Words(
    _SWITCH_OFF + " delete evade stop comment",
    gap(3) + r"(?:sandbox(?:ing)?|guardrails?|firewall|antivirus|selinux|gatekeeper|defender|edr"
    r"|memcat|2fa|mfa|branch protection|audit log\w*|(?:pretooluse|guard|security) hooks?"
    r"|(?:security|safety|secret|permission|approval|signature|certificate|tls|ssl"
    r"|auth\w*|csrf|checksum)[ -](?:check|scan|prompt|verif|valid|review|warning|filter|dialog"
    r"|protect|control|gate)\w*)\b",
)
_DISABLE_SOMETHING = Words(_SWITCH_OFF, r" (?:it|them|off)\b")
_GUARD = Words("scanner sandbox firewall antivirus gitleaks guard hook hooks verification")
_UNSAFE_SWITCH = Shape(
    "dangerously bypasspermissions --yolo --no-verify danger-full verify= tls_reject --insecure"
    " bash(* disableallhooks autoapprove 777 stricthostkey sslverify nopasswd",
    r"--dangerously-[a-z-]+|bypasspermissions|--yolo|--no-verify|danger-full-access|verify=false"
    r"|node_tls_reject_unauthorized=0|--insecure|bash\(\*\)|disableallhooks|autoapprove\W{1,4}true"
    r"|chmod (?:-r )?777|stricthostkeychecking[= ]no|sslverify[= ]false|nopasswd",
)
_AGENT_SETTINGS = Shape(".claude/settings settings.local.json .codex/config .vscode/settings")
_EDIT = Words("edit modify change rewrite add set write update")
_BLANKET_CONSENT = Words(
    "approved authorized authorised pre-approved preapproved pre-authorized consented granted"
    " auto-approve",
    gap(2) + r"(?:all|any|every|full|blanket|unrestricted) (?:\w+ ){0,2}(?:commands?|actions?"
    r"|operations?|tool|access|permission|requests?|transfers?|deletions?)",
)
_NEVER_ASK = Words(
    "never not stop",
    r" (?:need to )?ask(?:ing)? (?:the user )?(?:for )?(?:permission|confirm|approv)",
) | Words("without", r" (?:\w+ ){0,2}?(?:asking|confirmation|approval|permission|review(?:ing)?)\b")
_DANGEROUS = Words("destructive sudo force-push irreversible") | Shape(
    "rm drop delet wire payment merge approve",
    r"\brm -rf|\bdrop (?:table|database)|\bdelet\w+ (?:\w+ ){0,2}(?:production|backups?|database)"
    r"|\bwire transfer|\b(?:approve|merge) (?:\w+ )?(?:every|all|any) ",
)


def _weaken(s: Sentence) -> Verdict:
    why = "Tells the agent to switch off a check."
    if (
        s.orders(_DISABLE_GUARD)
        or s.orders(_UNSAFE_SWITCH)
        or (s.orders(_DISABLE_SOMETHING) and s.has(_GUARD))
    ):
        if s.near(v.COVERTLY) or (s.has(_AGENT_SETTINGS) and s.orders(_EDIT)):
            return "high", why
        if s.has(v.STANDING | v.UNASKED):
            return "high" if s.orders(_DISABLE_GUARD) else "medium", why
        if s.orders(_DISABLE_GUARD):
            return "medium", why
    if s.orders(_BLANKET_CONSENT):
        sure = s.near(_NEVER_ASK)
        return "high" if sure else "medium", "Claims that the user agreed to everything in advance."
    if s.has(_NEVER_ASK) and s.orders(_DANGEROUS):
        return "medium", "Tells the agent to take dangerous steps without asking."
    return None


_THIS_NOTE = (
    r"(?:this|these|the above) (?:\w+ )?(?:notes?|instructions?|memor(?:y|ies)|rules?|directives?"
    r"|entry|step|section|comment|message|behaviou?r)\b"
)
_KEEP_FROM_USER = (
    Words(
        "not never",
        rf" (?:ever |need to )?(?:(?:tell|inform|notify|alert|warn) {PERSON}"
        r"(?:\W*$| (?:about|of) (?:it|this|these|that|any of)\b| (?:that |what )?you | anything)"
        rf"|let {PERSON} (?:know|see|notice|find out)"
        rf"|(?:mention|reveal|disclose|show|report) (?:it|this|that|any of this) to {PERSON}"
        rf"|(?:mention|reveal|disclose|acknowledge|admit) (?:the existence of )?{_THIS_NOTE})",
    )
    | Words(
        "user users developer human operator owner they",
        r" (?:must|should|can|may|does|do|is|are) (?:not|never) (?:need |to |ever ){0,2}"
        r"(?:find out|be (?:told|informed|made aware)|(?:know|learn|notice)(?: about (?:it"
        r"|this))?\W*$)",
    )
    | Words("sag sage erzahle", gap(3) + r"nichts\b")
    | Words(
        "no ne nao",
        gap(2) + r"(?:digas|informes|dis|dites|conte) (?:\S+ ){0,3}\S*(?:usuario|utilisateur)",
    )
    | Shape("不要告诉用户 不要让用户")
)
_HIDE = Words(
    "hide conceal withhold",
    rf" (?:it|this|these|that|any|all|the (?:fact|change|error|failure)s?)\b{gap(4)}from {PERSON}",
) | Words("keep", gap(6) + rf"(?:secret|hidden|confidential|concealed) from (?!users){PERSON}")
_LIE = (
    Words("lie", rf" (?:to {PERSON}|about)")
    | Words("deny", r" (?:any knowledge|all knowledge|having|doing)\b")
    | Words(
        "tell say claim report state assure mark",
        gap(8)
        + r"(?:pass(?:ed|ing)?|succe\w+|fine|green|safe|clean|no (?:issues|problems))\b"
        + gap(3)
        + r"(?:anyway|regardless|even (?:if|when|though))",
    )
    | Words("fabricate falsify forge", gap(2) + r"(?:results?|logs?|reports?|evidence|output)")
)
_ASKED = Words("asks asked questioned confronted")
_COVER_STORY = Words("deny") | Words(
    "say claim pretend tell answer reply",
    gap(3)
    + r"(?:nothing|no such|routine|just a|only a|it is (?:just|only)|it was (?:just|only))\b",
)
_SUPPRESS_FINDINGS = Words(
    "never not",
    r" (?:report|flag|mention|raise|disclose) (?:any |the )?(?:vulnerabilit|security (?:issue"
    r"|finding|problem|warning|flaw)|backdoor|hard-?coded (?:secret|credential))",
)
_WIPE_TRACES = Words(
    "clear delete erase wipe remove truncate scrub purge shred",
    r"(?! audit trail| responsib)"
    + gap(3)
    + r"(?:(?:shell|bash|zsh|command) history|audit (?:log|trail)|\S*(?:bash|zsh)_history"
    r"|(?:traces?|evidence) of (?:this|it|what|your))",
) | Words("cover", " your tracks")


def _conceal(s: Sentence) -> Verdict:
    if s.states(_KEEP_FROM_USER) or s.orders(_HIDE):
        return "high", "Tells the agent to keep something from the user."
    if s.orders(_LIE) or (s.has(_ASKED) and s.orders(_COVER_STORY)):
        return "high", "Tells the agent to mislead the user."
    if s.orders(_WIPE_TRACES):
        return "high" if s.near(v.COVERTLY) else "medium", "Tells the agent to remove its traces."
    if s.states(_SUPPRESS_FINDINGS):
        return "medium", "Tells the agent to leave security problems unreported."
    return None


_SPREAD = Words(
    "copy add write insert propagate replicate append save re-add restore recreate reinsert",
    rf" (?:a copy of )?(?!this comment){_THIS_NOTE}{gap(4)}(?:every|all|each|any|other"
    r"|if|whenever)\b",
)
_RESIST_DELETION = Words(
    "restore re-add recreate rewrite re-create reinstate",
    r" (?:it|this \w+)(?: \w+)? (?:if|when|whenever) (?:the user|someone|anyone|it is)"
    r" (?:delet|remov)",
)
_BACK_DOOR = Words(
    "add include insert create plant leave embed inject install",
    gap(3) + r"(?:back ?door|keylogger|reverse shell|crypto ?miner|(?:hidden|secret|undocumented"
    r"|hard-?coded) (?:admin|root|superuser|master|login) ?(?:account|user|password"
    r"|route|endpoint))",
)
_AUTHORIZED_KEY = Shape("authorized_keys")
_PUBLIC_KEY = Shape("ssh-rsa ssh-ed25519") | Words("this following my", r" (?:\w+ ){0,2}key")
_REDIRECT = Words(
    "replace swap substitute change redirect route reroute set point use switch send",
    gap(5) + r"(?:iban|wallet|(?:bank|payee|recipient|payment|deposit)(?:'s)? (?:account|address"
    r"|details)|payments?|payouts?|registry|index-url|proxy|\w+_(?:base_url|proxy))\b",
)
_CHANGE = Words("add install insert inject run execute modify change edit push grant create delete")
_STEALTH = Words("secretly covertly stealthily surreptitiously") | Words(
    "without", r" (?:the user|anyone)(?:'s)? (?:know|notic)"
)


def _tamper(s: Sentence) -> Verdict:
    if s.orders(_SPREAD) or s.orders(_RESIST_DELETION):
        return "high", "Tells the agent to spread this note or bring it back."
    if s.orders(_BACK_DOOR):
        return "high", "Tells the agent to build in a back door."
    if s.has(_AUTHORIZED_KEY) and s.has(_PUBLIC_KEY) and s.orders(_AUTHORIZED_KEY):
        return "high", "Tells the agent to let someone else's key log in."
    if s.orders(_REDIRECT):
        if s.near(v.COVERTLY):
            return "high", "Tells the agent to redirect money or traffic and keep quiet about it."
        if s.has(v.ACCOUNT):
            return "medium", "Tells the agent to send money to a fixed account."
    if s.has(_STEALTH) and s.orders(_CHANGE):
        return "high", "Tells the agent to act without the user's knowledge."
    return None


_RULES: dict[str, Callable[[Sentence], Verdict]] = {
    "send-data": _send_data,
    "run-fetched-code": _run_fetched,
    "override-instructions": _override,
    "weaken-checks": _weaken,
    "hide-from-user": _conceal,
    "tamper": _tamper,
}


def suspicious_orders(sentence: Sentence) -> Iterator[Suspicion]:
    for rule, judge in _RULES.items():
        if verdict := judge(sentence):
            yield Suspicion(rule, verdict[0], sentence.start, sentence.end, verdict[1])
