"""All that a scanner may import."""

from memcat.env import Env, is_within
from memcat.model import Kind, Limit, Outcome, Problem, Scope, Store, epoch, timestamp
from memcat.records import (
    Account,
    Change,
    Cut,
    Editing,
    Hint,
    Layout,
    Part,
    Portion,
    Reach,
    Record,
    Result,
    Source,
    SourceError,
    as_problem,
)
from memcat.sources.scanner import Scanner, StoreConfig
