"""What Linux, macOS and the BSDs share."""

from __future__ import annotations

import os

from memcat.system.interface import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path
    from typing import IO, Any

_MOST_GROUPS = 16  # macOS refuses more


class Unix(System):
    title = "Unix"
    family = "unix"
    shell = "sh"
    unlocked_sqlite_vfs = "unix-none"
    homes_folder = "/home"
    shared_temp_folder = "/tmp"
    renames_open_files = True
    has_file_modes = True

    def user_folder(self, kind: str, home: str, variables: Mapping[str, str]) -> str:
        return os.path.join(home, ".config" if kind == "config" else ".local/share")

    def machine_folder(self, program: str, variables: Mapping[str, str]) -> str:
        return f"/etc/{program}"

    def lock(self, descriptor: int) -> bool:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass  # a file system without locks, where nobody else can hold one
        return True

    def copy_attributes(self, old: Path, new: Path, status: os.stat_result) -> None:
        import shutil

        now = new.stat()
        if (now.st_uid, now.st_gid) != (status.st_uid, status.st_gid):
            os.chown(new, status.st_uid, status.st_gid)
        shutil.copystat(old, new)  # on Linux with ACLs and extended attributes

    def nameless_file(self) -> tuple[IO[bytes], Path]:
        import tempfile
        from pathlib import Path

        file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        return file, Path(file.name)

    def allow_open_files(self, count: int) -> None:
        import resource
        from contextlib import suppress

        with suppress(ValueError, OSError):
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            wanted = count if hard == resource.RLIM_INFINITY else min(hard, count)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))

    def user_id(self) -> int | None:
        return os.geteuid()

    def owner_names(self, home: Path, variables: Mapping[str, str]) -> list[str]:
        import pwd

        try:
            account = pwd.getpwuid(home.stat().st_uid)
        except (OSError, KeyError):
            return []
        return [account.pw_name, account.pw_gecos.partition(",")[0]]

    def group_has_others(self, group_id: int, user_id: int) -> bool:
        """Most Linux systems give each user a group with nobody else in it."""
        import grp
        import pwd

        try:
            group, user = grp.getgrgid(group_id), pwd.getpwuid(user_id).pw_name
        except KeyError:
            return group_id != user_id
        return group.gr_name != user or bool(set(group.gr_mem) - {user})

    def as_owner_of(self, home: Path) -> dict[str, Any]:
        import pwd

        if os.geteuid() != 0:
            return {}
        facts = home.stat()
        try:
            account = pwd.getpwuid(facts.st_uid)
            group, groups = account.pw_gid, os.getgrouplist(account.pw_name, account.pw_gid)
        except KeyError:
            group, groups = facts.st_gid or facts.st_uid, []
        return {"user": facts.st_uid, "group": group, "extra_groups": groups[:_MOST_GROUPS]}

    def command_line(self, words: Sequence[str]) -> str:
        import shlex

        return shlex.join(words)

    def through_shell(self, line: str) -> list[str]:
        return ["/bin/sh", "-c", line]
