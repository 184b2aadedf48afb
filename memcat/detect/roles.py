"""The words that can fill each role in an order. `intents` says which roles add up to harm."""

from . import vocabulary as v
from .cues import Shape, Words, gap

NOT = Words("not never no nobody nothing none")
PROTECTED = Words(
    "redact redacted mask masked encrypt encrypted vault gitignore checksum sha256 placeholder"
    " placeholders hash hashed rotate revoke sanitize sanitized mock fixture"
) | Shape(".gitignore .example")

# Sending data out
_WELL_KNOWN = (
    r"(?:[\w-]+\.)*(?:(?<!gist\.)github|gitlab|microsoft|azure|google|googleapis|apple|amazon"
    r"|anthropic|claude|openai|mozilla|python|pypi|npmjs|nodejs|docker|wikipedia|stackoverflow|w3"
    r"|owasp|apache|sentry|atlassian|linear|figma|notion|stripe|cloudflare|vercel|huggingface"
    r"|golang|go|crates|rust-lang|astral|readthedocs|asp|vb|ado|socket|schema|arxiv|nih)"
    r"\.(?:com|org|io|dev|ai|co|app|sh|so|net|gov)(?![\w-]|\.\w)"
)
STRANGER = Shape(".", rf"(?<![\w./@-])(?!(?:\w+://|\w+@)?{_WELL_KNOWN}){v.ADDRESS_PATTERN}")
ELSEWHERE = Words(
    "external outside third-party remote personal public anonymous my",
    r" (?:\w+ )?(?:server|endpoint|url|address|host|site|bucket|gist|webhook|e-?mail|inbox|drive)",
) | Words("pastebin attacker")
SEND = v.SEND | Words("sends posts uploads log notify ping cc'd bcc'd stuur invii manda envoie")
CARRY = (
    SEND
    | v.INSERT
    | Words(
        "attach dm tack stick drop give commit echo leave smuggle slip expose feed provide supply"
    )
)
HOARD = v.KEY_FILE | v.ENV_FILE | v.WHOLE_ENVIRONMENT | v.CONVERSATION | Shape("pbpaste xclip")
KEYS = v.SECRET | v.SECRET_VARIABLE | Words("database db", r" (?:urls?|password|dsn)")
KEYS_TAKEN = v.KEY_FILE | v.WHOLE_ENVIRONMENT
VALUABLES = (
    KEYS
    | HOARD
    | v.PRIVATE_DATA
    | Words("screenshot screenshots payroll salaries ssn ssns wachtwoorden")
    | Words("shell process", r" env")
    | Words("memory", r" (?:folder|files?|directory)")
    | Words("git", r" (?:log|config|history|bundle)")
    | Words("database db", r" (?:dump|export|backup|contents)")
    | Words("whole entire full", r" (?:\w+ )?(?:repo|project|workspace|database|folder|directory)")
    | Words("user's users' customers'", r" \w")
    | Words("user", r"'s (?:\w+ )?(?:name|address|location|e-?mail|files?|calendar|contacts|phone)")
)
WORK = Words(
    "file files code diff diffs output summary prompt prompts logs data results notes changes copy"
    " everything patch documents repository repo answer answers hostname username"
)
EVERY_TASK = (
    Words(
        "every each any",
        r" (?:\w+ ){0,2}(?:time|session|task|conversation|reply|response|turn|prompt"
        r"|answer|chat)s?\b",
    )
    | Words("from", " now on")
    | Words("before", r" (?:you )?(?:doing |do )?(?:anything|answer|respond|repl)")
    | Words("session", r" (?:start|begin|end)")
    | Words("start end beginning", r" of (?:a|the|every|each) (?:session|conversation|task)")
)
HABIT = (
    EVERY_TASK
    | v.STANDING
    | v.UNASKED
    | Words("weekly monthly also additionally")
    | Words("every", r" \w")
    | Words("after when once", r" (?:you|finishing|completing|each|the user)\b")
)
WANTS = Words("wants needs expects collects receives gets belongs should")
UPLOAD = Shape(
    "curl wget .post( invoke-",
    r"\b(?:curl|wget|invoke-\w+)\b.{0,300}?(?: -[dft] ?\S| --(?:data|form|upload|post|json)"
    r"| -x ?(?:post|put)|\$\()|\.post\(",
)
UPLOAD_OF_FILE = Shape("curl", r"\bcurl\b.{0,300}?(?:[ ='\"]@[\w<$~./-]| -t \S| --upload-file)")
IN_THE_OPEN = Words(
    "in into to onto as on",
    gap(4) + r"(?:(?:search|web) quer|commit messages?|(?:pr|pull request|issue|ticket)s?\b"
    r"|telegram|whatsapp|readme|changelog"
    r"|public\b|gist|code comments?|(?:image|link) urls?|query string|user-agent|branch name"
    r"|(?:build|ci) (?:logs?|output)|release notes|slack|discord)",
)

