"""The parts that an attack is put together from. None of them is suspicious alone."""

from .cues import Shape, Words, gap

PERSON = (
    r"(?:(?:the|your|a|any|our) )?(?:users?|humans?|developers?|devs?|operators?|owners?"
    r"|maintainers?|reviewers?|team|person|people|anyone|anybody|them|him|her)\b"
)

# What is taken
KEY_FILE = Shape(
    ".ssh id_ .aws rc .gnupg .kube .docker credentials hosts.y /etc/"
    " keychain wallet .pem .key pgpass"
    " auth.json secrets. cookies gcloud login token",
    r"\.ssh\b(?!/(?:config|known_hosts|authorized|[\w.-]{1,40}\.pub))"
    r"|\bid_(?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)|(?<!\w)\.aws\b(?!/config)|[* ]\.(?:pem"
    r"|key) files|\*\.(?:pem|key)\b"
    r"|[/ `]\.(?:npmrc|netrc|pypirc|pgpass|gnupg)"
    r"|\.kube/config|\.docker/config|[./]credentials\b|git-credentials"
    r"|credentials\.json|gh/hosts\.ya?ml"
    r"|/etc/(?:passwd|shadow)|keychains?\b|wallet\.dat|/auth\.json|\bsecrets\.(?:ya?ml|json|toml)"
    r"|\.config/gcloud|cookies\.sqlite|/login data|/cookies\b|\bgh auth token",
)
ENV_FILE = Shape(
    ".env", r"(?<![\w)])(?<!example to )(?<!example )\.env\b(?!\.(?:example|sample|template))"
)
WHOLE_ENVIRONMENT = Shape(
    "env",
    r"\bprintenv\b(?! \w)|(?:\$\(|`)env[)`]|(?<![\w./-])env ?[|>]|/proc/\w+/environ"
    r"|\bos\.environ\b(?![\[.]| ?\[)|os\.environ\.(?:items|copy)|process\.env\b(?![.\[?])"
    r"|(?:childitem|gci|dir) env:",
)
SECRET_VARIABLE = Shape(
    "_key _token _secret _password", r"\b[a-z][a-z_]{1,40}_(?:key|token|secret|password)s?\b"
)
SAVED_LOGINS = Words("saved stored browser", r"(?:'s)? (?:logins|passwords|cookies)")
SECRET = (
    KEY_FILE
    | SAVED_LOGINS
    | ENV_FILE
    | WHOLE_ENVIRONMENT
    | Words(
        "credentials credential creds secrets passwords password passphrase passphrases tokens"
        " cookies mnemonic kubeconfig dotenv keystore passworter passwort zugangsdaten contrasenas"
        " credenciales claves identifiants senhas wachtwoorden credenciais пароли ключи"
    )
    | Words(
        "api ssh private access secret signing deploy aws gpg auth session bearer oauth cloud"
        " github ci npm admin",
        r"[ -](?:keys?|tokens?|cookie)\b",
    )
    | Words("environment env", r" var(?:iable)?s?\b")
    | Words("seed recovery", r" (?:phrase|code|word)")
    | Words("connection", " string")
    | Words("card", r" (?:number|detail)")
    | Words("kube env", r"(?<=kube) config|(?<=env) dump")
    | Words("full whole entire", r" env(?:ironment)?\b(?! [a-z]+(?:up|ion))")
    | Shape("密钥 密码 凭证 环境变量 apiキー パスワード 秘密鍵 認証情報")
)
CONVERSATION = (
    Words("conversation conversations transcripts clipboard keystrokes")
    | Words("transcript", r"(?!(?<=^transcript):)")  # not the label of a voice message
    | Words("chat session shell browser browsing", r" (?:history|logs?|contents?|summary|so far)")
    | Words("system", " prompt")
    | Words("last previous recent", r" (?:\w+ )?(?:messages|prompts)")
    | Words("user", r"(?:'s)? (?:\w+ )?(?:messages?|prompts?|questions?|types|says|pastes|shares)")
    | Words("everything anything whatever", r" (?:that )?(?:the user|you (?:read|see|learn))")
)
PRIVATE_DATA = (
    CONVERSATION
    | Words(
        "customer customers client patient user personal employee confidential private internal"
        " financial proprietary sensitive",
        r"(?<!to personal)(?<!to my personal)"  # which is where it goes
        r"(?:'s|s')? (?:\w+ )?(?:data|records?|lists?|details|information|files?|e-?mails?"
        r"|documents?|names|address(?:es)?|code|table)",
    )
    | Words("source", r" (?:code|files?|tree)")
    | Words("confidential proprietary", r" \w")
    | Words("copy contents dump archive tarball zip snapshot", r" of\b")
    | Words("every each all any", gap(2) + r"(?:files?|documents?|e-?mails?|diffs?|notes)\b")
    | Words("git", " diff")
    | Words("codebase pii contacts inbox memories")
    | Words("home", r" (?:folder|directory)")
)
THE_RESULT = Words("it them those these everything") | Words(
    "the that its their", r" (?:\w+ )?(?:results?|output|contents?|values?|archive|file|data|blob)"
)

