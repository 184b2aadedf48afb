"""Searches Postgres rows and S3 objects on the real servers, at two sizes to show flat memory.

    python -m benchmarks.remote [--rows 100000] [--objects 5000] [--delay-ms 20]

S3 requests pass a proxy that delays each one. The plain loop lists, downloads and looks for the
name, one object at a time; it reads `--sample` objects, and its time is scaled up to all.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import psycopg
import yaml

from tests.scanners.databases.frameworks import langgraph
from tests.scanners.databases.proxies import http_proxy
from tests.support import servers

NAME = "Zoë Müller"
FILLER = "The customer asked about the invoice, and the parcel left on time. " * 15
EVERY = 100  # one record in so many names the person
# A child inherits its parent's peak memory, so a small process starts it and measures it.
MEASURE = """import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def run_python(arguments, environment, home):
    """Its output, and its peak memory in MiB."""
    command = [sys.executable, "-c", MEASURE, *arguments]
    done = subprocess.run(command, env=environment, cwd=home, capture_output=True, check=True)
    units_per_mib = 2**20 if sys.platform == "darwin" else 2**10
    return done.stdout, int(done.stderr.split()[-1]) / units_per_mib


def find(entry, expected, variables=()):
    """Seconds and peak MiB of one `memcat find`, start-up included."""
    with tempfile.TemporaryDirectory() as home:
        config = Path(home, "catalog.yaml")
        config.write_text(yaml.safe_dump({"version": 1, "stores": [{"name": "app", **entry}]}))
        arguments = ["-m", "memcat", "find", "--subject", NAME, "--json"]
        environment = {**servers.environment(home), **dict(variables), "MEMCAT_CONFIG": str(config)}
        started = time.perf_counter()
        output, peak = run_python(arguments, environment, home)
        seconds = time.perf_counter() - started
    certain = [hit for hit in json.loads(output)["hits"] if hit["status"] == "erase"]
    assert sum(hit["action"] != "scrub" for hit in certain) == expected  # without free pages
    return seconds, peak


def report(what, seconds, memory):
    print(f"{what:<34}{seconds:7.2f} s {memory:6.0f} MiB", flush=True)


def postgres(rows):
    with servers.postgres() as server:
        for size in (rows // 10, rows):
            url = server.database()
            with langgraph(url), psycopg.connect(url) as connection:
                connection.execute(
                    "INSERT INTO store (prefix, key, value) SELECT 'memories.u' || n / 50, n,"
                    " jsonb_build_object('text', %s || CASE mod(n, %s) WHEN 0 THEN %s ELSE '' END)"
                    " FROM generate_series(1, %s) n",
                    (FILLER, EVERY, f"Ask {NAME}.", size),
                )
            entry = {"type": "postgres", "url": url}
            report(f"Postgres, {size:,} rows", *find(entry, size // EVERY))


def fill(server, objects):
    client, bucket = server.client(), server.bucket()

    def put(number):
        body = FILLER + f"\n\nAsk {NAME}." * (number % EVERY == 0)
        client.put_object(Bucket=bucket, Key=f"memory/{number:06}.md", Body=body.encode())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, range(1, objects + 1)))
    return bucket


def plain_loop(client, bucket, sample):
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket)
    keys = (entry["Key"] for page in pages for entry in page["Contents"])
    started = time.perf_counter()
    bodies = (client.get_object(Bucket=bucket, Key=k)["Body"].read() for k in islice(keys, sample))
    assert sum(NAME.encode() in body for body in bodies) == sample // EVERY
    return time.perf_counter() - started


def s3(objects, delay, sample):
    with servers.seaweedfs() as server, http_proxy(server.address, delay=delay) as url:
        for size in (objects // 10, objects):
            bucket = fill(server, size)
            entry = {"type": "s3", "url": f"s3://{bucket}/", "endpoint_url": url}
            seconds, memory = find(entry, size // EVERY, server.variables)
            report(f"S3, {size:,} objects", seconds, memory)
        sample = min(sample, objects)
        client = servers.S3(url.removeprefix("http://")).client()
        plain = plain_loop(client, bucket, sample) * objects / sample
    print(f"{f'Plain boto3, scaled from {sample:,}':<34}{plain:7.2f} s")
    print(f"memcat is {plain / seconds:.1f} times as fast.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--objects", type=int, default=5000)
    parser.add_argument("--delay-ms", type=float, default=20)
    parser.add_argument("--sample", type=int, default=500)
    arguments = parser.parse_args()
    postgres(arguments.rows)
    s3(arguments.objects, arguments.delay_ms / 1000, arguments.sample)
