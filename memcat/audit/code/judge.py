"""Decides whether one call keeps memory locally."""

from __future__ import annotations

import re
from functools import lru_cache

from . import files
from .program import Call, Mix, Module, Scope
from .resolve import Resolver, Trace
from .stores import LOCAL_STORES, SQLITE, VECTORS, LocalStore

_SERVER_URL = re.compile(r"(?!file:|sqlite)[a-z][\w+]*://")


def broken_rules(module: Module, resolver: Resolver) -> dict[int, str]:
    """The rule that each offending line breaks."""
    rules: dict[int, str] = {}
    reported: set[Scope] = set()
    for call, scope in module.calls:
        name = resolver.qualified(call.function, scope)
        if scope in reported and files.RENAME.fullmatch(name):
            continue
        if rule := _broken_rule(call, name, scope, resolver):
            rules[call.line] = rule
            reported.add(scope)
    return rules


@lru_cache(maxsize=4096)
def _stores_opened_by(name: str) -> list[LocalStore]:
    return [] if "?" in name else [store for store in LOCAL_STORES if store.matches(name)]


def _broken_rule(call: Call, name: str, scope: Scope, resolver: Resolver) -> str | None:
    for store in _stores_opened_by(name):
        if _is_local(store, call, scope, resolver):
            return store.rule
    if getattr(call.function, "name", "") == "persist" and _persists_index(call):
        return VECTORS
    path = files.written_path(call, name, scope, resolver)
    if path is None:
        return None
    # Only the names in the call itself: followed further, any content leads to some `history`.
    content = resolver.trace(Mix(call.arguments), Scope())
    if files.RENAME.fullmatch(name) and not _ends_atomic_write(call, scope, resolver):
        return None
    return files.memory_file_rule(resolver.trace(path, scope), content, scope)


def _is_local(store: LocalStore, call: Call, scope: Scope, resolver: Resolver) -> bool:
    given = resolver.trace(Mix((*call.arguments, *call.options.values())), scope)
    settings = [*call.options, *given.options]
    if set(store.server_options.split()).intersection(settings):
        return False
    if store.only_with:
        if not any(re.search(store.only_with, text) for text in (*given.strings, *call.options)):
            return False
    elif call.arguments and _is_server(resolver.trace(call.arguments[0], scope)):
        return False
    location = resolver.trace(
        call.argument(0, "path", "database", "persist_directory", "filename", "url"), scope
    )
    if location.strings and len(call.arguments) > 1 and store.rule != SQLITE:
        return True  # the first argument is data, as in `FAISS.from_texts(texts, embeddings)`
    if files.is_temporary(location) or files.is_log(location):
        return False
    if store.rule == SQLITE:
        if any("mode=ro" in string for string in given.strings) or "readonly" in call.options:
            return False
        if location.strings == [":memory:"] and not location.names:
            return files.is_about_memory(s.name for s in scope.outwards())
    return True


def _persists_index(call: Call) -> bool:
    """LlamaIndex's `index.storage_context.persist()`, unless it is given a remote file system."""
    owner = getattr(call.function, "owner", None)
    return getattr(owner, "name", "") == "storage_context" and "fs" not in call.options


def _ends_atomic_write(rename: Call, scope: Scope, resolver: Resolver) -> bool:
    source = resolver.trace(rename.argument(0), scope)
    return files.is_temporary(source) or bool(files.words(source.names) & {"tmp", "temp"})


def _is_server(location: Trace) -> bool:
    return bool(location.strings) and bool(_SERVER_URL.match(location.strings[0]))
