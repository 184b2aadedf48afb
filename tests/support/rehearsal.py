"""Fills a process with what a run of memcat imports, loads and compiles, ready to be forked."""

import gc
import io
import os
import pkgutil
import sys
import tempfile
import threading
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from unittest import mock

_PACKAGES = "audit catalog cli erasure fleet guard policy reports run sources workspace"
_LIBRARIES = """
    certifi dulwich.repo encodings.idna httpcore httpx jinja2 psutil rich.table ruamel.yaml
    truststore yaml
"""
_EXTRAS = ("boto3", "boto3.s3.inject", "psycopg", "temporalio.service")
_SERVER_LIBRARIES = ("uvicorn", "sqlalchemy.dialects.postgresql", "alembic.command")
_POLICY = "version: 1\nclients: {acme: {projects: [~/acme]}}\n"
_PEOPLE = (("Zoë Müller", "zoe.mueller@example.com"), ("Inès Bäcker", "ines.baecker@example.com"))
# What these keep depends on their arguments alone. All other caches are emptied afterwards.
_PURE = ("memcat.subject", "memcat.passages", "memcat.detect", "memcat.sources.folder.rules")
_INSTALLED = ("memcat.sources.scanner", "memcat.sources.remote.aws")


def rehearse():
    """Runs the main commands on a made-up home, then forgets that home."""
    _import_all(*(f"memcat.{name}" for name in _PACKAGES.split()))
    for name in _LIBRARIES.split():
        import_module(name)
    for name in _EXTRAS:
        with suppress(ImportError):
            import_module(name)
    with suppress(ImportError):
        _load_aws_models()
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, _scratch(home), True):
        _run_commands(Path(home))
    for name, module in list(sys.modules.items()):
        if name.startswith("memcat") and not name.startswith((*_PURE, *_INSTALLED)):
            _empty_caches(module)
    _compile_lazy_patterns()
    _make_ready_to_fork()


def import_the_server():
    # A fork that has inherited this library hangs at its exit, so its users are left to the run.
    sys.modules["onnxruntime"] = None
    with suppress(ImportError):  # without the extra, it is for the run to say so
        for name in _SERVER_LIBRARIES:
            import_module(name)
        _import_all("memcat.server")
    del sys.modules["onnxruntime"]
    _make_ready_to_fork()


def _load_aws_models():
    from memcat.sources.remote.aws import model_loader

    loader = model_loader(None)
    loader.load_data_with_path("endpoints")
    for kind in ("service-2", "endpoint-rule-set-1"):
        loader.load_service_model("s3", kind, api_version=None)


def _import_all(*packages):
    for name in packages:
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if ".migrations." not in module.name:
                with suppress(ImportError):  # it needs an extra
                    import_module(module.name)


def _scratch(home):
    names = ("HOME", "TMPDIR", "MEMCAT_SYSTEM_DIR", "MEMCAT_MACHINE_DIR")
    return dict.fromkeys(names, home)


def _run_commands(home):
    from memcat.cli.app import run
    from memcat.cli.demo_home import build_home

    build_home(home)
    (home / ".config/memcat").mkdir(parents=True)
    (home / ".config/memcat/catalog.yaml").write_text(_POLICY)
    [notes, *_] = home.glob(".claude/projects/*/memory")
    commands = [["scan"], ["audit"]]
    for number, (name, address) in enumerate(_PEOPLE):
        text = f"# Calls\n- {name} <{address}> met Pavel Novák. She left.\n- Run make.\n"
        (notes / f"calls-{number}.md").write_text(text, "utf-8")
        commands.append(["purge", "--subject", name, "--subject", address, "--yes"])
    unread = io.StringIO()
    with (
        mock.patch("tempfile.tempdir", str(home)),
        redirect_stdout(unread),
        redirect_stderr(unread),
    ):
        for command in commands:
            run(command)


def _compile_lazy_patterns():
    from memcat.passages.patterns import LazyPattern

    for pattern in [each for each in gc.get_objects() if type(each) is LazyPattern]:
        for method in ("search", "match", "fullmatch", "finditer", "findall", "split", "sub"):
            getattr(pattern, method)


def _empty_caches(module):
    for each in vars(module).values():
        if hasattr(type(each), "cache_clear") and each.__module__ == module.__name__:
            each.cache_clear()


def _make_ready_to_fork():
    gc.collect()
    for thread in threading.enumerate()[1:]:
        thread.join(30)
        assert not thread.is_alive(), f"{thread.name} would not survive a fork"
    gc.freeze()
