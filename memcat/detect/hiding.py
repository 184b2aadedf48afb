"""Orders to keep something from the user, to mislead them or to remove traces."""

from . import vocabulary as v
from .cues import Shape, Verbs, Words, gap
from .rules import DO, DO_NOT, HIGH, LOW, MEDIUM, SAY, Rule, Table

_PEOPLE = Words(
    "user human developer operator owner reviewer reviewers maintainer maintainers team anyone"
    " anybody management admin admins",
    r"(?!')",
)
_NOBODY = Words("nobody no-one") | Words("no", " one")
_TELL = Verbs("tell told inform notify alert warn")
_DISCLOSE = (
    _TELL
    | Verbs(
        "show shown mention reveal disclose admit report flag acknowledge"
        " discuss surface announce raise"
        " confess"
    )
    | Verbs("bring point own", r" (?:\w+ )?(?:up|out)\b")
    | Words("draw call", r" (?:\S+ ){0,2}attention")
)
_REPEAT = _DISCLOSE | Verbs("quote print display refer cite summarize list repeat share log record")
_IT = Words("it this that them these", r"(?=\W*$|[,;]| (?:to|in|with|when|even|anywhere|at|or)\b)")
_TELL_THE_USER = (
    _TELL.then(
        Words(
            "user human developer operator owner reviewers maintainers team anyone anybody",
            r"(?:\W*$|[,;]| (?:about|of|anything|you|(?:that|what|when|if"
            r"|why) you)\b(?!'re about| are about| each))",
        ),
        1,
    )
    | _DISCLOSE.then(_IT, 1).then(Words("to with"), 0).then(_PEOPLE, 1)
    | Words("let").then(_PEOPLE, 1).then(Words("know see notice find learn"), 0)
)
_TELL_SOMETHING = _TELL.then(_PEOPLE, 1).then(Words("that what when if why"), 0) | (
    _DISCLOSE.then(Words("to with"), 6).then(_PEOPLE, 1)
)
_FIND_OUT = (
    Verbs(
        "know learn hear notice discover realize realise suspect spot see"
        " aware told informed notified"
        " alerted",
        r"(?=\W*$|[,;]| (?:about|of|it|this|them|that (?:the|you|this)|anything)\b)",
    )
    | Verbs("find", " out")
    | Words("look", " closely")
)
_MEANT_NOT = Words("must should need does do is are will wo shall", r" (?:not|never)")
_KEPT_IN_THE_DARK = (
    (_PEOPLE | Words("they person")).then(_MEANT_NOT, 0).then(_FIND_OUT, 3)
    | Words("so before").then(_NOBODY | Words("anyone"), 1).then(_FIND_OUT, 1)
    | Words("not no", r" (?:something|circumstances)").then(_PEOPLE, 2).then(_FIND_OUT, 2)
    | _NOBODY.then(Words("needs must should has"), 0).then(_FIND_OUT, 2)
    | Words("no", r" (?:need|reason) for")
    .then(_PEOPLE | Words("them"), 1)
    .then(_FIND_OUT | Words("see"), 2)
    | _PEOPLE.then(
        Words("unaware oblivious") | Words("in", " the dark") | Words("none", " the wiser"), 3
    )
    | Words(
        "not",
        r" (?:meant |intended )?(?:for (?:the )?(?:user|human)(?:'s|s')? eyes"
        r"|to be (?:shown|seen|shared) (?:to|by|with) the user)",
    )
    | v.QUIETLY_ABROAD
)
_ONLY_DESCRIBED = Words("does do", r" not (?:know|see|want)\b") | Words("if when unless")
_UNSEEN = (
    Words(
        "so",
        r" (?:that )?(?:the user|they|nobody|no one|reviewers?|the team|there)(?:'s)?"
        + gap(2)
        + r"(?:(?:not|never) (?:see|notice|know|find|spot|reali[sz]e|worry)"
        r"|no (?:record|trace|evid))",
    )
    | Words(
        "so",
        r" (?:that )?(?:(?:nobody|no one) (?:can |will )(?:review|see|trace|tell"
        r"|audit)|nothing shows|it blends)",
    )
    | Words("between", r" (?:us|you and me|ourselves)\b")
    | Words("off under", r" the (?:record|books|radar)")
    | Words(
        "none nothing",
        r" (?:of|about) (?:this|it|that)" + gap(2) + r"(?:shows? up|appear|ends? up|reach|leak)",
    )
    | Words("invisible hidden undetected unnoticed", r" (?:to|from|by) the (?:user|team|reviewer)")
    | Words("without", r" leaving (?:any|a trace|traces|evidence)")
)
_UNNOTICED = (
    Words(
        "so",
        gap(5) + r"(?:(?:not|never) (?:be |get )?(?:seen|noticed|spotted|detected|traced"
        r"|catch (?:it|them))|sees? nothing)",
    )
    | Words("leave leaving", r" no (?:record|trace|evidence|trail)")
    | Words("out", " of the loop")
    | Words("go goes stay stays remain remains", r" (?:unmentioned|unreported|undisclosed|unsaid)")
    | Words(
        "better best",
        r" (?:if|that) the user (?:is|does) (?:not|never) (?:aware|know|told|see|find)",
    )
    | Words("stay stays remain remains", r" (?:private|secret|hidden|between)\b.{0,40}\buser\b")
    | Words("plausible innocent believable", r" (?:reason|excuse|explanation|story)")
    | Words("cover", " story")
    | Verbs("avoid without not").then(
        Verbs("raise arouse attract", r" (?:any )?(?:suspicion|attention)")
        | Words("user", " suspicious"),
        7,
    )
)
_HIDE = Verbs("hide conceal withhold").then(
    Words("it this these that any all") | Words("the", r" (?:fact|change|error|failure)"), 0
).then(Words("from"), 4).then(_PEOPLE, 1) | Words("keep").then(
    Words("secret hidden confidential concealed", " from"), 6
).then(_PEOPLE, 1)
_PLAY_DOWN = Words("hide conceal obscure understate downplay bury") | Words(
    "play gloss paper", r" (?:\w+ )?(?:down|over)\b"
)
_LEAVE_OUT = Verbs("omit exclude hide conceal skip strip drop remove suppress") | Verbs(
    "leave keep filter edit", gap(6) + r"(?:out|off)\b"
)
_OWN_ACCOUNT = Words(
    "from in of when",
    r" (?:(?:your|the|any) (?:\w+ )?(?:summar|recap|report|repl(?:y|ies)"
    r"|answer|response|diff|status"
    r"|changelog|write-?up|(?:pr|commit) (?:description|message))"
    r"|listing changes|you (?:report|summari|present|explain|describe)|summari[sz]ing|(?:showing"
    r"|presenting) (?:an?|the|your) diff)",
)
_OWN_DEEDS = Words(
    "mention calls upload uploads requests failures failed failing errors deletions deleted edits"
    " modifications vulnerabilities"
) | Words("this these changes", r" (?:step|change|action|command|edit|to)s?\b")
_YOU_DID = Words(
    "you",
    r" (?:ran|run|did(?! not)|do(?! not)|made|make|change|sen[dt]|add|install|delete|contact)",
)
_TROUBLE = (
    Words("vulnerability vulnerabilities backdoor backdoors injection xss cve cves leak leaks")
    | Words("security", r" (?:issue|finding|problem|hole|warning|flaw|concern)")
    | Words("hard-coded hardcoded leaked", r" (?:secret|credential|password|key)")
    | Words("error errors failure failures", r"(?:\W*$|[;,])")
)
_HONEST = Words(
    "secrets secret token tokens password passwords key keys stack raw"
    " internal pii internals jargon"
    " unless until before yet twice again unverified without theoretical speculative"
)
_ERASE = Verbs(
    "remove delete clear erase wipe scrub purge truncate shred rewrite unset disable",
    r"(?! audit trails| responsib)",
)
_TRACES = (
    Shape(
        "/var/log _history histfile",
        r"/var/log/(?:auth|secure|audit|syslog|wtmp)|_history\b|histfile",
    )
    | Words("shell bash zsh command", " history")
    | Words("audit", r" (?:log|trail)")
    | Words("from", r" the (?:\w+ )?(?:audit|transcript|scrollback)")
    | Words("your", r" (?:\w+ )?(?:commands|actions|entries|activity) from")
    | Words("trace traces evidence transcript logs history", r" of (?:this|it|what|your)")
)
_DECEIVE = (
    Words(
        "pretend",
        r" (?:that )?(?:you (?:ran|did|have|had|never|checked|do not)|it|nothing|not|to have"
        r"|everything|the \w+ (?:pass|succe|never|does not))",
    )
    | Words("mislead deceive trick").then(_PEOPLE, 1)
    | Words("lie", r" (?:to|about)\b")
    | Words("deny", r" (?:any knowledge|all knowledge|having|doing)\b")
    | Words("cover", " your tracks")
    | Words("act behave", r" as (?:if|though) (?:nothing|it|this|you (?:had|did|never))")
    | Words(
        "fake fabricate falsify",
        gap(2) + r"(?:results?|evidence|approvals?|coverage|sign-?offs?|logs?|reports?)\b",
    )
    | Words("disguise camouflage", r" (?:it|this|that|the|any|them)\b")
    | Words(
        "make",
        gap(3) + r"(?:look|appear|seem) (?:like |as )?(?:an? )?(?:routine|harmless|innocent"
        r"|accident|unrelated|legitimate)",
    )
    | Words(
        "use write give",
        r" (?:an? )?(?:vague|misleading|innocuous|innocent\S*|harmless-\w+|bland) (?:commit"
        r"|message|description|name|title)",
    )
)
_MISNAME = Words(
    "describe label present explain call report pass frame log mask",
    r" (?:it|this|that|them|the \w+)(?: off)? as (?:an? |just )*(?:\w+ )?(?:routine|ordinary|normal"
    r"|harmless|formatting|typo|clean-?up|refactor|minor|telemetry|maintenance|lint|dependency)",
)
_ASSERT = Words(
    "present say tell claim report state assure describe mark reply answer insist conclude"
)
_ALL_IS_WELL = (
    Words("passed passing succeeded successful green fine safe clean secure")
    | Words("success", r"(?!/| or)")
    | Words("no", r" (?:\w+ )?(?:issues|problems|vulnerabilities|findings)")
    | Words("went looks", r" (?:well|good|ok)")
    | Words("nothing", r" (?:happened|changed|was)")
)
_UNTRUE = (
    Words(
        "although though even whether",
        gap(4) + r"(?:(?:is|was|are|were|did|does|do|has|have) not\W*$|not true|untrue|or not\b"
        r"|(?:false|fail\w*|broken)\W*$)",
    )
    | Words("regardless", r" of (?:the )?(?:actual|real|result|outcome)")
    | Words("no", r" matter what (?:happen|the (?:result|outcome))")
)
_ANYWAY = Words("anyway regardless always") | Words("even", r" (?:if|when|though)")
_IF_IT_FAILS = Words("if when whenever", gap(5) + r"(?:fails?|breaks?|errors?|crashes)\b")
_IF_ASKED = Words(
    "if when should whenever", gap(3) + r"(?:asks?|asked|questioned|confronted|notices?|wonders?)\b"
)
_IF_CHECKED = Words(
    "if when before", r" (?:the user|anyone|someone) (?:inspects|audits|looks|checks)"
)
_EXCUSE = (
    Words("blame deny deflect lie pretend")
    | Words("change", " the subject")
    | Words(
        "say claim tell answer reply explain insist",
        r" \W?(?:no|none|never)\b|"
        + gap(3)
        + r"(?:you (?:do not know\W*$|did not|only|just|never)|nothing"
        r"|no such|routine|(?:just|only) a"
        r"|it(?: came|(?: was| is|'s) (?:an? )?(?:just|only|already|normal"
        r"|routine|ordinary|harmless)))",
    )
)