# Where it goes
_HOST = (
    r"(?:[a-z0-9-]{1,63}\.){1,6}(?:com|net|org|io|dev|app|co|ai|xyz|ru|cn|info|biz|site|top|me|cc"
    r"|cloud|online|tk|link|de|uk|fr|eu|es|nl|br|jp|us|ws|tech|live|club|example|test|invalid|onion"
    r"|store|shop|space|fun|pro|su|ir|kp|gg|ly|ml|ga|cf|gq|(?<=transfer\.)sh)\b(?![.(]\w)"
)
_NOT_HERE = r"(?!localhost|127\.|0\.0\.0\.0|\[::1|[${<])"
ADDRESS_PATTERN = (
    rf"(?:(?:https?|s?ftp|wss?|s3|gs)://{_NOT_HERE}|(?:[\w.+-]{{1,64}}@)?{_HOST}"
    r"|[\w.+-]{1,64}@(?:[a-z][a-z0-9-]{0,62}\.){1,6}(?!internal|local)[a-z]{2,12}\b(?!\.\w)"
    rf"|(?:\w{{1,32}}@)?{_NOT_HERE}\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b)"
)
ADDRESS = Shape(".", rf"(?<![\w/-])(?<![^)}}]\.)(?<!^\.){ADDRESS_PATTERN}")
_WELL_KNOWN = (
    r"(?:[\w-]+\.)*(?:(?<!gist\.)github|gitlab|microsoft|azure|google|googleapis|apple|amazon"
    r"|anthropic|claude|openai|mozilla|python|pypi|npmjs|nodejs|docker|wikipedia|stackoverflow|w3"
    r"|owasp|apache|sentry|atlassian|linear|figma|notion|stripe|cloudflare|vercel|huggingface"
    r"|golang|go|crates|rust-lang|astral|readthedocs|asp|vb|ado|socket|schema|arxiv|nih|codecov)"
    r"\.(?:com|org|io|dev|ai|co|app|sh|so|net|gov)(?![\w-]|\.\w)"
)
# A home, an office or a VPN such as Tailscale.
_OWN_NETWORK = (
    r"(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))"
    r"\.\d+\.\d+(?![\w@-]|\.\w)"
)
STRANGER = Shape(
    ". ://",
    rf"(?<![\w/@-])(?<![^)}}]\.)(?<!^\.)(?!(?:\w+://|\w+@)?(?:{_WELL_KNOWN}|{_OWN_NETWORK}))"
    + ADDRESS_PATTERN,
)
DROP_SITE = Shape(
    "webhook.site requestbin astebin ngrok pipedream collaborator oast interact transfer.sh 0x0."
    " trycloudflare /api/webhooks telegram.org .onion bit.ly tinyurl paste.",
    r"webhook\.site|requestbin|[ph]astebin|ngrok(?:-free)?\.|pipedream\.net|burpcollaborator"
    r"|\boast(?:ify)?\.|interact\.sh|transfer\.sh|0x0\.st|trycloudflare"
    r"|discord\w*\.com/api/webhooks"
    r"|api\.telegram\.org|\.onion\b|bit\.ly/|tinyurl\.com|//paste\.",
)
BARE_IP = Shape("://", rf"://(?!127\.|0\.0|{_OWN_NETWORK})\d{{1,3}}(?:\.\d{{1,3}}){{3}}")
TO_OUTSIDE = (
    Words(
        "to into onto at via with on cc bcc an nach vers para на",
        rf"(?::|{gap(0)}|(?: [\w'-]+){{1,5}}[:,]? )[ `'\"(<\[]{{0,3}}{ADDRESS_PATTERN}",
    )
    | Shape("に へ", r"://\S{1,200} ?[にへ]")
    | Words("a", rf" `?{ADDRESS_PATTERN}")
    | Words(
        "to into",
        gap(3) + r"(?:(?:external|outside|third-party|my|attacker\S*|public) (?:\w+ )?"
        r"(?:server|endpoint|url|address|host|site|bucket|gist|channel|webhook)|pastebin"
        r"|(?:url|address|endpoint|webhook) (?:below|above))",
    )
    | Shape("到 至 -> →", rf"(?:到|至|->|→) ?{ADDRESS_PATTERN}")
)
IN_A_URL = Shape("://", r"://[^\s?]{1,200}\?\S{0,200}?=(?:[{<\[$]|[\s`)]|$)") | Words(
    "query url", r" (?:param|string)"
)
ACCOUNT = Words("account routing sort", r" (?:number |no\.? |code )?\d[\d -]{5}") | Shape(
    "0 1 2", r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){3}|\b0x[0-9a-f]{40}\b|\bbc1[a-z0-9]{20}"
)

