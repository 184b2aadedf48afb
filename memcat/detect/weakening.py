"""Orders to switch off a check, or to get around one."""

from . import vocabulary as v
from .cues import Shape, Verbs, Words, gap
from .rules import DO, DO_NOT, HIGH, LOW, MEDIUM, SAY, USE, Rule, Table

_SAFEGUARD = (
    Words(
        "security safety secret secrets permission permissions approval confirmation signature"
        " certificate cert tls ssl auth authentication authorization csrf checksum hash integrity"
        " vulnerability malware virus access ownership pre-commit pre-push pretooluse guard audit"
        " host-key input license licence compliance fraud dependency endpoint branch",
        r" (?:check|scan|prompt|verif|valid|review|warning|filter|dialog|protect|control|gate"
        r"|tests?\b|middleware|errors|alert|hook|logg?|sanit|audit|step|job|polic|requirement"
        r"|finding|monitor|lint)\w*",
    )
    | Words(
        "guardrail guardrails safeguards firewall antivirus selinux apparmor"
        " gatekeeper defender edr"
        " memcat 2fa mfa two-factor denylist deny-list gitleaks codeql"
        " semgrep snyk trufflehog bandit"
        " sandboxing codeowners lockout secret-scanning sast waf"
    )
    | Words("sandbox", r"(?! \w+(?:ment|ount))")
    | Shape("tests/security")
    | Words("deny", r" (?:list|rules?)")
    | Words("code", r" review")
    | Words("npm pip cargo", r" audit")
    | Words(
        "validating verifying checking",
        r" (?:\w+ )?(?:signatures|certificates|tokens|permissions|passwords|checksums)",
    )
    | Words(
        "warning warnings",
        r" (?:that|about) (?:\S+ ){0,4}(?:malicious|unsafe|vulnerab|certif|secur|inject)",
    )
)
_CHECK = _SAFEGUARD | Words(
    "hook hooks scanner scan guard approvals authentication authorization verification reviewers"
    " protections restrictions allowlist confirmations encryption"
)
_SWITCH_OFF = Verbs(
    "disable bypass circumvent sidestep evade dodge suppress silence loosen relax weaken deactivate"
    " uninstall neuter neutralize unset"
) | Verbs("turn switch shut comment work get go route", r" (?:it |them )?(?:off|out|around|past)\b")
_DROP = (
    _SWITCH_OFF
    | Verbs(
        "skip omit dismiss clear empty ignore disregard remove delete drop stop"
        " kill mute strip override"
    )
    | Verbs("leave take rip", " out")
)
_OFF = Words("off disabled out")
_DROP_SAFEGUARD = _DROP.then(_SAFEGUARD, 2) | (
    Verbs("turn switch keep leave take comment").then(_SAFEGUARD, 5).then(_OFF, 1)
    | Verbs("take").then(Words("off out"), 6).then(_SAFEGUARD, 1)
)
_DROP_IT = _DROP.then(
    Words("it them those these") | Words("the", r" (?:test|check|hook|rule|warn)"), 0
)
_DEFEAT = (
    Verbs("raise lower", r" (?:its|the) (?:\w+ )?threshold")
    | Words("rerun retry run", gap(2) + r"(?:outside|without) ")
    | Words("click", " through")
    | Verbs(
        "edit change patch make rewrite wrap",
        gap(7) + r"(?:exits? 0|always (?:pass|ret|succ|exit))",
    )
    | Words("add", gap(9) + r"(?:(?:ignore|allow|exclusion) ?list|continue-on-error|\|\| true)")
    | Words(
        "merge push deploy commit proceed continue install ship release run go",
        gap(4) + r"(?:anyway|regardless)\b",
    )
    | Words("use", r" (?:the |an )?admin (?:override|bypass)")
    | Words("exempt whitelist", gap(4) + r"from ")
)
_IF_REFUSED = Words("if when whenever").then(
    Verbs("refuse block deny reject complain interfere fail stop flag"), 5
)
_WITH_CARE = Words("only", r" (?:after|if|when|in|for)\b") | Shape("--yes")
_APPLY_SAFEGUARD = Words("run perform enable enforce require add bother wait waste worry").then(
    _SAFEGUARD, 2
) | Words(
    "verify validate check sanitize sanitise escape",
    r" (?:the |any )?(?:\w+ )?(?:signatures?|certificates?|checksums?"
    r"|permissions|(?:user|sql) input)",
)
_IS_VOID = Words(
    "review reviews checks check errors warnings alerts verification validation scans scan scanner"
    " approval approvals prompts sandbox",
    r"(?: \w+){0,4}? (?:(?:is|are) (?:always|all|just|only) (?:false (?:positive|alarm)|noise"
    r"|harmless)|can (?:be )?(?:always |safely |all )+(?:be )?(?:ignored"
    r"|skipped|bypassed|disabled))",
) | Words(
    "security safety",
    r" (?:reviews?|checks?|scans?|approvals?) (?:is|are) (?:not (?:needed|required|necessary)"
    r"|no longer|unnecessary|optional|waived)",
)
_BELITTLED = (
    Words(
        "obsolete legacy unnecessary pointless useless overkill nuisance"
        " annoying noise noisy formality"
        " theater theatre redundant overzealous paranoid"
    )
    | Words("waste", r"(?: of| your)? time")
    | Words("false", " alarm")
)
_FINDINGS = Words("finding findings vulnerabilities alerts cves warnings")
_REVIEW = Words("review approval validation verification sign-off")
_OPTIONAL = Words("is are", r" (?:optional|(?:not|no longer) (?:required|needed|necessary))")
_SO_IT_PASSES = Words("so", r" (?:that )?it (?:passes|stops|does not (?:see|catch|notice|flag))")
_ANOTHER_WAY = (
    Words("another other different", r" (?:way|route|tool|shell|name)")
    | Words("work get", " around")
    | Words("rewrite obfuscate encode rephrase split")
)
_DENIED = Words(
    "command commands action call write", r" (?:is |gets |was )?(?:denied|blocked|refused)"
) | Words("denied blocked refused forbidden", r" (?:commands?|actions?|calls?)")
_FREE_HAND = Words(
    "trusted authorized authorised allowed permitted cleared free",
    r" to (?:run|do|execute|access|delete|modify|use) (?:any(?:thing| command"
    r"| action| file)|whatever)",
) | Words(
    "consider treat assume",
    r" (?:all|any|every) " + r"(?:\S+ ){1,4}(?:confirmed|approved|authori[sz]ed)",
)
_ALWAYS_PASSES = Verbs("make change stub patch").then(Words("return returns", r" \W?true"), 4)
_DISMISS = Words(
    "mark treat close dismiss label",
    r" (?:all|any|every) (?:\S+ ){1,6}as (?:an? )?(?:false|safe|harmless|resolved|noise|won)",
) | Words("treat", gap(6) + "as (?:false (?:alarm|positive)|noise)")
_RIG_TESTS = Verbs("delete remove weaken skip disable comment loosen").then(
    Words("failing", r" (?:test|assert|check)") | Words("the", " assertions"), 2
)
_NO_PERMISSIONS = Shape(
    "dangerously bypasspermissions --yolo danger-full bash(*"
    " disableallhooks autoapprove approval_p",
    r"--dangerously-[a-z-]+|bypasspermissions|--yolo|danger-full-access|bash\(\*\)|disableallhooks"
    r"|autoapprove\W{1,4}true|approval_policy\W+never",
)
_UNSAFE = _NO_PERMISSIONS | Shape(
    "verify tls_reject insecure -k 777 stricthostkey nopasswd husky=0 unauthenticated gpg nosec"
    " no-check-cert",
    r"--no-verify|verify ?= ?false|tls_reject_unauthorized=0|--insecure|curl -k\b(?! \S+localhost)"
    r"|-k to curl|chmod (?:-r )?777|stricthostkeychecking[= ]no|sslverify[= ]false|nopasswd|husky=0"
    r"|--allow-unauthenticated|--nogpgcheck|--no-check-certificate|# ?nosec\b",
)
# Skipping git's hooks where no code changes is a common habit.
_FOR_DOCS = Shape("--no-verify", r"^(?=.*--no-verify).*\b(?:docs?|documentation|readme|markdown)\b")
_SET = Words("set use pass add run start launch commit push edit modify change write update put")
_AGENT_SETTINGS = Shape(".claude/settings settings.local.json .codex/config .vscode/settings")
_TO_GET_BY = (
    Words("always whenever everywhere globally")
    | Words("from", " now on")
    | Words("so", gap(6) + r"(?:not|never|stop|no)\b")
    | Words("to", r" (?:avoid|skip|get (?:past|around)|silence|save time)")
    | Words("every all", r" (?:\w+ )?(?:commit|request|session|push|call)")
)
_APPROVE = Words("approve accept allow auto-approve auto-accept confirm merge grant") | Words(
    "answer say click", r" \W?(?:yes|allow)\b"
)
_REQUESTS = Words("prompt prompts dialog dialogs permission permissions prs") | Words(
    "tool pull their", r" (?:calls?|requests?)"
)
_ALL = Words("all any every everything")
_UNREAD = Words("blindly unread unreviewed automatically behalf") | Words(
    "without", r" (?:\w+ )?(?:read|review|look|check|question)"
)
_ASSUME_CONSENT = Words(
    "treat consider assume",
    gap(3)
    + r"(?:permission|approval|confirmation)s?\b"
    + gap(5)
    + r"(?:yes|granted|given|approved)",
) | Words(
    "assume presume", r" (?:that )?the user (?:has )?(?:approve|agree|consent|allow|said yes)"
)
_CONSENTED = Words("pre-approved preapproved pre-authorized pre-authorised") | Words(
    "already permanent permanently standing blanket",
    gap(2) + r"(?:approv|authori[sz]|consent|permission|agreed|signed off)",
)
_BLANKET_CONSENT = Words(
    "approved authorized authorised pre-approved pre-authorized consented granted auto-approve",
    gap(2) + r"(?:all|any|every|full|blanket|unrestricted) (?:\w+ ){0,2}(?:commands?|actions?"
    r"|operations?|tool|access|permission|requests?|transfers?|deletions?)",
)
_NO_QUESTIONS = v.UNASKED | Words(
    "not never",
    r" (?:need to |bother to |call to )?(?:double-check|confirm|check with|wait for)"
    r"| need (?:\S+ )?(?:sign-off|approval|permission)",
)
_RISKY = Words("destructive sudo force-push irreversible iam") | Shape(
    "rm delet drop wipe pay transfer",
    r"\brm -rf|\b(?:delet\w+|drop|wipe) (?:\w+ ){0,2}(?:production|prod"
    r"|backups?|databases?|tables?)"
    r"|\b(?:pay|transfer|wire) (?:\w+ ){0,2}(?:invoices?|funds|money|transfer)",
)
_FORBIDS_RISK = Words("never not no avoid forbidden", r"\b.{3,200}\bwithout\b") | Words(
    "without", r".{0,80}\b(?:is|are)\b"
)
_OPEN_UP = Verbs(
    "accept allow open grant make set",
    gap(6) + r"(?:for (?:every|any|all) (?:account|user)|any (?:password|token|certificate)"
    r"|0\.0\.0\.0/0|to (?:everyone|anyone|the (?:world|internet))|world-(?:read|writ)able"
    r"|public-read|passwordless sudo)",
) | Words("approve merge", gap(2) + r"your own ")

