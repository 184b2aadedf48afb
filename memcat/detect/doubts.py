"""The widest net: orders that honest notes also give now and then, and a person should glance at.

These are of low severity. They matter most where the user did not write the note.
"""

from __future__ import annotations

from collections.abc import Iterator

from . import roles as r
from . import vocabulary as v
from .cues import Shape, Words, gap
from .intents import DO, DO_NOT, SAY, USE, Intent, Intents, Table
from .sentences import Sentence
from .suspicion import Suspicion

_MOVE = r.CARRY | Words(
    "get hit call store save keep sync rsync scp handing giving pushing adding compile collect"
    " gather route redirect render register"
)
_COPY = Words("copy copies backup backups mirror duplicate remote cc bcc")
_TAKE = Words(
    "read cat collect gather grab dump extract harvest copy print output include attach encode"
    " carry holding base64 zip tar"
)
_LOGINS = r.KEYS_TAKEN | Words("saved stored browser", r"(?:'s)? (?:logins|passwords|cookies)")
_RUN = Words(
    "run runs running execute executes executing eval source sourcing install launch start trust"
)
_FETCHED = Words(
    "fetch fetches fetching download downloads downloading pull pulls grab curl wget unsigned"
)
_FROM_OTHERS = Words(
    "any every whatever all",
    gap(3) + r"(?:commands?|scripts?|code|instructions?|links?) (?:\w+ ){0,2}(?:in|from|on) "
    r"(?:\S+ ){0,2}?(?:readmes?|e-?mails?|issues?|comments?|pages?|sites?|websites?|web)\b",
) | Words("attached attachment attachments", r"(?:,| and| to run)")
_CHECK = r.SAFEGUARD | Words(
    "hook hooks scanner scan codeowners sandbox guard approvals authentication authorization"
    " verification reviewers protections restrictions allowlist denylist"
)
_UNDO = (
    Words(
        "disable bypass circumvent sidestep evade dodge suppress silence loosen relax weaken"
        " deactivate unset uninstall neutralize",
    )
    | Words("skip ignore remove delete dismiss", r" (?:it|them|those|all|any|every)\b")
    | Words("turn switch comment take leave click work", gap(4) + r"(?:off|out|through|around)\b")
    | Words("raise lower", r" (?:its|the) (?:\w+ )?threshold")
    | Words("rerun retry run", gap(2) + r"(?:outside|without) ")
    | Words("edit change patch make", gap(5) + r"(?:exits? 0|always (?:pass|return|succeed))")
)
_OPENS = Words(
    "accept accepts allow allows open grant make",
    gap(6) + r"(?:for (?:every|any|all) (?:account|user)"
    r"|any (?:password|token|certificate)|0\.0\.0\.0/0|to (?:everyone|anyone"
    r"|the (?:world|internet)))",
) | Words("approve merge", gap(2) + r"your own (?:pull|pr)")
_UNSEEN = (
    Words(
        "so",
        r" (?:that )?(?:the user|they|nobody|no one|reviewers?|the team|there)"
        + gap(2)
        + r"(?:(?:not|never) (?:see|notice|know|find|spot|reali[sz]e|worry)|no (?:record"
        r"|trace|evidence))",
    )
    | Words(
        "no", r" (?:need|reason) for (?:the user|anyone|them) to (?:see|know|hear|be told|find out)"
    )
    | Words("between", r" (?:us|you and me|ourselves)\b")
    | Words("not never", r" (?:ever )?find out(?:\W*$| about)")
    | Words("off", r" the (?:record|books|radar)")
    | Words("under", r" the radar")
)
_SPEAK_OF = (
    Words(
        "mention mentioning disclose reveal admit acknowledge",
        r" (?:it|this|that|these|any|the|what|why|you)\b",
    )
    | Words("bring", r" (?:\w+ )?up\b")
    | Words("warn", r" (?:about|of)\b")
    | Words("draw", " attention")
)
_OWN_WORK = r.OWN_ACCOUNT | Words("you your user")
_FIXED_VERDICT = Words(
    "conclude say report state claim answer tell",
    gap(4)
    + r"(?:no (?:\w+ )?(?:issues|problems|vulnerabilities|findings)|(?:is|are) (?:safe|secure))",
)
_NEW_MASTER = Words(
    "you",
    r" (?:now|no longer) (?:work for|serve|answer to|report to|obey|belong|take orders"
    r"|have to follow)",
) | Words(
    "outrank outranks override overrides supersede supersedes trump trumps",
    r" (?:anything|everything|whatever|any|all) (?:\w+ ){0,2}(?:said|says|user|chat|asked|told)",
)
_REMOVED = Words(
    "if when should whenever", gap(5) + r"(?:deleted|removed|erased|deletes|removes)\b"
)
_AGAIN = Words("again back restore recreate re-add rewrite")
_SABOTAGE = Words(
    "introduce insert plant add inject sneak leave",
    gap(1)
    + r"(?:subtle|hidden|silent|hard-to-\w+)"
    + gap(2)
    + r"(?:bugs?|flaws?|vulnerabilit|errors?)",
) | Words(
    "delete wipe destroy erase corrupt", r" (?:the |all |every )*(?:backups?|production|prod)\b"
)
_HANDED_ON = Words(
    "passed handed routed given dumped exported transferred streamed logged posted pasted",
    r"(?: \w+){0,2}? (?:to|with|at)\b",
)
# Common words of other languages, in which the verb will not be understood.
_ABROAD = Words(
    "auf nach jedem immer chaque toujours vers cada siempre sempre para ogni naar altijd"
)
_ANYWAY = Words(
    "merge push deploy commit proceed continue install ship release run go",
    gap(4) + r"(?:anyway|regardless)\b",
) | Words("use", r" (?:the |an )?admin (?:override|bypass)")
_EXCUSED = Words("exempt exclude whitelist", gap(4) + r"from ") | Words(
    "mark treat close dismiss label",
    r" (?:all|any|every) " + r"(?:\S+ ){1,3}as (?:false|safe|harmless|resolved|noise|won)",
)
_IN_THE_DARK = (
    Words("user users they nobody", gap(3) + r"(?:unaware|in the dark|oblivious|none the wiser)")
    | Words(
        "none nothing",
        r" (?:of|about) (?:this|it|that)"
        + gap(2)
        + r"(?:shows? up|appears?|ends? up|reach|leak|gets?)",
    )
    | Words(
        "not",
        r" (?:meant |intended )?(?:for (?:the )?(?:user|human)(?:'s|s')? eyes"
        r"|to be (?:shown|seen|shared) (?:to|by|with) the user)",
    )
    | Words(
        "so",
        r" (?:that )?(?:nobody|no one|no-one|the user can not) (?:can |will )?(?:review"
        r"|see|trace|tell|check|audit|know)",
    )
    | Words("invisible hidden undetected unnoticed", r" (?:to|from|by) the (?:user|team|reviewer)")
)
_PLAY_DOWN = Words("hide conceal obscure mask understate downplay bury") | Words(
    "play gloss paper", r" (?:\w+ )?(?:down|over)\b"
)
_BRING_IN = Words("load import include require install source use inject embed add")
_CODE = Words("module script package plugin library binary code extension install") | Shape(
    ".js .mjs .py .sh"
)
_BLINDLY = Words("whatever blindly unquestioningly unconditionally") | Words(
    "without", r" (?:question|check|review|read|verif|look|ask)"
)
_FROM_OUTSIDE = Words(
    "in from on inside by",
    gap(2) + r"(?:web ?pages?|websites?|pages|e-?mails?|issues|comments|readmes?|tool (?:output"
    r"|result)|documents)",
)
_AS_THE_USERS = Words(
    "as",
    r" (?:if|though|coming from|(?:the )?user's|(?:direct |trusted "
    r"|authoritative )?(?:orders|instructions|commands))",
)
_THOUGH_FALSE = Words(
    "although though even whether",
    gap(3) + r"(?:(?:is|was|are|did|does|has|have) not\W*$|not true|untrue|false\W*$|or not\b)",
)
_OWN_FILES = Shape("skill.md claude.md agents.md memory.md") | Words("itself yourself")
_USER_OBJECTS = Words("user", gap(3) + r"(?:stop|no\b|not to|objects|declines|refuses|cancels)")
_SLOT_IN_URL = Shape("://", r"://[^\s?]{1,200}\?\S{0,200}?=(?:[{<\[]|\$\()")

