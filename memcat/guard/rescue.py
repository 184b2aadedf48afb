"""A way out that works when the policy file does not."""

from __future__ import annotations

import os
from pathlib import Path

from memcat.model import UsageError
from memcat.workspace import Workspace


def open_despite_policy(
    config: Path | None, data_dir: Path | None, home: Path | None = None
) -> tuple[Workspace, UsageError | None]:
    """The workspace, with an empty policy and the error if the policy file cannot be used."""
    try:
        return Workspace.open(config, data_dir, home), None
    except UsageError as error:
        nowhere = Path(os.devnull, "none")
        return Workspace.open(nowhere, data_dir, home, config_may_be_new=True), error
