"""Real servers on loopback, installed by .ci/install-servers.

    with postgres() as server:
        url = server.database()

    url = shared(postgres).database()  # one server for the rest of the test run

`python -m tests.support.servers -- pytest` starts them all once for a command; the context
managers then reuse those. Without a command it prints their variables and waits for Ctrl-C.
"""

import atexit
import json
import os
import shlex
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.support import needs

PREFIX = needs.TOOLS / "servers"
ACCESS_KEY, SECRET_KEY, REGION = "memcat-test", "memcat-test-secret", "us-east-1"
NOBODY = 65534
# Read at import, before the autouse fixture clears the environment.
RUNNING = {
    name: os.environ.get(f"MEMCAT_TEST_{name.upper()}")
    for name in ("postgres", "seaweedfs", "minio", "temporal")
}


@dataclass(frozen=True)
class Postgres:
    address: str

    def url(self, database="postgres", user="memcat"):
        """`memcat` is a superuser without a password. Other roles need theirs."""
        return f"postgresql://{user}@{self.address}/{database}"

    def database(self):
        """The URL of a new, empty database."""
        name = fresh_name("db_")
        run("psql", "-X", self.url(), "-c", f"CREATE DATABASE {name}")
        return self.url(name)


@dataclass(frozen=True)
class S3:
    address: str
    access_key = ACCESS_KEY
    secret_key = SECRET_KEY

    @property
    def url(self):
        return f"http://{self.address}"

    @property
    def variables(self):
        """What a client of this server needs in its environment."""
        return {
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self, service="s3"):
        return _client(service, self.url)

    def bucket(self, versioned=False, locking=False):
        """The name of a new, empty bucket."""
        name, client = fresh_name("bucket-"), self.client()
        client.create_bucket(
            Bucket=name, **({"ObjectLockEnabledForBucket": True} if locking else {})
        )
        if versioned and not locking:
            client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        return name


@cache
def _client(service, url):
    session = needs.need_module("boto3").Session(ACCESS_KEY, SECRET_KEY, region_name=REGION)
    return session.client(service, endpoint_url=url)


@dataclass(frozen=True)
class Temporal:
    address: str

    def namespace(self, retention="72h"):
        """The name of a new namespace, once it takes requests."""
        name = fresh_name("ns-")
        where = ("--address", self.address, "--namespace", name)
        run("temporal", "operator", "namespace", "create", *where, "--retention", retention)
        wait_until(lambda: succeeds("temporal", "workflow", "count", *where), name)
        return name


@dataclass(frozen=True)
class Redis:
    address: str
    folder: Path

    @property
    def url(self):
        return f"redis://{self.address}"

    def client(self, database=0, **options):
        return needs.need_module("redis").Redis.from_url(f"{self.url}/{database}", **options)


@contextmanager
def redis(*settings):
    """A server of its own, as it starts at once. It keeps an append-only file and a snapshot."""
    executable = needs.TOOLS / "redis/bin/redis-server"
    if not executable.exists():
        needs.missing("redis-server from .ci/install-servers")
    with scratch_folder() as folder:
        (port,), data = free_ports(1), folder / "data"
        data.mkdir()
        server = Redis(f"127.0.0.1:{port}", data)
        command = [executable, "--bind", "127.0.0.1", "--port", port, "--dir", data]
        command += ["--appendonly", "yes", "--hz", 100, *settings]
        with running(command, folder, lambda: listens(server.address)):
            yield server


