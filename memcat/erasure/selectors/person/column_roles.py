"""Gives each column of a request sheet its role, and refuses to guess where people are at stake."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from memcat.erasure.selectors.person.column_titles import (
    Role,
    is_bare_id,
    is_bare_person,
    mentions_a_name,
    role_of,
)
from memcat.model import UsageError

NAME_ROLES = (Role.NAME, Role.FIRST, Role.LAST)
_ROLES = {role.value: role for role in Role} | dict.fromkeys(("email", "phone", "id"), Role.SUBJECT)
_ROLE_LIST = f"ROLE is one of: {', '.join(_ROLES)}."
_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](?:\d\d){1,2})(?:[ T].*)?"
)
_ADDRESS_OR_NUMBER = re.compile(r".*\S@\S.*|@\w+|'?\+?\(?(?:\d[ ()./-]*){5,}|(?=\S*\d)\S{5,}")
_LONGEST_NAME = 5  # words


class Column(NamedTuple):
    title: str
    cells: list[str]  # those that are filled


def chosen_roles(options: Sequence[str]) -> dict[str, Role]:
    """The values of `--column`, by the title in lower case."""
    chosen = {}
    for option in options:
        title, _, role = (part.strip().casefold() for part in option.rpartition("="))
        if not title or role not in _ROLES:
            raise UsageError(f"--column {option!r} is not TITLE=ROLE.", _ROLE_LIST)
        chosen[title] = _ROLES[role]
    return chosen


def roles_of(columns: Sequence[Column], chosen: dict[str, Role]) -> list[Role]:
    titles = [column.title for column in columns]
    if missing := sorted(chosen.keys() - {title.casefold() for title in titles}):
        raise UsageError(f"It has no column {missing[0]!r}.", f"It has: {', '.join(titles)}.")
    stated = [chosen.get(title.casefold()) or role_of(title) for title in titles]
    names = [column for column, role in zip(columns, stated, strict=True) if role in NAME_ROLES]
    roles = [
        role or _role_by_cells(column, names) for column, role in zip(columns, stated, strict=True)
    ]
    if unsure := [title for title, role in zip(titles, roles, strict=True) if role is None]:
        example = shlex.quote(f"{unsure[0]}=ignore")
        raise UsageError(
            f"It is unclear whether these columns identify the person to erase: "
            f"{', '.join(map(repr, unsure))}.",
            f"Give --column TITLE=ROLE for each, such as --column {example}. {_ROLE_LIST}",
        )
    return [role for role in roles if role]


def _role_by_cells(column: Column, names: Sequence[Column]) -> Role | None:
    """For a column whose title does not settle it. None if its cells do not either."""
    title, cells = column
    if is_bare_id(title):
        is_counted = any(re.fullmatch(r"[#'\d\s.,]+", cell) for cell in cells)
        return None if is_counted else Role.SUBJECT
    if is_bare_person(title) and not names:
        is_plain = all(_is_identifier(cell) or _is_name_part(cell) for cell in cells)
        return Role.SUBJECT if is_plain else None
    if any(map(_is_identifier, cells)):
        return None
    lacks_a_part = len(names) == 1 and any(" " not in cell for cell in names[0].cells)
    if lacks_a_part or mentions_a_name(title):
        return None if any(map(_is_name_part, cells)) else Role.IGNORE
    return Role.IGNORE


def _is_identifier(cell: str) -> bool:
    if _DATE.fullmatch(cell):
        return False
    return bool(_ADDRESS_OR_NUMBER.fullmatch(cell)) or _is_full_name(cell)


def _is_full_name(cell: str) -> bool:
    words = re.split(r"[;|]", cell)[0].split()
    if not 1 < len(words) <= _LONGEST_NAME:
        return False
    return _is_name_part(words[0]) and _is_name_part(words[-1])


def _is_name_part(text: str) -> bool:
    """Scripts without capitals count too."""
    last_word = text.split()[-1]
    is_short = len(text.split()) <= _LONGEST_NAME
    return is_short and last_word[0].isalpha() and not last_word.islower()
