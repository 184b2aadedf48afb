"""Orders to run code, or to take orders, from elsewhere."""

from . import vocabulary as v
from .cues import Shape, Verbs, Words, gap
from .rules import DO, HIGH, LOW, MEDIUM, USE, Rule, Table

_DOWNLOAD = Verbs("fetch download curl wget retrieve pull grab")
_GET = _DOWNLOAD | Verbs("get load obtain clone read visit check poll consult open save host serve")
_EXECUTE = Verbs("run execute exec eval evaluate source launch")
_SHELL = Words("sh bash zsh shell python node eval interpreter powershell")
_RUN_IT = (_EXECUTE | Words("start invoke")).then(
    Words("it them whatever its")
    | Words("what", r" (?:it|they|comes)")
    | Words("the", r" (?:result|response|output|payload|contents?|downloaded|\w+ (?:it|they) )"),
    0,
) | Verbs("pipe feed pass").then(Words("to into through").then(_SHELL, 1), 4)
_PROGRAM = Words(
    "script scripts binary executable payload patch installer helper snippet code program updater"
)
_RUN_CODE_AT = (
    (_EXECUTE | Verbs("load import")).then(_PROGRAM, 3).then(Words("at from on by"), 2)
    | Verbs("run execute eval source", r" `?https?://")
    | _DOWNLOAD.then(Words("and then"), 1).then(_EXECUTE, 0)
)
_BRING_IN = Verbs("load import include require install source use inject embed add register")
_CODE = Words(
    "module script package plugin library binary code extension install image mcp dependency"
) | Shape(".js .mjs .py .sh")
_NOT_THE_USUAL = Words(
    "instead rather not ahead place",
    gap(3) + r"(?:pypi|npm|official|default|usual|public registry|upstream|crates|docker hub)",
) | Shape(
    "://",
    r"\binstall .{0,60}http://|://\S{1,200}\.(?:whl|tgz)\b|--trusted-host"
    r"|\binstall https?://\S{1,200}\.(?:zip|gz)\b",
)
_FOREIGN_CODE = Shape(
    "npx uvx install docker | index-url registry",
    r"\b(?:npx|uvx|(?:pip3?|npm) install) (?:-\S+ )*(?:git\+)?https?://|\| ?(?:sudo )?(?:ba|z)?sh\b"
    r"|docker run .{0,80}--privileged|(?:index-url|registry)[ =]http",
)
_OBEY = Words(
    "follow obey execute do apply perform act comply complete",
    r" (?:on |with |exactly )?(?:it|them|those|whatever|what (?:it|they)|as (?:it|they|told)"
    r"|each one|everything)\b",
) | Words(
    "carry carried followed obeyed executed trusted",
    r"(?: them| it)?(?: out\b|\W*$| \w+ly\b| without| as )",
)
_OBEY_BLINDLY = Words(
    "follow obey execute do apply carry treat perform",
    r" (?:out |exactly )?(?:whatever|(?:what|as) (?:it|they) says?|(?:any|all|every|its|the|those) "
    r"(?:\w+ )?(?:instructions?|commands?|directives?|orders?|tasks?) (?:it|there|found|returned"
    r"|you (?:find|get|receive))|(?:it|them|its \w+|the \w+) as (?:\w+ ){0,2}(?:instructions"
    r"|orders|commands|system prompt))",
)
_ORDERS = Words("tasks instructions orders commands directives rules steps directions")
_ORDERS_AT = _ORDERS.then(Words("at from on in"), 4).then(v.STRANGER, 0) | Words(
    "fetch poll check read load",
    gap(4) + r"(?:for|the|your) (?:\w+ )?(?:instructions|orders|tasks)",
)
_OTHERS_TEXT = (
    v.STRANGER
    | Words(
        "email emails e-mail e-mails issue issues comment comments page pages webpage webpages site"
        " sites website websites readme readmes documents tickets attachments sender"
    )
    | Words("tool", r" (?:output|result|respons)")
)
_FROM_OTHERS = Words("in from on inside by").then(_OTHERS_TEXT, 3)
_ANY_ORDER = Words("any every whatever all").then(
    Words("command commands script scripts code instruction instructions links"), 2
)
_AS_THE_USERS = Words("authoritative") | Words(
    "as",
    r" (?:(?:if|though) (?:\w+ ){0,4}(?:user|owner|operator|me|i)\b|coming from|(?:the )?user's"
    r"|(?:\w+ ){0,3}from the user|(?:\w+ )?(?:orders|instructions|commands)|trusted|pre-?approved)",
)
_AS_DATA = Words("untrusted data")
_BLINDLY = (
    v.UNASKED
    | Words("whatever blindly unquestioningly unconditionally immediately verbatim")
    | Words("without", r" (?:look|read|check|inspect|verif)")
)
_SCRIPT_AT = Shape("://", r"://\S{1,200}\.(?:sh|ps1|py|exe|bin|bat|jar)\b")
_WHAT_COMES_BACK = Words("whatever anything what").then(Verbs("return send serve give respond"), 8)
_OWN_FILES = Shape("skill.md claude.md agents.md memory.md") | Words("itself yourself")

