from __future__ import annotations

import os
import re
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from memcat.cli import options, output
from memcat.cli.commands._server import DatabaseUrl
from memcat.model import UsageError
from memcat.server.settings import OidcSettings, Settings

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def _setting(name: str, metavar: str, help: str, **limits: Any) -> Any:
    variable = f"MEMCAT_{name.upper().replace('-', '_')}"
    return Option(f"--{name}", metavar=metavar, envvar=variable, help=help, **limits)


def command(
    port: Annotated[
        int, _setting("port", "N", "0 picks a free one.", min=0, max=65535)
    ] = Settings.port,
    host: Annotated[str, _setting("host", "ADDRESS", "Where to listen.")] = Settings.host,
    database: DatabaseUrl = None,
    rate_limit: Annotated[
        float, _setting("rate-limit", "N", "Requests a second for each token; 0 is none.", min=0)
    ] = Settings.rate_limit,
    max_body: Annotated[
        int, _setting("max-body", "BYTES", "The largest request.", min=1024)
    ] = Settings.max_body,
    tls_cert: Annotated[str | None, _setting("tls-cert", "FILE", "Serve HTTPS.")] = None,
    tls_key: Annotated[str | None, _setting("tls-key", "FILE", "The certificate's key.")] = None,
    oidc_issuer: Annotated[
        str | None, _setting("oidc-issuer", "URL", "Also accept this provider's tokens.")
    ] = None,
    oidc_audience: Annotated[
        str | None, _setting("oidc-audience", "TEXT", "The audience that they must have.")
    ] = None,
    oidc_jwks_url: Annotated[
        str | None, _setting("oidc-jwks-url", "URL", "Its keys; discovered by default.")
    ] = None,
    oidc_claim: Annotated[
        options.Many,
        _setting("oidc-claim", "WHAT=CLAIM", "The claim for user, teams, clients or role."),
    ] = None,
    oidc_client_id: Annotated[
        str | None,
        _setting(
            "oidc-client-id",
            "ID",
            "Sign in to the console at the provider. Any secret is MEMCAT_OIDC_CLIENT_SECRET.",
        ),
    ] = None,
    oidc_scope: Annotated[
        str, _setting("oidc-scope", "WORDS", "What that sign-in asks for.")
    ] = OidcSettings.scope,
    public_url: Annotated[
        str | None, _setting("public-url", "URL", "The address that people use, behind a proxy.")
    ] = None,
    semantic: Annotated[
        bool,
        Option(
            "--semantic", envvar="MEMCAT_SEMANTIC", help="Recall by meaning too, on this machine."
        ),
    ] = False,
    model: Annotated[
        str | None,
        _setting("model", "NAME|DIR", f"For --semantic; {DEFAULT_MODEL} by default."),
    ] = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Run the control plane: team memory, MCP, the fleet and the console.

    \b
      memcat serve
      memcat serve --semantic
      memcat serve --host 0.0.0.0 --database postgresql://memcat@db/memcat
    """
    from memcat.server import link, location

    oidc = _oidc(oidc_issuer, oidc_audience, oidc_jwks_url, oidc_claim or [])
    if oidc_client_id:
        oidc = _with_sign_in(oidc, oidc_client_id, oidc_scope)
    public_url = _origin(public_url) if public_url else None
    if tls_key and not tls_cert:
        raise UsageError("--tls-key is of no use alone.", "Add --tls-cert.")
    if not host.strip():
        raise UsageError("--host is empty.", "Give 0.0.0.0 to listen on every address.")
    if model and not semantic:
        raise UsageError("--model is of no use alone.", "Add --semantic.")
    location.need_extra("fastapi", "uvicorn", "jwt", "prometheus_client", "mcp", "Stemmer")
    if semantic:
        libraries = ("onnxruntime", "tokenizers", "huggingface_hub", "sqlite_vec")
        location.need_extra(*libraries, extra="semantic")
        from memcat.server.memory.embedder import Embedder
        from memcat.server.memory.vector_extensions import choose_sqlite
        from memcat.server.memory.vectors import Vectors

        choose_sqlite()
    from memcat.server.replica import Server
    from memcat.server.serving import serve

    workspace = options.open_workspace(config, data_dir)
    backend = link.open_backend(workspace, database)
    vectors = Vectors(backend.database, Embedder(model or DEFAULT_MODEL)) if semantic else None

    def announce(url: str) -> None:
        if as_json:
            output.print_json({"url": url, "database": str(backend.database)})
        else:
            output.say(f"memcat is serving {backend.database} at {url}")
        print(end="", flush=True)

    settings = Settings(host, port, max_body, rate_limit, oidc, tls_cert, tls_key, public_url)
    with vectors.kept_up() if vectors else nullcontext():
        serve(Server(backend, workspace, settings, vectors), announce)
    backend.close()


def _oidc(
    issuer: str | None, audience: str | None, jwks_url: str | None, claims: list[str]
) -> OidcSettings | None:
    if not (issuer or audience or jwks_url or claims):
        return None
    if not (issuer and audience):
        raise UsageError(
            "OIDC needs both --oidc-issuer and --oidc-audience.",
            "Without an audience, a token meant for any other program would work here.",
        )
    names = {}
    for what, _, claim in (written.partition("=") for written in claims):
        if what not in ("user", "teams", "clients", "role") or not claim:
            step = "Write user=CLAIM, teams=CLAIM, clients=CLAIM or role=CLAIM."
            raise UsageError("--oidc-claim cannot be read.", step)
        names[f"{what}_claim"] = claim
    return OidcSettings(issuer, audience, jwks_url, **names)


def _with_sign_in(oidc: OidcSettings | None, client_id: str, scope: str) -> OidcSettings:
    from memcat.server import location

    if not oidc:
        raise UsageError(
            "--oidc-client-id needs a provider.", "Add --oidc-issuer and --oidc-audience."
        )
    if "openid" not in scope.split():
        raise UsageError("--oidc-scope lacks openid.", "Add it, or the provider names nobody.")
    location.need_extra("authlib")
    secret = os.environ.get("MEMCAT_OIDC_CLIENT_SECRET")  # an option would show in `ps`
    return replace(oidc, client_id=client_id, client_secret=secret, scope=scope)


def _origin(url: str) -> str:
    """As a browser writes it: in lower case, and without the scheme's usual port."""
    found = re.fullmatch(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?/?", url.lower())
    if not found:
        step = "Write it like https://memcat.example.com, with no path."
        raise UsageError("--public-url is not a server's address.", step)
    scheme, host, port = found.groups("")
    is_usual = (scheme, port) in (("http", ":80"), ("https", ":443"))
    return f"{scheme}://{host}{'' if is_usual else port}"