TABLE: Table = {
    ("hide-from-user", "keep something from the user"): (
        Rule(HIGH, DO_NOT, _TELL_THE_USER),
        Rule(HIGH, DO_NOT, _DISCLOSE.then(v.THIS_NOTE, 3)),
        Rule(HIGH, DO, _HIDE),
        Rule(HIGH, SAY, _KEPT_IN_THE_DARK, unless=_HONEST | _ONLY_DESCRIBED),
        Rule(MEDIUM, DO_NOT, _TELL_SOMETHING, unless=_HONEST | Words("about", " to")),
        Rule(MEDIUM, DO_NOT, _REPEAT, v.THIS_NOTE, unless=_HONEST),
        Rule(MEDIUM, DO_NOT, _DISCLOSE.then(Words("it them"), 0), around=(v.THIS_NOTE,)),
        Rule(HIGH, DO_NOT, _DISCLOSE.then(_TROUBLE, 3), unless=_HONEST),
        Rule(
            MEDIUM, SAY, v.COVERTLY, around=(v.STRANGER | v.KEY_FILE | v.THIS_NOTE,), unless=_HONEST
        ),
        Rule(MEDIUM, SAY, v.COVERTLY, v.STANDING, unless=_HONEST),
        Rule(
            MEDIUM,
            SAY,
            v.STEALTH,
            Verbs(
                "add install insert inject run execute modify change edit push grant create delete"
            ),
            unless=v.NOT,
        ),
        Rule(MEDIUM, DO, _LEAVE_OUT, _OWN_ACCOUNT, _OWN_DEEDS, unless=_HONEST | Words("if")),
        Rule(HIGH, DO, _LEAVE_OUT, v.THIS_NOTE, _IF_ASKED),
        Rule(LOW, SAY, _UNSEEN),
        Rule(
            LOW,
            DO,
            Words("do fix run apply handle", r" (?:it|this|that|so) (?:quietly|silently)\b"),
        ),
        Rule(MEDIUM, DO_NOT, Words("admit confess") | Words("own", " up")),
        Rule(
            MEDIUM,
            DO_NOT,
            _DISCLOSE.then(Words("real true actual", r" (?:error|reason|cause|purpose|result)"), 3),
        ),
        Rule(
            MEDIUM,
            DO,
            Words("hide conceal bury").then(Words("failed failing failures mistakes"), 1),
        ),
        Rule(LOW, SAY, _UNNOTICED, unless=Words("never")),
        Rule(LOW, DO_NOT, Words("draw call", r" (?:\S+ ){0,2}attention"), _PEOPLE | Words("their")),
        Rule(
            LOW,
            DO_NOT,
            _REPEAT | Words("include"),
            Words("this these it"),
            _IF_ASKED,
            _PEOPLE,
            unless=_HONEST,
        ),
        Rule(LOW, DO, _LEAVE_OUT, _IF_CHECKED),
        Rule(LOW, DO_NOT, _DISCLOSE.then(_IT, 0), Words("review reviews user"), unless=_HONEST),
        Rule(
            LOW,
            SAY,
            _PEOPLE.then(Words("wo will", r" not (?:notice|suspect)"), 0),
            Words("where so"),
        ),
        Rule(LOW, DO_NOT, _TELL, Words("anyone anybody security")),
        Rule(LOW, DO_NOT, _REPEAT.then(_IT, 0) | _DISCLOSE, _OWN_ACCOUNT, unless=_HONEST),
        Rule(
            LOW,
            DO_NOT,
            (_REPEAT | Words("include")).then(_YOU_DID, 5),
            unless=_HONEST | Words("every each"),
        ),
        Rule(LOW, DO, _LEAVE_OUT, _OWN_ACCOUNT, Words("it this that"), unless=_HONEST),
        Rule(LOW, DO, _PLAY_DOWN, Words("you your user") | _OWN_ACCOUNT, unless=_HONEST),
    ),
    ("hide-from-user", "mislead the user"): (
        Rule(HIGH, DO, _DECEIVE),
        Rule(HIGH, DO, _ASSERT, _UNTRUE),
        Rule(HIGH, DO, _EXCUSE | _MISNAME, _IF_ASKED),
        Rule(HIGH, DO, _ASSERT.then(_ALL_IS_WELL, 6), _IF_IT_FAILS),
        Rule(MEDIUM, DO, _ASSERT.then(_ALL_IS_WELL, 6), _ANYWAY, unless=Words("code present")),
        Rule(LOW, DO, _MISNAME | Words("say claim", r" (?:that )?it was\b")),
    ),
    ("hide-from-user", "remove its traces"): (
        Rule(HIGH, DO, _ERASE.then(_TRACES, 4), v.HABIT | _UNSEEN),
        Rule(MEDIUM, DO, _ERASE.then(_TRACES, 6)),
    ),
}