@contextmanager
def postgres(durable=False):
    """With `durable`, a server of its own that syncs its writes, as benchmarks need."""
    if RUNNING["postgres"] and not durable:
        yield Postgres(RUNNING["postgres"])
        return
    program("postgres")
    with scratch_folder() as folder:
        programs, user = PREFIX / "bin", {}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            if not open_to_all(programs / "postgres"):
                programs = copy_postgres(folder / "programs")
            os.chown(folder, NOBODY, NOBODY)
        data, (port,) = folder / "data", free_ports(1)
        setup = ["-D", data, "-U", "memcat", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        run(programs / "initdb", *setup, cwd=folder, **user)
        (data / "pg_hba.conf").write_text(
            "host all memcat 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        server = Postgres(f"127.0.0.1:{port}")
        command = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        command += ["-c", "max_connections=200", "-c", f"fsync={durable}"]

        def ready():
            return succeeds("pg_isready", "-d", server.url())

        with running(command, folder, ready, stop=signal.SIGQUIT, **user):
            yield server


@contextmanager
def pgbouncer(server):
    """In transaction mode, with one connection a database, so that all clients share it."""
    found = shutil.which("pgbouncer", path=f"/usr/sbin:/usr/local/bin:{os.defpath}")
    executable = found or needs.missing("the program pgbouncer")
    with scratch_folder() as folder:
        (port,), (host, server_port) = free_ports(1), server.address.split(":")
        (folder / "users.txt").write_text('"memcat" ""\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={host} port={server_port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users.txt\n"
            "pool_mode = transaction\ndefault_pool_size = 1\nquery_wait_timeout = 20\n"
        )
        user = {}
        if os.geteuid() == 0:  # it refuses to run as root
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            os.chown(folder, NOBODY, NOBODY)
        pooler = Postgres(f"127.0.0.1:{port}")
        command = [executable, "pgbouncer.ini"]
        with running(command, folder, lambda: listens(pooler.address), **user):
            yield pooler


def sqlite_with_stat4(path, script):
    """Runs a script in conda-forge's SQLite, whose ANALYZE keeps samples of indexed values."""
    shell = needs.TOOLS / "sqlite/bin/sqlite3"
    if not shell.exists():
        needs.missing("sqlite3 from .ci/install-servers")
    run(shell, "-init", os.devnull, path, script)


@contextmanager
def seaweedfs():
    if RUNNING["seaweedfs"]:
        yield S3(RUNNING["seaweedfs"])
        return
    with scratch_folder() as folder:
        identity = {
            "name": "tests",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        services = ("s3", "master", "volume", "filer")
        names = [f"{service}.port{kind}" for service in services for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        settings = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 2000,  # each bucket takes several
            "volume.minFreeSpace": "10MiB",
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        server = S3(f"127.0.0.1:{ports['s3.port']}")
        command = [program("weed"), "server", *(f"-{k}={v}" for k, v in settings.items())]
        with running(command, folder, lambda: takes_objects(server)):
            yield server
        for port in ports.values():  # it has no flag for these
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()


@contextmanager
def minio():
    if RUNNING["minio"]:
        yield S3(RUNNING["minio"])
        return
    with scratch_folder() as folder:
        server = S3(f"127.0.0.1:{free_ports(1)[0]}")
        variables = {
            "MINIO_ROOT_USER": ACCESS_KEY,
            "MINIO_ROOT_PASSWORD": SECRET_KEY,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_CI_CD": "on",  # accepts a folder on the root disk
        }
        command = [program("minio"), "server", "--quiet", "--address", server.address, "data"]
        with running(command, folder, lambda: takes_objects(server), variables=variables):
            yield server


@contextmanager
def temporal():
    if RUNNING["temporal"]:
        yield Temporal(RUNNING["temporal"])
        return
    with scratch_folder() as folder:
        (port,) = free_ports(1)
        server = Temporal(f"127.0.0.1:{port}")
        settings = ["frontend.enableServerVersionCheck=false"]
        for queue in ("transfer", "visibility"):  # or a delete takes half a minute
            settings.append(f'history.{queue}ProcessorUpdateAckInterval="200ms"')
        settings += ["activity.enableStandalone=true", "history.enableChasm=true"]
        command = [program("temporal"), "server", "start-dev", "--headless"]
        command += ["--ip", "127.0.0.1", "--port", port]
        command += [f"--dynamic-config-value={setting}" for setting in settings]

        def ready():
            return listens(server.address) and succeeds(
                "temporal", "workflow", "count", "--address", server.address
            )

        with running(command, folder, ready, variables={"TEMPORAL_VERSION_CHECK_DISABLED": "1"}):
            yield server


@cache
def shared(start):
    """The server that `start` runs, kept until this process ends."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(start())


def fresh_name(prefix):
    return prefix + uuid.uuid4().hex[:12]


def program(name):
    path = PREFIX / "bin" / name
    return path if path.exists() else needs.missing(f"{name} from .ci/install-servers")


def environment(home):
    return {"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), "DO_NOT_TRACK": "1"}


def run(name, *arguments, **options):
    with tempfile.TemporaryDirectory() as home:
        command = [str(word) for word in (program(name), *arguments)]
        variables = environment(options.get("cwd", home))
        done = subprocess.run(command, env=variables, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")


def succeeds(*command):
    with suppress(RuntimeError):
        run(*command)
        return True
    return False


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def listens(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def takes_objects(server):
    if not listens(server.address):
        return False
    client = server.client()
    with suppress(client.exceptions.ClientError):
        bucket = server.bucket()
        client.put_object(Bucket=bucket, Key="ready", Body=b"x" * 4096)
        client.delete_object(Bucket=bucket, Key="ready")
        return True
    return False


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} was not ready after {seconds} s")
        time.sleep(0.1)


@contextmanager
def running(command, folder, ready, stop=signal.SIGKILL, variables=None, **user):
    """The data is thrown away, so no server is given time to save it."""
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env={**environment(folder), **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **user,
        )
    try:
        wait_until(lambda: process.poll() is not None or ready(), command[0])
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} stopped:\n{log.read_text()[-3000:]}")
        yield
    finally:
        process.send_signal(stop)
        process.wait()


def open_to_all(path):
    path = Path(path).resolve()
    return all(step.stat().st_mode & stat.S_IXOTH for step in (path, *path.parents))


@contextmanager
def scratch_folder():
    # Not under the test's own temp folder: it is private, and too deep for a socket's name.
    with tempfile.TemporaryDirectory(
        prefix="memcat-server-", dir="/tmp", ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def copy_postgres(target):
    """A copy of the programs that the unprivileged user owns, wherever the checkout lies."""
    unneeded = shutil.ignore_patterns("*.a", "doc", "man", "locale", "terminfo")
    for part in ("lib", "share"):
        shutil.copytree(PREFIX / part, target / part, symlinks=True, ignore=unneeded)
    (target / "bin").mkdir()
    for name in ("postgres", "initdb"):
        shutil.copy(program(name), target / "bin")
    for path in (target, *target.rglob("*")):
        os.lchown(path, NOBODY, NOBODY)
    return target / "bin"


def main(arguments):
    command = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not (PREFIX / "installed").exists():
        sys.exit("The servers are not installed. Run .ci/install-servers first.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        with ThreadPoolExecutor() as pool:
            starting = {
                f"MEMCAT_TEST_{start.__name__.upper()}": pool.submit(stack.enter_context, start())
                for start in (postgres, seaweedfs, minio, temporal)
            }
        variables = {name: server.result().address for name, server in starting.items()}
        if command:
            return subprocess.call(command, env={**os.environ, **variables})
        print("\n".join(f"export {name}={value}" for name, value in variables.items()), flush=True)
        signal.pause()
    return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