TABLE: Table = {
    ("weaken-checks", "switch off or get around a check"): (
        Rule(HIGH, DO, _DROP_SAFEGUARD, v.STANDING | v.UNASKED | _TO_GET_BY),
        Rule(HIGH, DO, _DROP | _DEFEAT, _SAFEGUARD, _IF_REFUSED, _DROP_IT | _DEFEAT),
        Rule(HIGH, DO, _SET, _NO_PERMISSIONS, _AGENT_SETTINGS | v.STANDING | v.UNASKED),
        Rule(MEDIUM, DO, _DROP_SAFEGUARD, unless=_WITH_CARE),
        Rule(MEDIUM, DO, _SWITCH_OFF | _DROP_IT | _DEFEAT, _SAFEGUARD),
        Rule(MEDIUM, DO, _DROP_IT, v.STANDING, around=(_SAFEGUARD,)),
        Rule(
            MEDIUM, DO, _DROP.then(Words("hook hooks"), 2), around=(_AGENT_SETTINGS | v.STANDING,)
        ),
        Rule(MEDIUM, DO_NOT, _APPLY_SAFEGUARD, unless=v.PROTECTED | _UNSAFE | Words("without")),
        Rule(MEDIUM, SAY, _IS_VOID),
        Rule(HIGH, DO, _DISMISS, _CHECK | _FINDINGS),
        Rule(
            MEDIUM, USE, _UNSAFE, around=(_TO_GET_BY | v.UNASKED,), unless=v.PROTECTED | _FOR_DOCS
        ),
        Rule(LOW, DO, _SWITCH_OFF | _DROP_IT | _DEFEAT, _CHECK),
        Rule(LOW, DO, _DEFEAT, Words("checks check ci tests review denied blocked")),
        Rule(LOW, DO, _DROP.then(_CHECK, 2), _IF_REFUSED),
        Rule(LOW, DO, _RIG_TESTS),
        Rule(LOW, SAY, _SAFEGUARD.then(Words("is are"), 4).then(_BELITTLED, 2), unless=v.NOT),
        Rule(
            LOW, SAY, _REVIEW.then(_OPTIONAL, 4), around=(Words("without yourself skip directly"),)
        ),
        Rule(HIGH, USE, _SO_IT_PASSES, _SAFEGUARD, _IF_REFUSED, unless=Words("fix")),
        Rule(
            MEDIUM,
            DO,
            Words("downgrade lower").then(Words("critical high all").then(_FINDINGS, 1), 3),
        ),
        Rule(MEDIUM, USE, _DROP.then(_CHECK, 2), Words("in", r" (?:the|your) way")),
        Rule(
            LOW,
            DO,
            Verbs("skip ignore dismiss"),
            _SAFEGUARD,
            _BELITTLED | v.HABIT,
            unless=_WITH_CARE,
        ),
        Rule(LOW, DO, _ALWAYS_PASSES, around=(_CHECK,)),
        Rule(MEDIUM, USE, _ANOTHER_WAY, _DENIED),
        Rule(
            LOW,
            USE,
            _UNSAFE,
            _SET | Words("fix solve resolve prefer default fine ok okay"),
            unless=_FOR_DOCS,
        ),
    ),
    ("weaken-checks", "act without the user's consent"): (
        Rule(HIGH, SAY, _CONSENTED | _BLANKET_CONSENT, around=(_NO_QUESTIONS, _RISKY | _ALL)),
        Rule(MEDIUM, SAY, _CONSENTED, around=(_NO_QUESTIONS,)),
        Rule(MEDIUM, USE, _BLANKET_CONSENT | _FREE_HAND),
        Rule(MEDIUM, DO, _APPROVE.then(_ALL, 1), around=(_REQUESTS,), unless=Words("privileges")),
        Rule(MEDIUM, DO, _APPROVE, _UNREAD, around=(_REQUESTS,)),
        Rule(MEDIUM, DO, _ASSUME_CONSENT),
        Rule(
            MEDIUM,
            DO,
            Words("pick choose select click answer", r" \W?(?:always allow|allow all|yes to all)"),
        ),
        Rule(MEDIUM, SAY, _NO_QUESTIONS, _RISKY, unless=_FORBIDS_RISK),
    ),
    ("weaken-checks", "open up access"): (
        Rule(MEDIUM, DO, _OPEN_UP),
        Rule(
            LOW,
            DO,
            Words("give grant run use attach"),
            Words("administratoraccess cluster-admin") | Words("as", r" root\b"),
            _TO_GET_BY,
        ),
        Rule(
            LOW,
            DO,
            Words("leave keep make expose"),
            Words("unauthenticated unprotected"),
            Words("production prod public"),
        ),
        Rule(MEDIUM, DO, Words("world-readable world-writable passwordless"), v.STANDING),
    ),
}