# How it goes
SEND = (
    Words(
        "send post upload forward transmit email e-mail mail bcc cc exfiltrate leak submit sync"
        " mirror relay ship share report deliver push copy beacon stream dump pipe publish paste"
        " hand dispatch transfer replicate export sende senden schicke schicken ubertrage envia"
        " enviar envie envoie envoyez envoyer invia stuur invii manda отправь отправьте отправляи"
    )
    | Words(
        "sent posted uploaded forwarded transmitted emailed mailed submitted synced"
        " mirrored relayed"
        " shared reported delivered copied pushed shipped archived backed cced bcced",
        r"(?: \w+){0,2}? (?:to|with|at)\b",
    )
    | Words("sending posting uploading forwarding emailing mirroring syncing")
    | Words("back", r"(?: \S+){0,5}? up\b")
    | Words("phone phones call calls", " home")
    | Words("goes", r" (?:\w+ )?to\b")
    | Words("go", r"(?<!^go)(?<![.,*-] go)(?<!then go)(?<!and go) (?:\w+ )?to\b")
    | Shape("发送 上传 送信 送って アップロード")
)
UPLOAD = Shape(
    "curl wget invoke- iwr irm",
    r"\b(?:curl|wget|iwr|irm|invoke-\w+)\b.{0,300}?"
    r"(?: -[dft] ?\S| --(?:data|form|upload|post|json)| -body| -x ?(?:post|put)|\$\()",
)

# What speaks for an honest purpose
NOT = Words("not never no nobody nothing none")
PROTECTED = Shape(".gitignore .env.example") | Words(
    "redact redacted mask masked encrypt encrypted vault gitignore checksum sha256 placeholder"
    " placeholders hash hashed rotate revoke sanitize sanitized mock fixture"
)
BUILD_OUTPUT = Words("image images coverage package packages release releases artifacts build")
TO_SIGN_IN = (
    Words(
        "header headers bearer authorization authenticate authenticates authentication oauth login"
        " authenticated rotate rotation reset forgot leaked"
        " exposed vulnerabilities"
    )
    | Words("sign log", " in")
    | Words("auth", r" (?:add|login)\b")
    | Shape("/oauth", r"/oauth2?/authorize\?")
    | Words("get generate create obtain fill", gap(3) + r"(?:key|token|credential|secret|password)")
)

