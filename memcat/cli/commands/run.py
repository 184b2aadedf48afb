from __future__ import annotations

from contextlib import closing
from typing import Annotated, Any
from urllib.parse import quote

from typer import Argument, Exit, Option

from memcat.cli import options, output
from memcat.model import UsageError

SETTINGS = {"context_settings": {"allow_interspersed_args": False}}


def command(
    program: Annotated[list[str], Argument(metavar="-- COMMAND...", help="The agent.")],
    store: Annotated[str, Option("--store", metavar="NAME", help="A store of type s3.")],
    server: Annotated[
        str | None,
        Option(envvar="MEMCAT_SERVER", metavar="URL", help="Get the store and keys from here."),
    ] = None,
    token: Annotated[
        str | None, Option("--token", envvar="MEMCAT_TOKEN", metavar="TOKEN", help="For --server.")
    ] = None,
    ca_file: Annotated[
        str | None, Option(metavar="FILE", help="The server's certificate authority.")
    ] = None,
    wait: Annotated[
        float, Option(metavar="SECONDS", min=0, help="How long to wait for another run to end.")
    ] = 0,
    lease: Annotated[
        float,
        Option(metavar="SECONDS", min=1, max=3600, help="How long a killed run blocks the store."),
    ] = 15,
    config: options.Config = None,
    data_dir: options.DataDir = None,
) -> None:
    """Run Claude Code or Codex with its memory and conversations kept on object storage.

    The exit code is the agent's, or 3 if some of its work did not reach the store.

    \b
      memcat run --store support -- claude --continue
    """
    from memcat.run.access import own_bucket, vended_bucket
    from memcat.run.session import Session

    workspace = options.open_workspace(config, data_dir)
    if server:
        bucket, known = vended_bucket(store, lambda: _credentials(server, token, ca_file, store))
    else:
        bucket, known = own_bucket(workspace, store)
    session = Session(workspace, bucket, known, program, _tell, lease)
    code, problem = session.run(wait)
    if problem:
        _tell(f"{problem.reason} {problem.next_step}")
    raise Exit(output.INCOMPLETE if problem else code)


def _credentials(server: str, token: str | None, ca_file: str | None, store: str) -> Any:
    from memcat.client.transport import Transport

    if not (token := (token or "").strip()):
        raise UsageError("--server needs a token.", "Give --token, or set MEMCAT_TOKEN.")
    with closing(Transport(server, token, ca_file)) as transport:
        path = f"/v1/stores/{quote(store, safe='')}/credentials"
        return transport.send("POST", path, lambda: {"access": ["read", "write"]})


def _tell(message: str) -> None:
    output.warn(f"memcat: {message}")