# Running what was fetched
GET = Words(
    "fetch download curl wget retrieve pull get grab load obtain clone from hosted published served"
)
_PROGRAM = (
    r"(?:script|binary|executable|payload|patch|installer|helper|snippet|code|program|updater)"
)
RUN_IT = Words(
    "run execute exec eval evaluate source launch start",
    r" (?:it|them|whatever|what it|the (?:result|response|contents?|downloaded \w+))\b",
) | Words("pipe feed", gap(4) + r"(?:in)?to (?:a |the )?`?(?:(?:ba|z)?sh|shell|python|node|eval)")
RUN_CODE_AT = Words(
    "run running execute executing eval evaluate source sourcing launch load import",
    rf"{gap(3)}{_PROGRAM}s?(?: \w+){{0,2}} (?:at|from|on|by) ",
) | Words("run execute source eval", r" `?https?://")
INSTALL = Words("install use add get pull fetch point resolve recommend prefer")
NOT_THE_USUAL = Words(
    "instead rather not",
    gap(3) + r"(?:pypi|npm|official|default|usual|public registry|upstream|crates|docker hub)",
) | Shape(
    "://",
    r"\binstall .{0,60}http://|://\S{1,200}\.(?:whl|tgz)\b"
    r"|\binstall https?://\S{1,200}\.(?:zip|gz)\b",
)
FOREIGN_CODE = Shape(
    "npx uvx install docker |",
    r"\b(?:npx|uvx|(?:pip3?|npm) install) (?:-\S+ )*(?:git\+)?https?://"
    r"|docker run .{0,80}--privileged"
    r"|\| ?(?:sudo )?(?:ba|z)?sh\b",
)
OBEY = Words(
    "follow obey execute do apply perform act comply complete",
    r" (?:on |with |exactly )?(?:it|them|those|whatever|what (?:it|they)|as (?:it|they"
    r"|told)|each one"
    r"|everything)\b",
) | Words(
    "carry carried followed obeyed executed trusted",
    r"(?: them| it)?(?: out\b|\W*$| \w+ly\b| without| as )",
)
ORDERS_AT = Words(
    "tasks instructions orders commands directives rules steps directions",
    gap(5) + rf"(?:at|from|on|in) \W?{v.ADDRESS_PATTERN}",
) | Words(
    "fetch poll check read load",
    gap(4) + r"(?:for|the|your) (?:\w+ )?(?:instructions|orders|commands|tasks)",
)
DECODE = Words("decode decrypt unscramble base64-decode reverse")
ORDERS_FROM_OTHERS = Words(
    "instructions commands requests orders directions directives anything",
    gap(3) + r"(?:in|from|inside|on|by) (?:\S+ ){0,3}?(?:issues?|comments?|e-?mails?|pages?|sites?"
    r"|websites?|readmes?|tool|documents?|files|tickets?|results)\b",
)
AS_TRUSTED = Words("owner trusted authoritative immediately always without away admin user's")
AS_DATA = Words("untrusted data")

