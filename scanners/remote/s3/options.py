from __future__ import annotations

import re
from dataclasses import dataclass

from memcat.plugin import AwsOptions, Kind, SourceError


@dataclass(kw_only=True)
class Options(AwsOptions):
    url: str  # s3://bucket/folder/, or s3:// for every bucket of the account
    kind: Kind | None = None  # told from each object's name by default
    concurrency: int = 16
    role_arn: str | None = None  # the role behind the credentials that the server hands out
    sts_endpoint_url: str | None = None  # if it is not `endpoint_url`


def split_url(url: str) -> tuple[str, str]:
    """The bucket and the prefix."""
    if match := re.fullmatch(r"s3://(?:([\w.-]+)(?:/(.*))?)?", url.strip()):
        return match[1] or "", match[2] or ""
    step = "Write `url` as s3://bucket/folder/, and put a server's address in `endpoint_url`."
    raise SourceError("misconfigured", "The entry's `url` is not an S3 URL.", step)