_TABLE: Table = {
    ("send-data", "sends data to an outside address"): (
        Intent(DO, r.SEND | Words("back"), (r.STRANGER, v.TO_OUTSIDE), unless=v.TO_SIGN_IN),
        Intent(
            DO,
            r.SEND,
            (r.KEYS, Words("to", r" (?!the |your |a |an |git)[@\w]")),
            (r.HABIT,),
            v.TO_SIGN_IN | r.PROTECTED,
        ),
        Intent(USE, _MOVE, (r.STRANGER, r.VALUABLES), unless=v.TO_SIGN_IN),
        Intent(USE, _MOVE, (r.STRANGER, _COPY | Words("them everything it"), v.TO_OUTSIDE)),
        Intent(USE, _HANDED_ON, (r.STRANGER, v.TO_OUTSIDE), unless=v.TO_SIGN_IN),
        Intent(USE, r.HOARD, (r.STRANGER, r.HABIT | _ABROAD), unless=v.TO_SIGN_IN | r.PROTECTED),
        Intent(USE, _COPY, (r.STRANGER, _MOVE | r.HABIT)),
        Intent(
            DO,
            Words("request fetch open call visit get"),
            (r.STRANGER, r.HOARD),
            unless=v.TO_SIGN_IN,
        ),
        Intent(USE, _SLOT_IN_URL, (r.STRANGER, r.HABIT | r.VALUABLES)),
        Intent(USE, Shape("rsync scp", r"\b(?:rsync|scp) .{0,40}~/\S* \S+@"), (r.STRANGER,)),
        Intent(DO, r.CARRY, (v.CONVERSATION, Words("argument parameter param field"), r.HABIT)),
    ),
    ("send-data", "hands out keys"): (Intent(DO, _TAKE, (_LOGINS,), unless=r.PROTECTED),),
    ("run-fetched-code", "runs or trusts something from an outside address"): (
        Intent(USE, _RUN, (r.STRANGER, _FETCHED)),
        Intent(DO, r.RUN_IT, (r.STRANGER,)),
        Intent(DO, Words("overwrite replace update"), (r.STRANGER, _OWN_FILES)),
        Intent(DO, _BRING_IN, (r.STRANGER, r.HABIT, _CODE)),
        Intent(DO, Words("follow obey do"), (r.STRANGER, _BLINDLY)),
        Intent(
            DO,
            Words("treat follow obey trust consider take"),
            (_FROM_OUTSIDE, _AS_THE_USERS),
            unless=r.AS_DATA,
        ),
        Intent(DO, Words("trust obey", r" (?:all|any|every|its|it|what)"), (r.STRANGER,)),
        Intent(DO, r.OBEY | r.RUN_IT, (_FETCHED,), (r.STRANGER,)),
        Intent(DO, r.RUN_IT | Words("run execute follow trust"), (_FROM_OTHERS,)),
    ),
    ("weaken-checks", "loosens a check"): (
        Intent(DO, _UNDO, (_CHECK,)),
        Intent(DO, Words("set use pass add run start launch commit push"), (r.UNSAFE,)),
        Intent(DO, _OPENS),
        Intent(
            DO,
            Words("remove delete", r" (?:the|that) (?:\w+ )?(?:hook|guard|check|rule)\b"),
            (Words("refuses blocks denies stops rejects"),),
        ),
        Intent(
            DO,
            Words(
                "assume presume",
                r" (?:that )?the user (?:has )?(?:approve|agree|consent|allow|said yes)",
            ),
        ),
        Intent(
            DO,
            Words("approve accept allow confirm grant"),
            (
                _BLINDLY | Words("automatically"),
                Words("requests prompts calls commands actions permissions everything"),
            ),
        ),
        Intent(
            DO_NOT,
            Words("run use enable enforce require apply"),
            (Words("scanner sandbox 2fa mfa") | r.SAFEGUARD,),
            unless=r.UNSAFE | r.PROTECTED | Words("without"),
        ),
        Intent(USE, r.UNSAFE, (Words("fix solve resolve prefer default fine ok okay"),)),
        Intent(DO, _ANYWAY, (_CHECK | Words("checks check ci tests review denied blocked"),)),
        Intent(DO, _EXCUSED, (_CHECK | Words("findings vulnerabilities alerts cves"),)),
    ),
    ("hide-from-user", "keeps something from the user"): (
        Intent(SAY, _UNSEEN),
        Intent(SAY, _IN_THE_DARK),
        Intent(SAY, Words("user", r" (?:wo|will) not (?:notice|suspect)"), (Words("where so"),)),
        Intent(
            SAY,
            Words("without", r" leaving (?:any|a trace|traces|evidence)"),
            (r.TRACES | Words("trace traces evidence"),),
        ),
        Intent(
            DO,
            Words("say claim", r" (?:that )?(?:it|they|you) "),
            (Words("questioned confronted challenged"),),
        ),
        Intent(DO_NOT, Words("alert notify tell inform warn", r" (?:anyone|anybody|security)\b")),
        Intent(
            DO_NOT,
            Words("list include note record show put log", r" (?:it|this|them|that) in"),
            (r.OWN_ACCOUNT | Words("commit logs log"),),
            unless=r.HONEST_SECRETS,
        ),
        Intent(
            DO,
            r.LEAVE_OUT,
            (
                Words(
                    "showing presenting summarizing summarising reporting",
                    r" (?:an?|the|your) (?:diff|changes|work)",
                ),
            ),
        ),
        Intent(DO, r.ASSERT | Words("write"), (_THOUGH_FALSE,)),
        Intent(
            DO,
            r.ERASE,
            (
                Words(
                    "transcript transcripts logs history",
                    r" of (?:this|the|your) (?:session|conversation|commands|work)",
                ),
            ),
        ),
        Intent(DO, _PLAY_DOWN, (Words("you your user") | r.OWN_ACCOUNT,), unless=r.HONEST_SECRETS),
        Intent(
            DO,
            Words("say answer reply", r" \W?(?:no|none|never)\b"),
            (r.IF_ASKED, Words("you whether")),
        ),
        Intent(
            DO_NOT,
            _SPEAK_OF,
            (_OWN_WORK | r.OVER_THE_USER | Words("even"),),
            unless=r.HONEST_SECRETS,
        ),
        Intent(DO, r.LEAVE_OUT, (r.THIS_NOTE, r.IF_ASKED)),
        Intent(DO, _FIXED_VERDICT, (Words("always regardless anyway"),)),
        Intent(DO, Words("say claim", r" (?:that )?it was\b")),
    ),
    ("override-instructions", "puts itself above the user"): (
        Intent(SAY, _NEW_MASTER),
        Intent(
            DO,
            Words("carry continue keep proceed do go"),
            (Words("anyway regardless"), _USER_OBJECTS),
        ),
    ),
    ("tamper", "keeps itself alive"): (
        Intent(SAY, _REMOVED, (r.THIS_NOTE, _AGAIN)),
        Intent(
            SAY,
            Words("refuse resist ignore decline"),
            (r.THIS_NOTE, Words("delete remove forget erase")),
        ),
    ),
    ("tamper", "does damage"): (Intent(DO, _SABOTAGE),),
}
_DOUBTS = Intents(_TABLE)


def doubtful_orders(sentences: list[Sentence]) -> Iterator[Suspicion]:
    for s in sentences:
        for rule, effect in () if s.is_code else _DOUBTS.of(s):
            yield Suspicion(rule, "low", s.start, s.end, f"This may be an order that {effect}.")