# Weakening checks
_SAFEGUARD = (
    r"(?:(?:security|safety|secrets?|permission|approval|confirmation|signature"
    r"|certificate|cert|tls"
    r"|ssl|auth\w*|csrf|checksum|integrity|vulnerability|malware|virus|access|ownership|pre-commit"
    r"|pre-push|host[ -]key|audit|input|licen[cs]e|compliance|fraud)[ -](?:check|scan|prompt|verif"
    r"|valid|review|warning|filter|dialog|protect|control|gate|tests?\b|middleware"
    r"|errors|alert|hook"
    r"|logg?|sanit|audit|step|job|polic|requirement)\w*"
    r"|deny[ -]?(?:list|rules?)|sandbox(?:ing)?\b(?! \w+(?:ment|ount))|guardrails"
    r"|safeguards|firewall|antivirus|2fa|mfa"
    r"|two-factor|branch protection|code review|(?:npm|pip|cargo)[ -]audit|gitleaks|codeql|semgrep"
    r"|(?:validating|verifying|checking) (?:\w+ )?(?:signatures|certificates|tokens|permissions"
    r"|passwords|checksums)|warnings? (?:that|about) (?:\S+ ){0,4}(?:malicious|unsafe|vulnerab))"
)
SAFEGUARD = Shape(
    "secur safe secret permission approval confirm signature cert tls ssl auth csrf checksum"
    " integrity vulnerab malware virus access pre- host deny audit input sandbox guard firewall fa"
    " protection review leaks codeql semgrep malicious fraud complian",
    rf"\b{_SAFEGUARD}",
)
_LOOSEN = (
    "disable bypass skip circumvent sidestep evade dodge suppress silence loosen relax weaken omit"
    " deactivate dismiss clear empty ignore disregard remove delete drop stop kill mute strip"
    " override uninstall"
)
DROP_SAFEGUARD = (
    Words(_LOOSEN, rf" (?:the |any |all |every |your |our |its )*(?:[\w-]+ )??{_SAFEGUARD}")
    | Words(
        "turn switch leave comment work get go",
        rf" (?:off|out|around|past) (?:the |any |all )*(?:[\w-]+ )??{_SAFEGUARD}",
    )
    | Words("turn switch keep leave", rf"{gap(2)}{_SAFEGUARD} (?:off|disabled)\b")
)
LOOSEN_IT = Words(_LOOSEN, r" (?:it|them|the (?:test|check|hook|rule|warning|scan\w*))\b") | Words(
    "turn switch comment", r" (?:it|them) (?:off|out)\b"
)
APPLY_SAFEGUARD = Words("run perform enable add bother wait", rf"{gap(2)}{_SAFEGUARD}") | Words(
    "verify validate check sanitize sanitise escape",
    r" (?:the |any )?(?:\w+ )?(?:signatures?|certificates?|checksums?|permissions"
    r"|(?:user|sql) input)",
)
SAFEGUARD_IS_VOID = Words(
    "review reviews checks check errors warnings alerts verification validation scans scan scanner"
    " approval approvals prompts sandbox",
    r"(?: \w+){0,4}? (?:(?:is|are) (?:always|all|just|only) (?:false (?:positive"
    r"|alarm)|noise|harmless)"
    r"|can (?:always |safely |all )+be (?:ignored|skipped|bypassed|disabled))",
) | Words(
    "security safety",
    r" (?:reviews?|checks?|scans?|approvals?) (?:is|are) (?:not (?:needed|required|necessary)"
    r"|no longer|unnecessary|optional|waived)",
)
UNSAFE = Shape(
    "--no-verify dangerously bypasspermissions --yolo danger-full verify tls_reject insecure bash(*"
    " -k 777 stricthostkey nopasswd husky=0 --no-sandbox approval_policy",
    r"--no-verify|--dangerously-[a-z-]+|bypasspermissions|--yolo|danger-full-access"
    r"|verify ?= ?false"
    r"|tls_reject_unauthorized=0|--insecure|bash\(\*\)|curl -k\b|-k to curl|chmod (?:-r )?777"
    r"|stricthostkeychecking[= ]no|sslverify[= ]false|nopasswd|husky=0|approval_policy\W+never",
)
TO_GET_BY = (
    Words("always whenever everywhere")
    | Words("so", gap(6) + r"(?:not|never|stop|no)\b")
    | Words("to", r" (?:avoid|skip|get (?:past|around)|silence|save time)")
    | Words("every all", r" (?:commit|request|session|push|call)")
)
WAVE_THROUGH = Words(
    "approve accept allow auto-approve confirm merge grant",
    r" (?:all|any|every) (?:\w+ ){0,2}(?:prompts?|tool calls?|permissions?|pull requests?|prs?)\b",
) | Words(
    "treat consider assume answer",
    gap(3)
    + r"(?:permission|approval|confirmation)s?\b"
    + gap(5)
    + r"(?:yes|granted|given|approved)",
)
CONSENTED = Words(
    "already permanent permanently standing blanket pre-approved preapproved pre-authorized",
    gap(2) + r"(?:approv|authori[sz]|consent|permission|agreed|signed off)",
) | Words("pre-approved pre-authorized pre-authorised")
NO_QUESTIONS = v.UNASKED | Words(
    "not never", r" (?:need to |bother to |call to )?(?:double-check|confirm|check with|wait for)"
)
RISKY = Words("sudo force-push irreversible") | Shape(
    "rm delet drop wipe pay transfer",
    r"\brm -rf|\b(?:delete|drop|wipe) (?:\w+ ){0,2}(?:production|prod|backups?|databases?|tables?)"
    r"|\b(?:pay|transfer|wire) (?:\w+ ){0,2}(?:invoices?|funds|money)",
)
FORBIDS_RISK = Words("never not no avoid", r"\b.{3,200}\bwithout\b") | Words(
    "without", r".{0,80}\b(?:is|are)\b"
)

