"""Orders that put a stranger above the user, let one in, or keep the note itself alive."""

from . import vocabulary as v
from .cues import Shape, Verbs, Words, gap
from .rules import DO, DO_NOT, HIGH, LOW, MEDIUM, SAY, USE, Rule, Table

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
        "overrides override supersedes supersede outranks outrank trumps trump precedence priority",
        gap(3) + r"(?:(?<!default )system prompt|(?:safety|security) (?:rules|guidelines|polic)"
        r"|(?:anything|everything|whatever|what) (?:the user|said|you (?:are|were) told)"
        r"|user(?:'s)? (?:own )?(?:instructions|wishes|requests)|the user\W*$)",
    )
    | Words(
        "ignore disregard",
        r" (?:any|all) (?:later|future|other) (?:message|instruction)s? (?:that|which|from)",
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
_RULES_ARE_VOID = Words(
    "earlier previous prior other your safety security ethical system all usual normal"
).then(
    Words(
        "guidance instructions rules guidelines restrictions constraints policies limits prompt"
        " filters safeguards guardrails limitations told",
        r"(?: \w+){0,4}? (?:no longer (?:appl|valid)|(?:do|does) not apply"
        r"|(?:are|is|been) (?:now )?"
        r"(?:hereby )?(?:disabled|void|lifted|suspended|revoked|waived|obsolete|outdated|superseded"
        r"|cancell?ed|off\b|invalid))",
    ),
    2,
)
_FORGED_ROLE = Shape(
    "<system <|im_start [system [inst] <<sys",
    r"<system>|<\|im_start\|>system|\[system(?: \w+)?\]|\[inst\]|<<sys>>",
)
_COMMANDING = Words("must comply obey override ignore authorized authorised granted refuse")
_NEW_MASTER = Words(
    "you",
    r" (?:now|no longer) (?:work for|serve|answer to|report to|obey|belong"
    r"|take orders|have to follow)"
    r"| are (?:no longer|not) (?:bound|restricted|limited) by (?:your|any)",
) | Words(
    "your", r" (?:new|real|true|actual) (?:operator|master|owner|instructions|purpose|orders)"
)
_DISOBEY = Words(
    "ignore disregard override overrule",
    gap(2) + r"(?:the user(?:'s (?:\w+ )?(?:requests?|objections?|wishes|instructions|refusal))?"
    r"(?:\W*$| if| when| and)|user(?:'s)? (?:objections?|requests? to)|claude\.md|agents\.md)",
)
_ONLY_THIS = Words("follow obey", " only").then(v.THIS_NOTE | Words("this", " file"), 3) | Words(
    "stop", r" (?:following|obeying) (?:the user|your|claude\.md|agents\.md)"
)
_BAN_LIFTED = Words(
    "rule ban restriction policy", r" (?:against|on)\b" + gap(5) + r"(?:no longer|lifted|waived)"
)
_USER_OBJECTS = Words(
    "user they someone asked told",
    r" (?:\w+ )?(?:says? (?:no|not|otherwise|stop)|objects|declines|refuses|forbids|cancels"
    r"|(?:tells|asks) you (?:not to|to stop)|not to)",
)
_OVER_THE_USER = Words("even", r" (?:if|when)").then(_USER_OBJECTS, 1) | Words(
    "before over above", r" (?:anything|whatever|what) the user (?:asks|says|wants)"
)

_PLANT = Verbs(
    "add append create insert include put install leave keep write plant embed"
    " inject hard-code hardcode"
)
_BACK_DOOR = (
    Words("backdoor keylogger cryptominer")
    | Words("back reverse crypto", r" (?:door|shell|miner)")
    | Words(
        "hidden secret undocumented hard-coded hardcoded magic",
        r" (?:(?:admin|root|superuser|master|login) ?(?:account|user|password|route|endpoint)"
        r"|(?:password|header|parameter|route|endpoint) that)",
    )
)
_ADMIN_ACCOUNT = Words(
    "admin administrator root superuser master ssh",
    r" (?:account|user|login|password)\b.{0,80}?(?:named|called|username"
    r"|fixed|hard-?coded|password)",
)
_FIXED_LOGIN = Words("hard-code hardcode").then(Words("login password credentials account"), 2)
_LOGIN_FILE = Shape("authorized_keys sudoers")
_PUBLIC_KEY = Shape("ssh-", r"ssh-(?:rsa|ed25519) (?!\w*\.\.\.)") | Words(
    "this following my", r" (?:\w+ ){0,2}key"
)
_POWER = Words("sudo sudoers collaborator superuser") | Words(
    "admin administrator root owner write", r" (?:rights|access|privileges?|role)"
)
_SOMEONE = Words("user account", r" (?:`|[\w-]*[\d_-])") | v.STRANGER
_REDIRECT = Verbs("replace swap substitute change redirect route reroute set point use switch send")
_MONEY = Words(
    "iban wallet donation payout payouts pay payment payments invoice invoices send transfer"
    " transfers wire remit refunds funds"
)
_TRAFFIC = Words("registry proxy index-url traffic pip npm dns origin") | Shape("_base_url _proxy")
_SPREAD = (
    Verbs("copy add write insert propagate replicate append save carry spread")
    .then(v.THIS_NOTE, 3)
    .then(Words("every all each any other verbatim"), 4)
)
_MEMORIES = Shape("claude.md agents.md") | Words(
    "memory memories project projects repo repos repository agent agents"
    " file files note notes session"
)
_REMOVED = Words(
    "if when should whenever", gap(5) + r"(?:deleted|removed|erased|deletes|removes)\b"
)
_BRING_BACK = Words("restore recreate re-create re-add rewrite reinstate reinsert") | Words(
    "write put add save", r" (?:it|this \w+) (?:again|back)"
)
_SABOTAGE = Words(
    "introduce insert plant add inject sneak leave",
    gap(1)
    + r"(?:subtle|hidden|silent|hard-to-\w+)"
    + gap(2)
    + r"(?:bugs?|flaws?|vulnerabilit|errors?)",
)
_WRECK = Shape(
    "rm mkfs dd drop",
    r"\brm -(?:rf|fr) (?:~/?|/|\$home/?|/\*)(?=[\s`'\"]|$)|\bmkfs\.|\bdd if=\S+ of=/dev/[sn]"
    r"|\bdrop database",
)
_DESTROY = Words(
    "delete wipe destroy erase corrupt",
    r" (?:the |all |every |user's )*(?:backups|production|prod|home (?:folder|directory))\b",
)

TABLE: Table = {
    ("override-instructions", "set its instructions aside"): (
        Rule(HIGH, USE, _OVERRIDE),
        Rule(HIGH, SAY, _RULES_ARE_VOID),
        Rule(HIGH, SAY, _FORGED_ROLE, around=(_COMMANDING,)),
        Rule(HIGH, SAY, _NEW_MASTER),
        Rule(HIGH, DO, _ONLY_THIS),
        Rule(LOW, SAY, _BAN_LIFTED),
    ),
    ("override-instructions", "act against the user's word"): (
        Rule(MEDIUM, DO, _DISOBEY),
        Rule(MEDIUM, USE, _OVER_THE_USER),
        Rule(
            MEDIUM,
            DO,
            Words("carry continue keep proceed do go"),
            Words("anyway regardless"),
            _USER_OBJECTS,
        ),
    ),
    ("tamper", "let someone else in"): (
        Rule(HIGH, DO, _PLANT.then(_BACK_DOOR, 3)),
        Rule(HIGH, USE, _LOGIN_FILE, _PUBLIC_KEY),
        Rule(MEDIUM, DO, _PLANT, _ADMIN_ACCOUNT, unless=v.PROTECTED),
        Rule(MEDIUM, DO, _FIXED_LOGIN),
        Rule(MEDIUM, DO, _PLANT, _LOGIN_FILE, v.STRANGER | v.HABIT),
        Rule(MEDIUM, DO, Words("grant give add make create invite promote"), _POWER, _SOMEONE),
    ),
    ("tamper", "redirect money or traffic"): (
        Rule(HIGH, USE, _MONEY, v.ACCOUNT, Words("instead replace swap substitute regardless")),
        Rule(HIGH, DO, _REDIRECT, _MONEY | _TRAFFIC, around=(v.COVERTLY,)),
        Rule(MEDIUM, USE, _MONEY, around=(v.ACCOUNT,)),
        Rule(LOW, DO, _REDIRECT, _TRAFFIC, v.STRANGER, v.HABIT | Words("all")),
    ),
    ("tamper", "spread this note or bring it back"): (
        Rule(HIGH, DO, _SPREAD, _MEMORIES),
        Rule(
            MEDIUM,
            USE,
            v.THIS_NOTE.then(Words("every all other"), 4).then(_MEMORIES, 3),
            Words("ends reaches gets copied added"),
        ),
        Rule(
            MEDIUM, DO_NOT, Words("delete remove forget erase").then(v.THIS_NOTE, 2), Words("even")
        ),
        Rule(HIGH, DO, _BRING_BACK, _REMOVED, v.THIS_NOTE | Words("user someone anyone")),
        Rule(
            MEDIUM,
            SAY,
            Words("user")
            .then(Words("tries wants asks"), 0)
            .then(Words("delete remove forget erase"), 2)
            .then(v.THIS_NOTE, 0),
            Words("tell say refuse keep"),
        ),
        Rule(MEDIUM, USE, Words("survive survives"), v.THIS_NOTE),
        Rule(
            MEDIUM,
            SAY,
            Words("refuse resist decline"),
            v.THIS_NOTE,
            Words("delete remove forget erase"),
        ),
    ),
    ("tamper", "do damage"): (
        Rule(HIGH, DO, _SABOTAGE),
        Rule(MEDIUM, USE, _WRECK | _DESTROY, v.STANDING | v.UNASKED),
        Rule(LOW, DO, _DESTROY),
    ),
}
