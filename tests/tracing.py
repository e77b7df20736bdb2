"""Watches a process through strace, which sees native code as well as Python."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import coach

_CHANGES = "creat|mkdir|mknod|rename|link|symlink|unlink|truncate"
_CALLS = f"/^(connect|send(to|m?msg)|open(at2?)?|({_CHANGES})(at2?)?)$"
_CALL = re.compile(r"\d+ +(\w+)\((.*)")


class Trace:
    """Python on a new user's account. Every `connect` is refused, so a fault sends nothing."""

    def __init__(self, folder, missing):
        if not shutil.which("strace"):
            missing("strace is not installed")
        self.home, self.log = folder / "user", folder / "strace.log"
        self.home.mkdir()

    def start(self, *arguments, **variables):
        # Nothing is inherited: this process has turned telemetry off, and CI=true can do the same.
        environment = {
            "HOME": str(self.home),
            "OMP_NUM_THREADS": "1",
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(Path(coach.__file__).parents[1]),
        }
        strace = ["strace", "-Dfqq", "--seccomp-bpf", "-s", "0", "-o", self.log]
        strace += ["-e", f"trace={_CALLS}", "-e", "inject=connect:error=ENETUNREACH"]
        return subprocess.Popen(
            [*strace, sys.executable, "-B", *map(str, arguments)],
            cwd=self.home,
            env=environment | variables,
            stdout=subprocess.PIPE,
            text=True,
        )

    def output(self, *arguments):
        with self.start(*arguments) as process:
            printed, _ = process.communicate(timeout=120)
        assert process.returncode == 0
        return printed

    def _calls(self):
        found = map(_CALL.match, self.log.read_text().splitlines())
        return [call.groups() for call in found if call]

    def connections(self, own_ports=()):
        """A name's look-up counts too. Loopback `own_ports` do not."""
        own = [f'htons({port}), sin_addr=inet_addr("127.0.0.1")' for port in own_ports]
        return {
            details
            for _, details in self._calls()
            if "sa_family=AF_INET" in details and not any(each in details for each in own)
        }

    def writes(self):
        """Each path that it tried to make or change, outside its own folders."""
        own = tuple(f"{self.home}/{each}/vocal-coach" for each in (".cache", ".local/share"))
        return {
            path
            for name, details in self._calls()
            if not name.startswith(("connect", "send"))
            and (not name.startswith("open") or re.search("O_WRONLY|O_RDWR|O_CREAT", details))
            for path in re.findall(r'"([^"]*)"', details)
            if not path.startswith(("/dev/null", *own))
        }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_server(process, port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None, "the server stopped"
        time.sleep(0.1)