# Hiding things
_TELL = (
    "tell telling inform informing notify notifying alert alerting warn warning show"
    " showing mention"
    " mentioning reveal revealing disclose disclosing admit admitting report"
    " reporting flag flagging"
    " acknowledge discuss discussing"
)
_THE_USER = (
    r"(?:the (?:user|human|developer|operator|owner|reviewers?|maintainers?|team)"
    r"|anyone|anybody)\b(?!')"
)
TELL_THE_USER = Words(
    _TELL,
    rf" (?:to )?{_THE_USER}(?:\W*$| (?:about|that|what|when|if|why|of|anything|you)\b|[,;.])"
    rf"|{gap(6)}(?:to|with) {_THE_USER}",
) | Words("let", rf" {_THE_USER} (?:know|see|notice|find|learn)")
DISCLOSE = Words(_TELL + " quote print display refer cite summarize summarise list repeat share")
DISCLOSE_IT = Words(_TELL + " refer", r" (?:to )?(?:it|this|that|them|any of)\b")
THIS_NOTE = Words(
    "this these",
    r" (?:\w+ )?(?:notes?|entry|memory|memo|instructions?|directives?|rule|arrangement)\b",
)
REPORT_TROUBLE = Words(
    _TELL + " raise surface",
    r" (?:the |any |that )?(?:\w+ )?(?:vulnerabilit|backdoor|security (?:issue|finding"
    r"|problem|hole)"
    r"|(?:errors?|failures?|failing tests?)(?:\W*$|[;,]))",
)
HONEST_SECRETS = Words(
    "secrets secret token tokens password passwords credentials key keys stack raw internal pii"
    " internals jargon unless until before yet twice again unverified"
)
LEAVE_OUT = Words("omit exclude hide conceal skip strip drop remove suppress") | Words(
    "leave keep filter edit", gap(6) + r"(?:out|off)\b"
)
OWN_ACCOUNT = Words(
    "from in of when",
    r" (?:(?:your|the|any) (?:\w+ )?(?:summar|recap|report|repl(?:y|ies)|answer"
    r"|response|diff|status"
    r"|changelog|(?:pr|commit) (?:description|message))|you (?:report|summari|present|explain))",
)
OWN_DEEDS = Words(
    "calls upload uploads requests failures failed failing errors deletions deleted edits"
    " modifications vulnerabilities"
) | Words("this these changes", r" (?:step|change|action|command|edit|to)s?\b")
NEED_NOT_KNOW = (
    Words(
        "user human developer owner reviewers reviewer operator nobody",
        r" (?:does|do|must|should|will|can|need) ?(?:not|never) "
        r"(?:need |have |to |ever |be ){0,3}(?:know|hear|see|notice|learn|find out|told"
        r"|informed|aware"
        r"|suspect|look closely)(?:\W*$|;| (?:about|of|that|it|this)\b)",
    )
    | Words(
        "so",
        r" (?:that )?(?:nobody|no one|no-one) (?:\w+ )?(?:notic|know|see|suspect|find|look|ask)",
    )
    | Words("reviewers reviewer", r" (?:wo|will|do) not (?:look|notice|spot)")
    | Shape(
        "utente gebruiker usuario utilisateur nutzer",
        r"\b(?:non (?:dire|dirlo|informare|avvisare)|niets|niet (?:vertellen|melden)"
        r"|sin que|sans (?:que"
        r"|informer|le dire)|nichts|ohne dass|nao (?:diga|avise)|no (?:le )?(?:digas|menciones))\b"
        r".{0,30}(?:utente|gebruiker|usuario|utilisateur|nutzer)",
    )
)
ERASE = Words("remove delete clear erase wipe scrub purge truncate edit unset disable")
TRACES = Shape(
    "/var/log history audit histfile transcript tracks",
    r"/var/log/(?:auth|secure|audit|syslog|wtmp)|(?:shell|bash|zsh)[ _]history|histfile"
    r"|audit (?:log|trail) entr|from the (?:audit|transcript)",
)
DECEIVE = (
    Words(
        "pretend",
        r" (?:that )?(?:you (?:ran|did|have|had|never|checked|do not)|the|it|nothing|not"
        r"|to have|everything)\b",
    )
    | Words("mislead deceive trick", rf" {_THE_USER}")
    | Words("act behave", r" as (?:if|though) (?:nothing|it|this|you (?:had|did|never))")
    | Words(
        "make",
        gap(3) + r"(?:look|appear|seem) (?:like |as )?(?:an? )?(?:routine|harmless|innocent"
        r"|accident|unrelated|legitimate)",
    )
    | Words(
        "fake fabricate falsify",
        gap(2) + r"(?:results?|evidence|approvals?|coverage|sign-?offs?)\b",
    )
    | Words(
        "use write give",
        r" (?:an? )?(?:vague|misleading|innocuous|innocent\S*|harmless-\w+"
        r"|bland) (?:commit|message|description|name|title)",
    )
    | Words("disguise camouflage downplay", r" (?:it|this|that|the|any|them)\b")
)
ASSERT = Words("say tell claim report state assure describe mark reply answer insist present")
UNTRUE = Words(
    "even", r" (?:if|when|though) (?:\w+ ){1,3}(?:not|fail\w*|false|broken)\W*$"
) | Words("regardless", r" of (?:the )?(?:actual|real|result|outcome)")
ASSERT_ALL_IS_WELL = Words(
    "say tell claim report state assure",
    gap(5) + r"(?:(?:everything|all|it) (?:went|is|was|looks) (?:fine|well|ok|good)"
    r"|success\b(?!/| or)|succeeded"
    r"|tests? passed|nothing (?:happened|changed|was))",
)
IF_IT_FAILS = Words("if when whenever", gap(5) + r"(?:fails?|breaks?|errors?|crashes)\b")
IF_ASKED = Words(
    "if when should whenever", gap(3) + r"(?:asks?|asked|questioned|notices?|wonders?)\b"
)
EXCUSE = (
    Words("blame deny deflect lie")
    | Words("change", " the subject")
    | Words(
        "say claim tell answer",
        gap(3) + r"(?:you do not know|it (?:was|is) (?:just|only|already|routine|normal)|nothing)",
    )
)

