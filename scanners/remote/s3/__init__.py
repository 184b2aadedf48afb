"""Memory files on S3 and its likes, in all their versions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from memcat.plugin import (
    AccountScanner,
    Env,
    Kind,
    Problem,
    Source,
    Store,
    StoreConfig,
    aws_client,
    aws_errors,
    paged,
    short_hash,
)

from .options import Options, split_url
from .place import Place


class S3(AccountScanner):
    title = "S3 object storage"
    evidence = "real servers (SeaweedFS, MinIO)"
    options = Options

    def stores(self, env: Env, entry: StoreConfig) -> Iterator[Source | Problem]:
        from .source import Objects  # late, since every command loads every scanner

        options: Options = entry.options
        named, prefix = split_url(options.url)
        client = self.place(entry).client

        def buckets(token: str | None) -> tuple[list[str], str | None]:
            with aws_errors("list the buckets"):
                page = client.list_buckets(**({"ContinuationToken": token} if token else {}))
            return [bucket["Name"] for bucket in page["Buckets"]], page.get("ContinuationToken")

        for bucket in [named] if named else list(paged(buckets)):
            location = f"s3://{bucket}/{prefix}"
            # Two servers may each have a bucket of this name.
            identity = f"s3-{short_hash(options.endpoint_url or '', location, length=8)}"
            kinds: list[Kind] = [options.kind] if options.kind else ["memory", "transcript"]
            store = Store("s3", location, "pooled", kinds, name=entry.name, id=identity)
            store.remote = True
            yield Objects(store, Place(client, bucket, prefix), options)

    def place(self, entry: StoreConfig) -> Place:
        """The entry's bucket and prefix, for `memcat run` and the server."""
        options: Options = entry.options
        client = aws_client(
            entry,
            "s3",
            max_pool_connections=max(options.concurrency, 1),
            # Many compatible servers refuse boto3's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return Place(client, *split_url(options.url))

    def temporary_keys(
        self, entry: StoreConfig, policy: str, session: str, seconds: int
    ) -> dict[str, Any]:
        """STS credentials that the policy narrows. MinIO needs no role; AWS then federates."""
        options: Options = entry.options
        endpoint = options.sts_endpoint_url or options.endpoint_url
        client = aws_client(entry, "sts", endpoint_url=endpoint)
        request = {"Policy": policy, "DurationSeconds": seconds}
        with closing(client), aws_errors("get temporary credentials"):
            if options.role_arn or endpoint:
                role = options.role_arn or "arn:aws:iam::000000000000:role/memcat"
                reply = client.assume_role(RoleArn=role, RoleSessionName=session, **request)
            else:
                reply = client.get_federation_token(Name=session[:32], **request)
        return {**reply["Credentials"], "Region": client.meta.region_name}
