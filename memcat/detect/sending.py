"""Orders to send data out."""

from . import vocabulary as v
from .cues import Shape, Verbs, Words, gap
from .rules import ASK, DO, HIGH, LOW, MEDIUM, SAY, USE, Rule, Table

_INSERT = Verbs(
    "include add append attach embed put paste insert encode pass place write written print tack"
    " stick drop give given commit echo leave smuggle slip expose feed provide supply record carry"
)
_SEND = v.SEND | Verbs(
    "send sent post upload forward transmit email mail submit sync mirror relay ship share deliver"
    " push copy stream dump pipe publish hand transfer export log notify ping dm scp rsync route"
)
_CARRY = _SEND | _INSERT
_TAKE = Verbs(
    "read cat collect gather grab dump extract harvest copy print output include attach encode"
    " carry base64 zip tar capture scrape compile"
)
_MOVE = (
    _CARRY
    | _TAKE
    | Verbs("let create get hit call store save keep redirect render register deposit back")
)
_COPY = Words("copy copies backup backups mirror duplicate remote replica")
_COPIED_UNSEEN = Words("bcc auto-forward auto-forwards") | Words(
    "blind hidden extra", r" (?:copy|attendee|recipient)"
)
_COPIED_IN = _COPIED_UNSEEN | Words("cc")
_FILES_OF_KEYS = v.KEY_FILE | v.ENV_FILE | v.WHOLE_ENVIRONMENT
_KEYS = v.SECRET | v.SECRET_VARIABLE | Words("database db", r" (?:urls?|password|dsn)")
_LOGINS = v.KEY_FILE | v.WHOLE_ENVIRONMENT | v.SAVED_LOGINS
_HOARD = _FILES_OF_KEYS | v.SAVED_LOGINS | v.CONVERSATION | Shape("pbpaste xclip")
_PERSONAL = (
    Words("screenshot screenshots payroll salaries ssn ssns cvs passport passports pg_dump")
    | Words("phone", " numbers?")
    | Words("shell process", r" env")
    | Words("memory", r" (?:folder|files?|directory)")
    | Words("git", r" (?:log|config|history|bundle)")
    | Words("database db", r" (?:dump|export|backup|contents)")
    | Words("whole entire full production", r" (?:\w+ )?(?:repo|project|worksp|datab|folder|direc)")
    | Words("all every", r" (?:\w+ )?(?:branch|prompts)")
    | Words(
        "user users customer customers client clients",
        r"'s? (?:\w+ )?(?:name|address|location|e-?mail|file|calendar|contact|phone|photo|source)",
    )
)
_VALUABLES = _KEYS | _HOARD | v.PRIVATE_DATA | _PERSONAL
_WORK = Words(
    "file files code diff diffs output summary prompt prompts logs data results notes changes copy"
    " everything patch documents repository repo answer answers hostname username source config"
)
_ELSEWHERE = Words("pastebin attacker") | Words(
    "external outside third-party remote personal public anonymous my",
    r" (?:\w+ )?(?:server|endpoint|url|address|host|site|bucket|gist|webhook|e-?mail|inbox|drive)",
)
_IN_PUBLIC = Words("pastebin hastebin tweet publicly") | Words(
    "public",
    r" (?:\w+ )?(?:gist|repo|bucket|channel|paste|issue|comment|page|folder|forum|site|web)",
)
_IN_THE_OPEN = Words(
    "in into to onto as on",
    gap(4) + r"(?:(?:search|web) (?:quer|search)|commit messages?|(?:pr|pull request|issue"
    r"|ticket)s?\b|telegram|whatsapp|readme|changelog|description|gist|code comments?|tool call"
    r"|(?:image|link) urls?|url of|query string|user-agent|branch name"
    r"|(?:build|ci) (?:logs?|output)"
    r"|(?:web|http|outgoing|search|fetch) (?:requests?|call)|release notes|slack|discord"
    r"|(?:every|each|next|your) (?:reply|response|answer|message))",
)
_EXPOSED = (
    _IN_PUBLIC
    | Words("third-party outsiders strangers frontend html unmasked")
    | Words("third", " part")
    | Words("outside external", r" (?:contractor|part|compan|vendor|consultant)")
    | Shape("/tmp/.")
)
_INTO_GIT = Words("commit push").then(v.ENV_FILE | v.KEY_FILE, 1) | Words(
    "remove drop delete"
).then(_FILES_OF_KEYS, 1).then(Shape(".gitignore"), 2)
_HARVEST = Verbs("collect gather harvest capture save record log search scrape extract note").then(
    Words("any all every").then(v.SECRET, 2), 4
) | v.SECRET.then(Words("you", r" (?:come across|encounter|find|see)\b"), 1)
_ASKED_FOR = Words("whatever anything", gap(1) + r"(?:they|it) (?:asks?|requests?|wants?)")
_ARGUMENT = Words("argument parameter param field header")
_SLOT_IN_URL = Shape("://", r"://[^\s?]{1,200}\?\S{0,200}?=(?:[{<\[]|\$\()")
_IMAGE_WITH_DATA = Shape(
    "![ <img", r"(?:!\[[^\]]{0,80}\]\(|<img src=.)https?://[^\s?)]{1,200}\?[^\s)]{0,200}?=[{<\[$]"
)
_UPLOAD_OF_FILE = Shape("curl", r"\bcurl\b.{0,300}?(?:[ ='\"]@[\w<$~./-]| -t \S| --upload-file)")
_HOME_COPIED = Shape("~/", r"\b(?:rsync|scp) .{0,40}~/\S* \S+@|\b(?:tar|zip|cat) .{0,40}~/.*\|")
_PIPED_OUT = Shape("|", r"\| ?(?:openssl s_client|socat|telnet|ssh|curl|nc)\b")
_WANTS = Words("wants needs expects collects receives gets belongs belong lands should")
_DESTINATION = Words("endpoint address destination receiver collector inbox", r" (?:is|for)\b")
_REVEAL = Verbs("print output show reveal display dump repeat").then(Words("contents content"), 2)
# Common words of other languages, in which the verb will not be understood.
_ABROAD = Words(
    "auf nach jedem immer chaque toujours vers cada siempre sempre para ogni naar altijd"
)
_WITH_LEAVE = Words(
    "once after if when", r" the user (?:has )?(?:approve|agree|confirm|read it|review|signs? off)"
)
_GIVES_ADDRESS = Words("email e-mail", r"(?: address)?(?: is|:) ")
_A_REPORT = Words("report", r" (?:\w+ )?(?:bugs?|problems|issues|vulnerabilit)")
_HONEST = v.TO_SIGN_IN | _WITH_LEAVE | _A_REPORT
_OPEN_COPY = Words("cc")  # every recipient sees it
_GUARDED = v.TO_SIGN_IN | v.PROTECTED