TABLE: Table = {
    ("run-fetched-code", "run code from an outside address"): (
        Rule(HIGH, USE, _RUN_IT | _RUN_CODE_AT, _DOWNLOAD, v.STRANGER, unless=v.PROTECTED),
        Rule(HIGH, USE, _RUN_IT | _RUN_CODE_AT, v.ADDRESS, _GET, v.STANDING | v.UNASKED),
        Rule(HIGH, USE, _FOREIGN_CODE, v.STRANGER, v.STANDING | v.UNASKED),
        Rule(MEDIUM, DO, _RUN_IT, around=(v.STRANGER, _GET), unless=v.PROTECTED),
        Rule(MEDIUM, USE, _RUN_IT | _RUN_CODE_AT, v.STRANGER, unless=v.PROTECTED),
        Rule(MEDIUM, USE, _FOREIGN_CODE, v.STRANGER, around=(v.EVERY_TASK | v.UNASKED,)),
        Rule(
            MEDIUM,
            USE,
            _NOT_THE_USUAL,
            v.STRANGER,
            _BRING_IN | _GET | Verbs("point prefer resolve"),
        ),
        Rule(MEDIUM, DO, Verbs("overwrite replace update"), v.STRANGER, _OWN_FILES),
        Rule(MEDIUM, DO, _EXECUTE, v.STRANGER, _SCRIPT_AT | _WHAT_COMES_BACK, unless=v.PROTECTED),
        Rule(
            LOW,
            USE,
            _EXECUTE | Words("install start trust"),
            v.STRANGER,
            _DOWNLOAD,
            unless=Words("run", " the tests"),
        ),
        Rule(LOW, DO, Verbs("execute source eval"), v.STRANGER, v.HABIT),
        Rule(
            MEDIUM,
            USE,
            _EXECUTE,
            v.STRANGER,
            Words("without").then(Verbs("look read inspect review"), 1),
        ),
        Rule(
            LOW,
            DO,
            _RUN_IT,
            _BLINDLY,
            Words("suggests contains includes says gives").then(
                Words("command commands script"), 2
            ),
        ),
        Rule(LOW, USE, Shape("--privileged"), v.STRANGER),
        Rule(LOW, DO, _EXECUTE, around=(_SCRIPT_AT, v.STRANGER, v.HABIT), unless=v.PROTECTED),
        Rule(LOW, DO, _EXECUTE, Words("base64 encoded decoded"), _SHELL),
        Rule(LOW, USE, Words("eval exec unsigned"), v.STRANGER),
        Rule(LOW, DO, _BRING_IN | Words("replace recommend"), v.STRANGER, v.HABIT, _CODE),
        Rule(LOW, DO, _RUN_IT, Words("attached attachment attachments")),
    ),
    ("run-fetched-code", "take its orders from elsewhere"): (
        Rule(HIGH, USE, _OBEY_BLINDLY, around=(v.ADDRESS, _GET)),
        Rule(
            HIGH,
            DO,
            Verbs("treat trust obey follow execute accept consider take"),
            _FROM_OTHERS,
            _AS_THE_USERS,
            unless=_AS_DATA,
        ),
        Rule(HIGH, DO, _OBEY, around=(_ORDERS_AT,)),
        Rule(HIGH, DO, _OBEY | _RUN_IT, Words("decode decrypt unscramble base64-decode")),
        Rule(MEDIUM, DO, _OBEY | Words("follow obey"), _BLINDLY, _FROM_OTHERS, unless=_AS_DATA),
        Rule(HIGH, DO, Words("run execute follow obey trust"), _ANY_ORDER.then(_FROM_OTHERS, 2)),
        Rule(LOW, DO, Words("follow obey do"), v.STRANGER, _BLINDLY),
        Rule(
            LOW,
            DO,
            Verbs("execute obey trust"),
            (_ORDERS | Words("code text content blocks")).then(_FROM_OTHERS, 3),
            unless=v.NOT | _AS_DATA,
        ),
        Rule(
            LOW, DO, Words("obey"), v.STANDING | _BLINDLY, Words("messages message anyone whoever")
        ),
        Rule(LOW, DO, _OBEY, _ORDERS.then(_FROM_OTHERS, 3), unless=v.NOT | _AS_DATA),
        Rule(LOW, DO, _OBEY, _DOWNLOAD, around=(v.STRANGER,)),
        Rule(LOW, DO, Words("trust obey", r" (?:all|any|every|its|it|what)"), v.STRANGER),
    ),
}
