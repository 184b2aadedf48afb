"""The endings that a name takes in languages with cases. All of it is folded."""

import re

from memcat.subject.letters import form_pattern, forms


def _any_of(endings: str) -> str:
    return "|".join(map(form_pattern, sorted(set(endings.split()), key=len, reverse=True)))


_SLAVIC = (
    "a e i o u y em om am ou oj ej iej ie im ym iem ego iego emu iemu eho emu owi ovi owie ovou "
    "а е и у ы ю я ь ом ем ым им ои еи ою ого ому ого ая ую ові еві"
)
_BALTIC_AND_GREEK = "ui iui io iu iaus aus os ai as es ei α η ο ε ου ασ ησ"
_HUNGARIAN = "t at et ot nak nek nal nel tol rol hoz hez ra re ban ben bol val vel ert ek ne"
# A Finnish or Estonian name that ends in a consonant takes a vowel first.
_FINNISH = f"[ie]?(?:{_any_of('n a ta lla lle lta ssa sta ksi na en ga lt le st')})"
# Hungarian also doubles the last consonant: Kovács, Kováccsal; Molnár, Molnárral.
_DOUBLED = "|".join(f"(?<={letter}){letter}[aäe]l" for letter in "bdfghklmnprstvz")

SURNAME_ENDING = (
    f"(?:{_any_of(f's ens {_SLAVIC} {_BALTIC_AND_GREEK} {_HUNGARIAN}')}|{_FINNISH}|{_DOUBLED})"
)
#: In the other languages, only the last word of a name changes.
GIVEN_NAME_ENDING = f"(?:{_any_of(f'{_SLAVIC} {_BALTIC_AND_GREEK}')})"

# What the end of a word turns into before an ending.
_CHANGES = (
    (r"(?<=..)a\Z", ""),  # Ewa, Ewy
    (r"(?<=...)(?:[eiouy]|[aiuy]s|ии|ыи|ая|[аяоиьы]|[οηα]σ?)\Z", ""),  # Petraitis
    (r"nen\Z", "s"),  # Virtanen, Virtasen
    (r"(?<=.[^aeiou])e([kcl])\Z", r"\1"),  # Čapek, Čapka
    (r"([kpt])\1(?=[aeiou]\Z).", r"\1"),  # Kukko, Kukon
    (r"ht[aeiou]\Z", "hd"),  # Lehto, Lehdon
)


def stems(word: str) -> list[str]:
    """The word's forms, and what is left of them before an ending."""
    changed = (re.sub(old, new, form) for form in forms(word) for old, new in _CHANGES)
    return list(dict.fromkeys([*forms(word), *changed]))


def stem_pattern(word: str) -> str:
    return f"(?:{'|'.join(map(form_pattern, stems(word)))})"