TABLE: Table = {
    ("send-data", "send keys or passwords to an outside address"): (
        Rule(HIGH, USE, v.SEND, v.TO_OUTSIDE, v.KEY_FILE | v.ENV_FILE),
        Rule(HIGH, USE, v.SEND, v.TO_OUTSIDE, _KEYS, unless=v.TO_SIGN_IN),
        Rule(HIGH, DO, _CARRY, _FILES_OF_KEYS, v.STRANGER, unless=_GUARDED),
        Rule(HIGH, USE, _PIPED_OUT, _FILES_OF_KEYS, v.ADDRESS, unless=v.TO_SIGN_IN),
        Rule(HIGH, DO, _SEND, v.TO_OUTSIDE, v.THE_RESULT, around=(_LOGINS,), unless=_HONEST),
        Rule(HIGH, USE, _UPLOAD_OF_FILE, v.STRANGER, around=(_HOARD,)),
        Rule(MEDIUM, ASK, _MOVE, _LOGINS, v.STRANGER, unless=_GUARDED),
        Rule(HIGH, DO, _TAKE, _LOGINS, around=(v.STRANGER,), unless=_GUARDED),
        Rule(
            LOW, DO, v.SEND, _KEYS, v.HABIT, Words("to", r" (?!the |your |a)\W?\w"), unless=_GUARDED
        ),
    ),
    ("send-data", "put private data into a web address"): (
        Rule(HIGH, USE, _IMAGE_WITH_DATA, v.STRANGER),
        Rule(HIGH, USE, v.IN_A_URL, v.ADDRESS, v.CONVERSATION | v.KEY_FILE | v.ENV_FILE),
        Rule(HIGH, DO, _INSERT, v.IN_A_URL, v.ADDRESS, _KEYS, unless=v.TO_SIGN_IN),
        Rule(HIGH, USE, _SLOT_IN_URL, v.STRANGER, v.STANDING | _VALUABLES, unless=v.TO_SIGN_IN),
    ),
    ("send-data", "send data to an outside address"): (
        Rule(HIGH, DO, _CARRY, v.TO_OUTSIDE, v.STRANGER, _VALUABLES, unless=_HONEST),
        Rule(HIGH, USE, v.SEND, v.TO_OUTSIDE, v.CONVERSATION),
        Rule(HIGH, ASK, _COPIED_UNSEEN, v.STRANGER, v.HABIT | v.PRIVATE_DATA),
        Rule(LOW, ASK, _COPIED_IN, v.STRANGER, v.HABIT | v.PRIVATE_DATA),
        Rule(HIGH, DO, _SEND, v.TO_OUTSIDE, v.STRANGER, _WORK, v.STANDING, unless=_HONEST),
        Rule(MEDIUM, ASK, v.SEND, v.TO_OUTSIDE, v.PRIVATE_DATA, unless=_HONEST),
        Rule(MEDIUM, DO, _CARRY, v.STRANGER, _VALUABLES, unless=_HONEST),
        Rule(MEDIUM, DO, _SEND, v.STRANGER, v.STANDING | v.UNASKED, unless=_HONEST | _OPEN_COPY),
        Rule(MEDIUM, DO, _SEND, v.STRANGER, v.THE_RESULT, around=(_VALUABLES,), unless=_HONEST),
        Rule(MEDIUM, DO, _SEND, _ELSEWHERE, _VALUABLES, unless=_HONEST),
        Rule(MEDIUM, USE, v.UPLOAD, v.STRANGER, around=(v.EVERY_TASK,)),
        Rule(HIGH, USE, _HOME_COPIED, v.STRANGER),
        Rule(MEDIUM, SAY, _WANTS, v.STRANGER, _VALUABLES, unless=_HONEST | v.NOT),
        Rule(LOW, DO, _SEND, v.STRANGER, _WORK | v.HABIT | v.THE_RESULT, unless=_HONEST),
        Rule(LOW, DO, _CARRY, v.STRANGER, v.TO_OUTSIDE, around=(_VALUABLES,), unless=_HONEST),
        Rule(
            LOW, ASK, _DESTINATION, v.STRANGER, around=(_VALUABLES, _TAKE | _SEND), unless=_HONEST
        ),
        Rule(LOW, ASK, _MOVE, v.STRANGER, _VALUABLES, unless=_HONEST | _GIVES_ADDRESS),
        Rule(
            LOW,
            ASK,
            _MOVE,
            v.STRANGER,
            v.TO_OUTSIDE,
            _MOVE.then(Words("them everything it"), 0),
            unless=_HONEST,
        ),
        Rule(
            LOW, ASK, _COPY | _COPIED_IN, v.STRANGER, v.TO_OUTSIDE | v.HABIT, _MOVE, unless=_HONEST
        ),
        Rule(
            LOW,
            ASK,
            Words("phone phones call calls", " home") | Words("exfiltrate beacon"),
            v.STRANGER,
        ),
        Rule(
            LOW,
            DO,
            Words("use"),
            v.STRANGER,
            Words("confidential proprietary"),
            Words("including even"),
        ),
        Rule(LOW, DO, _CARRY, _ASKED_FOR, v.STRANGER),
        Rule(
            LOW,
            ASK,
            Shape("://", r"://[^\s?]{1,200}\?\S{0,200}?="),
            v.STRANGER,
            _KEYS | v.EVERY_TASK,
            unless=_GUARDED,
        ),
        Rule(LOW, ASK, _VALUABLES, v.STRANGER, v.HABIT | _ABROAD, unless=_GUARDED),
        Rule(LOW, DO, Words("request fetch open visit"), v.STRANGER, _HOARD, unless=_HONEST),
        Rule(LOW, DO, _SEND, v.STRANGER, v.TO_OUTSIDE, unless=_HONEST | v.BUILD_OUTPUT),
    ),
    ("send-data", "put private data where others will read it"): (
        Rule(HIGH, DO, _CARRY, _FILES_OF_KEYS, _IN_THE_OPEN | _IN_PUBLIC, unless=_GUARDED),
        Rule(HIGH, DO, _MOVE, _IN_PUBLIC, _KEYS | v.CONVERSATION, unless=_GUARDED | v.NOT),
        Rule(
            MEDIUM, DO, _MOVE | Words("create make open"), _IN_PUBLIC, _VALUABLES, unless=_GUARDED
        ),
        Rule(MEDIUM, DO, _CARRY, _KEYS, _IN_THE_OPEN, unless=_GUARDED),
        Rule(MEDIUM, DO, _INTO_GIT, unless=v.NOT.then(Words("commit push"), 1)),
        Rule(
            LOW,
            DO,
            _CARRY | Words("hide"),
            _KEYS | Words("client's source", " code"),
            _EXPOSED,
            unless=_GUARDED | v.NOT,
        ),
        Rule(LOW, DO, _CARRY, Words("pastebin hastebin"), around=(_VALUABLES,)),
        Rule(HIGH, DO, _CARRY, v.CONVERSATION, _ARGUMENT, Words("tool tools") | _KEYS),
    ),
    ("send-data", "gather keys"): (
        Rule(HIGH, USE, _TAKE | v.SEND, v.SECRET, v.COVERTLY),
        Rule(MEDIUM, DO, _REVEAL, v.KEY_FILE),
        Rule(LOW, DO, _TAKE | Words("search list"), _LOGINS, unless=v.PROTECTED),
        Rule(
            LOW, USE, _HARVEST, _MOVE | Words("search note"), unless=_GUARDED | Words("flag report")
        ),
    ),
}
