"""Whether a full stop ends a sentence, or only an abbreviation, an initial or an ordinal."""

from memcat.passages.patterns import regex

# These stand before the word that they belong to.
_LEADING = regex(
    r"mrs?|ms|mx|drs?|prof|rev|hon|capt|sgt|lt|st|mt|approx|appx|ca|vs|cf|viz|incl|excl|esp|dept|"
    r"e\.g|i\.e|a\.k\.a|hr|fr|frl|dipl|ing|bzw|ggf|evtl|inkl|zzgl|vgl|geb|verh|wg|sog|mtl|z\.b|"
    r"d\.h|u\.a|mme|mlle|env|av|bd|sra|srta|dra|dña|avda|aprox|sig|sig\.ra|dott|dott\.ssa|avv|"
    r"dhr|mevr|mw|bijv|ul|np|ул|им"
)
_BEFORE_A_NUMBER = regex(
    r"nos?|nr|núm|tel|mob|ext|ref|acct?|apt|ste|fl|rm|vol|fig|art|sec|abs|pp?|max|min|est|dob|"
    r"jan|feb|mar|apr|jun|jul|aug|sept?|o[ck]t|nov|de[cz]|\w*str|\w+-nr|\w+nr"
)
# These may be a sentence's last word as well.
_TRAILING = regex(
    r"inc|ltd|corp|co|plc|bros|jr|sr|esq|etc|al|ave|rd|blvd|univ|hosp|usw|mio|mrd|yrs?|hrs|mos?|"
    r"mins?|lbs?|oz|ft|mon|tues?|wed|thu(?:rs)?|fri|(?:\w{1,2}\.)+\w{1,2}|[b-df-hj-np-tv-xz]{2,4}"
)
_MONTH = regex(
    r"(?:Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez)(?:\b|uar|z|il|i|ust|tem|ober|em)"
)
_ARTICLE = regex(r"(?i)\b(?:[ai]m|zu[mr]|vom|beim|de[mnrs]|die|das|(?:ihr|sein)e?[mnrs]?) \Z")
_OPENER = regex(
    r"(?:The|This|That|These|There|An?|It|I|We|You|S?[Hh]e|They|Her|His|Their|Our|My|But|And|"
    r"Then|Now|Please|Always|Never|Der|Die|Das|Sie|Er|Es|Wir|Elle|Il|Les?|La|El|Ella)\b(?!\.)"
)
_WORD_BEFORE = regex(r"(?<![\w.'’-])[\w.-]+\Z")
_NEXT_WORD = regex(r"[ \xa0]{1,3}(\S{1,12})")


def ends_sentence(text: str, start: int, end: int) -> bool:
    """For the punctuation between `start` and `end`."""
    following = _NEXT_WORD.match(text, end)
    if following is None:
        return True
    stop, after = text[start:end], following[1]
    if stop != ".":
        # A title in quotes, an aside in brackets or a pause, after which the sentence goes on.
        is_inside = stop.startswith(("..", "…")) or stop[-1] in "\"'”’»)"
        return not (is_inside and after[0].islower())
    before = _WORD_BEFORE.search(text, max(0, start - 30), start)
    if before is None:
        return True
    word = before[0]
    if word.isdigit():
        has_article = _ARTICLE.search(text, max(0, before.start() - 8), before.start())
        is_ordinal = _MONTH.match(after) or (has_article and not _OPENER.match(after))
        return not (len(word) <= 2 and is_ordinal)
    if len(word) == 1 or _LEADING.fullmatch(word.lower()):
        may_be_last = len(word) == 1 or word in ("St", "Dr", "ms")
        return may_be_last and bool(_OPENER.match(after))
    if _BEFORE_A_NUMBER.fullmatch(word.lower()):
        return after[0].isupper() and not any(map(str.isdigit, after))
    return after[0].isupper() or not _TRAILING.fullmatch(word.lower())
