"""Process 1 of a sandbox: sets up its mounts, then hands out sockets on its network.

It ends when the test closes the control socket, and the kernel ends all else with it.
usage: init.py CONTROL_FD ROOT KEPT_FOLDER...
"""

import os
import pwd
import signal
import socket
import subprocess
import sys
from pathlib import Path


def bind(descriptor, target):
    os.makedirs(target, exist_ok=True)
    command = ["mount", "--no-canonicalize", "--bind", f"/proc/self/fd/{descriptor}", target]
    subprocess.run(command, pass_fds=[descriptor], check=True)


def mount_folders(root, kept):
    emptied = {"/home", pwd.getpwuid(os.getuid()).pw_dir} - {"/"}
    covered = [path for path in kept if any(map(Path(path).is_relative_to, [*emptied, "/tmp"]))]
    sources = {"/home/dev": f"{root}/dev", "/tmp": f"{root}/tmp"} | {path: path for path in covered}
    # Open the sources first: any of them may lie under a folder that is about to be covered.
    descriptors = {target: os.open(source, os.O_PATH) for target, source in sources.items()}
    for folder in emptied:
        if os.path.isdir(folder):
            subprocess.run(["mount", "-t", "tmpfs", "empty", folder], check=True)
    for target in sorted(descriptors):
        bind(descriptors[target], target)


def main(control_descriptor, root, *kept):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    mount_folders(root, kept)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans must not linger as zombies
    control = socket.socket(fileno=int(control_descriptor))
    while control.recv(1):
        with socket.socket() as inside:
            socket.send_fds(control, [b"s"], [inside.fileno()])


if __name__ == "__main__":
    main(*sys.argv[1:])
