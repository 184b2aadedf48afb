"""Finds the home, the policy file and the data folder."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from memcat.catalog.database import Database
from memcat.catalog.holds import Holds
from memcat.catalog.ledger import Ledger
from memcat.catalog.stores import Catalog
from memcat.catalog.suppressions import Suppressions
from memcat.catalog.vault import Vault
from memcat.env import Env
from memcat.model import UsageError, short_hash
from memcat.policy.config import Config
from memcat.server import mirror

PathLike = str | os.PathLike[str]


@dataclass
class Workspace:
    env: Env
    config: Config
    data_dir: Path
    # With --home, the caller's default policy file is not a reason to leave that home.
    reaches_outside: bool = True
    variables: dict[str, str] = field(default_factory=dict, repr=False)  # the caller's

    @classmethod
    def open(
        cls,
        config: PathLike | None = None,
        data_dir: PathLike | None = None,
        home: PathLike | None = None,
        *,
        caller: Env | None = None,
        config_may_be_new: bool = False,
    ) -> Workspace:
        caller = caller or Env.current()
        folder = _given(caller, data_dir, "MEMCAT_DATA_DIR") or caller.own_folder("data")
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is not a folder.", "Give --data-dir a folder.")
        variables = {**caller.variables, "MEMCAT_DATA_DIR": str(folder)}
        env = replace(caller, variables=variables)
        if home is not None:
            env = Env.of_home(caller.expand(os.fspath(home)))
        named = _given(caller, config, "MEMCAT_CONFIG")
        path = named or _default_config(caller)
        if os.path.lexists(path) or (named and not config_may_be_new):
            loaded = Config.load(env, path, variables)
        else:
            loaded = Config(env, path)
        if home is None and (company := folder / "fleet/company.json").exists():
            loaded.overlay(company)
        return cls(env, loaded, folder, home is None or named is not None, variables)

    @cached_property
    def database(self) -> Database:
        return Database(self.data_dir)

    @cached_property
    def vault(self) -> Vault:
        return Vault(self.data_dir / "keys")

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.database, self.home_key)

    @cached_property
    def holds(self) -> Holds:
        """On a server's machine, these include the holds in its database."""
        return mirror.holds_of(self)

    @cached_property
    def suppressions(self) -> Suppressions:
        return mirror.suppressions_of(self)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.database)

    @cached_property
    def home_key(self) -> str:
        """Stands for the home in memcat's own files, since its path may name a person."""
        return short_hash(os.path.realpath(self.env.home))


def _given(caller: Env, option: PathLike | None, variable: str) -> Path | None:
    return caller.expand(os.fspath(option)).absolute() if option else caller.variable(variable)


def _default_config(caller: Env) -> Path:
    """The user's own file, or else the one that device management rolled out."""
    own = caller.own_folder("config") / "catalog.yaml"
    system = caller.system_config_folder / "catalog.yaml"
    return system if not os.path.lexists(own) and os.path.exists(system) else own
