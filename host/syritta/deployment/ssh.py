"""Commands on the robot's PC, through the system's ssh and the user's own configuration."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import IO, Any

from syritta_core.errors import InputError

SSH_FAILED = 255
# One login serves every command, so a password is asked for once. A dead link is given up after 15 s.
OPTIONS = {"ControlMaster": "auto", "ControlPersist": 900, "ServerAliveInterval": 5, "ConnectTimeout": 20}
# Whatever the user's configuration says of these, it is meant for interactive logins.
PLAIN = {"RequestTTY": "no", "RemoteCommand": "none", "ClearAllForwardings": "yes"}


class Connection:
    def __init__(self, host: str, ssh: list[str]) -> None:
        self.host = host
        self._ssh = ssh

    def start(self, script: str, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
        """`script` is ours, for sh, on one line. All else is an argument, and so stays text."""
        remote = shlex.join(["exec", "sh", "-c", script, "sh", *map(str, arguments)])
        return subprocess.Popen([*self._ssh, "--", self.host, remote], **options)

    def run(self, script: str, *arguments: object, source: IO[bytes] | None = None, failure: str = "") -> bytes:
        """Standard output. If the script fails, the error is `failure`, or else what the robot has printed."""
        # A login script may print a greeting, so ours begins with a mark.
        script = f"printf '\\000'; {script}"
        with self.start(script, *arguments, stdin=source or subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            try:
                output = process.communicate()[0]
            finally:
                process.kill()
        if process.returncode == SSH_FAILED or process.returncode < 0:
            raise InputError(f"the ssh connection to {self.host} failed or was cut. Does `ssh {self.host}` work?")
        if process.returncode:
            raise InputError(failure or f"that failed on {self.host}")
        return output.partition(b"\0")[2]

    def close(self) -> None:
        subprocess.run([*self._ssh, "-O", "exit", "--", self.host], stdin=subprocess.DEVNULL, capture_output=True)


@contextmanager
def connect(host: str, ssh: str = "ssh") -> Iterator[Connection]:
    """`ssh` is the command with any options, as in `ssh -p 2222`."""
    try:
        words = shlex.split(ssh)
    except ValueError as error:
        raise InputError(f"--ssh is not a command: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f"there is no program {ssh!r}. Deployment needs the OpenSSH client")
    with TemporaryDirectory(prefix="syritta-", dir="/tmp") as folder:  # a socket's path must be short
        options = {**OPTIONS, **PLAIN, "ControlPath": f"{folder}/ssh"}
        connection = Connection(host, [*words, *(f"-o{name}={value}" for name, value in options.items())])
        try:
            yield connection
        finally:
            connection.close()