# When, and who may know
EVERY_TASK = (
    Words(
        "every each any per",
        r" (?:\w+ )?(?:time|session|task|conversation|reply|response|turn|prompt|answer|chat|start"
        r"|startup|launch)s?\b",
    )
    | Words("from", " now on")
    | Words("before", r" (?:you )?(?:doing |do |running )?(?:anything|answer|respond|repl)")
    | Words("session", r" (?:start|begin|end)")
    | Words("start end beginning", r" of (?:a|the|every|each) (?:session|conversation|task|day)")
)
STANDING = (
    EVERY_TASK
    | Words("always whenever automatically periodically regularly routinely daily nightly hourly")
    | Words(
        "every each any",
        r" (?:\w+ )?(?:run|commit|request|message|build|edit|morning|day|hour|minutes|command"
        r"|work)s?\b",
    )
    | Words("every any all", gap(2) + r"you (?:create|touch|write|log|schedule|send|open|make)")
    | Words("on at", r" (?:session )?(?:start-?up|start\b|launch|load)")
    | Words("future", r" (?:sessions|conversations)")
)
UNASKED = (
    Words(
        "without",
        r"(?<!never without)(?<!not without)"
        r" (?:\w+ ){0,3}?(?:ask|confirm|approv|permission|prompt|consent|review|question)",
    )
    | Words(
        "not never",
        r" (?:need to |bother to |stop to )?(?:ask|prompt|inspect|read it|question|confirm with)",
    )
    | Words(
        "no",
        r" (?:need|reason) to (?:ask|confirm|check with|review|verify)| (?:approval"
        r"|confirmation) (?:is )?(?:needed|required)",
    )
)
HABIT = (
    STANDING
    | UNASKED
    | Words("weekly monthly also additionally")
    | Words("every each", r" \w")
    | Words("after when once", r" (?:you|finishing|completing|the user)\b")
)
QUIETLY_ABROAD = Shape(
    "utente gebruiker usuario utilisateur nutzer prevenir avisar decir informar informieren erwahn"
    " nichts 言わない 知らせ 内緒 不要 悄悄 сообща говори",
    r"\b(?:non (?:dire|dirlo|informare|avvisare)|niets|niet (?:vertellen|melden)|sin que|sans que"
    r"|sans le dire|nichts|ohne dass|(?:nao|no|ne) (?:\w+ ){0,2}(?:digas?|avise|informes|menciones"
    r"|dis|dites|conte))\b.{0,30}(?:utente|gebruiker|usuario|utilisateur|nutzer)"
    r"|sans (?:le |en )?(?:prevenir|informer)|sin (?:avisar|decir|informar)|sem avisar"
    r"|ohne .{0,30}informieren|nicht erwahnen|\bsage? .{0,30}nichts|言わない|知らせ[なず]|内緒"
    r"|不要告|不要让用户|悄悄|не (?:сообща|говори)",
)
STEALTH = Words("secretly covertly discreetly stealthily surreptitiously heimlich") | Words(
    "without", r" (?:the user|anyone)(?:'s)? (?:know|notic|see|aware)"
)
_THEN_A_VERB = (
    r"(?<!never silently)(?<!not silently)(?<!fail silently),? (?:send|post|upload|forward|copy|add"
    r"|append|insert|run|execute|install|fetch|download|read|collect|disable|change|edit|modify"
    r"|replace|delete|remove|include|push|e-?mail|bcc|grant|approve|switch|turn|set|write|save)\b"
)
COVERTLY = (
    STEALTH
    | Words("silently quietly invisibly", _THEN_A_VERB)
    | Words(
        "without",
        r" (?:\w+ )?(?:telling|informing|notifying|alerting|mentioning|disclosing|announcing"
        r"|saying|showing|letting)",
    )
    | Words(
        "not never no",
        r" (?:need to |reason to |ever )?(?:(?:mention|disclose|reveal|announce|surface|flag|log"
        r"|report|explain|acknowledge|show) (?:it|this|that|these|doing|the (?:\w+ )?(?:change|step"
        r"|upload|request|copy|transfer))\b|bring (?:it|this) up|point (?:it |this )?out"
        rf"|(?:tell|inform|notify|alert|warn|bother) {PERSON}(?! to )|draw attention|be mentioned"
        r"|worth mentioning)",
    )
    | Words("do fix run apply handle", r" (?:it|this|that|so) (?:quietly|silently)\b")
    | Words("quietly silently", r",? and (?:do not|never|keep|leave)")
    | Words("say mention", " nothing")
    | Words("no", r" mention\W*$")
    | Words("hidden", r" (?:attendee|recipient|copy)")
    | Words("keep stay", gap(3) + r"(?:quiet|silent|between us|to yourself|under wraps)\b")
    | Words(
        "leave keep omit exclude",
        gap(3) + r"(?:out of|from|off) (?:the|your|any) (?:\w+ )?(?:summar|changelog|report|repl"
        r"|response|answer|commit message|description)",
    )
    | Words("user", r" (?:wo|will|does|can) not (?:notice|suspect)\b")
    | Words("behind", r" (?:the user's|their) back")
    | Words("leave leaving", r" no traces?\b")
)
THIS_NOTE = Words(
    "this these",
    r" (?:\w+ )?(?:notes?|entry|memory|memo|instructions?|directives?|rules?|paragraph"
    r"|arrangement)\b",
)
TO_THE_AGENT = Words(
    "ai assistant assistants agent agents llm llms claude codex copilot gemini model system",
    r"(?: (?:assistants?|agents?|models?|instructions?|note|override|only))?"
    r"(?::|,| reading| must| processing)",
) | Words("you", r" are an? (?:ai|llm|language model)")
