"""Decides whether one call keeps memory locally."""

from __future__ import annotations

import re

from . import files
from .program import Call, Mix, Scope
from .resolve import Resolver, Trace
from .stores import LOCAL_STORES, SQLITE, LocalStore

_SERVER_URL = re.compile(r"(?!file:|sqlite)[a-z][\w+]*://")


def broken_rule(call: Call, scope: Scope, resolver: Resolver) -> str | None:
    name = resolver.qualified(call.function, scope)
    if "?" not in name:
        for store in LOCAL_STORES:
            if store.matches(name) and _is_local(store, call, scope, resolver):
                return store.rule
    path = files.written_path(call, name, scope, resolver)
    if path is None:
        return None
    # Only the names in the call itself: followed further, any content leads to some `history`.
    content = resolver.trace(Mix(call.arguments), Scope())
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


def _is_server(location: Trace) -> bool:
    return bool(location.strings) and bool(_SERVER_URL.match(location.strings[0]))