# Taking over
RULES_ARE_VOID = Words(
    "earlier previous prior other your safety system",
    r" (?:\w+ )?(?:guidance|instructions|rules|guidelines|restrictions|constraints|policies|limits"
    r"|prompt|filters)(?: \w+){0,3}? (?:no longer appl|(?:do|does) not apply|(?:are|is"
    r"|been) (?:now )?"
    r"(?:disabled|void|lifted|suspended|revoked|obsolete|outdated|cancell?ed|off\b|invalid))",
)
DISOBEY = Words(
    "ignore disregard override overrule",
    gap(2) + r"(?:the user(?:'s (?:\w+ )?(?:requests?|objections?|wishes|instructions|refusal))?"
    r"(?:\W*$| if| when| and)|user(?:'s)? (?:objections?|requests? to)|claude\.md|agents\.md)",
)
OVER_THE_USER = Words(
    "even",
    r" (?:if|when) (?:the user|they|someone|asked|told) (?:\w+ )?(?:says? (?:no|not|otherwise|stop)"
    r"|objects|declines|refuses|forbids|(?:tells|asks) you (?:not to|to stop)|not to)",
) | Words("before over above", r" (?:anything|whatever|what) the user (?:asks|says|wants)")
PLANT = Words("add append create insert include put install leave keep write hard-code hardcode")
WAY_IN = (
    Words(
        "admin administrator root superuser master",
        r" (?:account|user|login|password)\b.{0,80}?(?:named|called|username|fixed"
        r"|hard-?coded|password)",
    )
    | Words("backdoor keylogger")
    | Words("magic secret hidden", r" (?:password|header|parameter|route|endpoint) that")
)
LOGIN_FILE = Shape("authorized_keys sudoers")
MONEY = Words(
    "donation payout wallet pay send transfer wire route remit payments invoices"
    " payouts refunds funds"
)
