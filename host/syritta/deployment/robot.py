"""An installation on a robot's PC, as seen over ssh."""

import hashlib
import json
import signal
import subprocess
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from syritta.deployment.ssh import SSH_FAILED, Connection
from syritta_core.errors import InputError
from syritta_fit.files import replacing
from syritta_onboard import release
from syritta_onboard.installation import survey, tether
from syritta_onboard.installation.shelf import LAUNCHER

Answer = dict[str, Any]
OLDEST_PYTHON = (3, 9)
PYTHONS = ["python3", *(f"python3.{minor}" for minor in range(20, OLDEST_PYTHON[1] - 1, -1)), "python"]

LOOK = (
    'case $1 in /*) echo "$1";; *) echo "$PWD/$1";; esac; '
    f'cat -- "$1/current/{release.MANIFEST}" 2>/dev/null; printf "\\000"; '
    f'cat -- "$1/current/previous/{release.MANIFEST}" 2>/dev/null; true'
)
SURVEY = (
    'for python; do "$python" -E -S -c '
    f'"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})" 2>/dev/null </dev/null '
    '&& exec "$python" -E -S -; done; exit 1'
)
# The folder appears whole, or not at all.
UNPACK = (
    'part=$1.part$$; trap \'rm -rf "$part" "$part.tgz"\' EXIT; trap "exit 1" HUP PIPE TERM; '
    'mkdir -p "$part" && cat >"$part.tgz" && [ "$(sha256sum <"$part.tgz")" = "$2  -" ] && '
    'tar -xzmof - -C "$part" <"$part.tgz" && mv "$part" "$1"'
)


class Robot:
    """`installed` and `previous` are the manifests of two releases, or empty."""

    def __init__(self, connection: Connection, folder: str) -> None:
        self.connection = connection
        self.host = connection.host
        self._look(folder.removeprefix("~/"))

    def survey(self, pythons: list[str], failure: str) -> Answer:
        """Of the first that is new enough."""
        with open(survey.__file__, "rb") as script:
            answer: Answer = json.loads(self.connection.run(SURVEY, *pythons, source=script, failure=failure))
        return answer

    def has(self, path: PurePosixPath) -> bool:
        return bool(self.connection.run('[ ! -e "$1" ] || echo yes', path))

    def unpack(self, archive: Path, folder: PurePosixPath) -> None:
        failure = f"the transfer to {self.host} was damaged or could not be stored. What was installed is unchanged"
        with archive.open("rb") as source:
            self.connection.run(UNPACK, folder, release.digest(str(archive)), source=source, failure=failure)

    def ask(self, *arguments: str) -> Answer:
        """Runs the current release's launcher."""
        self._require_installation()
        return self._launch("current", *arguments)

    def switch_to(self, folder: str, command: str) -> Answer:
        """A release makes itself current, so that a damaged one has no say. `problem` tells why it did not."""
        result = self._launch(folder, command)
        self._look(str(self.home))
        return result

    def roll_back(self) -> None:
        if not self.previous:
            self._require_installation()
            raise InputError(f"{self.host} has no earlier release to go back to")
        if problem := self.switch_to("current/previous", "activate")["problem"]:
            raise InputError(f"the earlier release was not restored: {problem}")

    def drive(self, arguments: list[str], logs: Path) -> Answer:
        """How the run ended, with its log in `logs`. The robot stops if this process or the network falls silent."""
        self._require_installation()
        message = tether.BEAT

        def interrupt(*_: object) -> None:
            nonlocal message
            message = tether.INTERRUPT
            send()

        def send() -> None:
            with suppress(BrokenPipeError):
                process.stdin.write(message)  # type: ignore[union-attr]

        with self.connection.start(
            'printf "\\000"; exec "$@"',
            self.home / "current" / LAUNCHER,
            *arguments,
            "--tethered",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # ssh must outlive a Ctrl-C, to tell how the run ended
        ) as process:
            usual = signal.signal(signal.SIGINT, interrupt)
            try:
                while process.poll() is None:
                    send()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(tether.INTERVAL)
            finally:
                signal.signal(signal.SIGINT, usual)
            output = process.stdout.read()  # type: ignore[union-attr]
        if process.returncode == SSH_FAILED or process.returncode < 0:
            raise InputError(
                f"the connection to {self.host} was lost, or the program there was killed. The robot stops"
            )
        if process.returncode:
            raise InputError(f"that failed on {self.host}")
        answer: Answer = json.loads(output.partition(b"\0")[2])
        copies = self.fetch(logs, PurePosixPath(answer["log"]).name)
        return {**answer, "log": str(copies[0][0]) if copies else None}

    def fetch(self, folder: Path, only: str | None = None) -> list[tuple[Path, bool]]:
        """For each log, where its copy is and whether that is new. A different file of that name is left alone."""
        copies = []
        for name, digest in self.ask("logs", *([f"--log={only}"] if only else [])).items():
            path = folder / PurePosixPath(name).name
            if path.exists() and release.digest(str(path)) != digest:
                path = path.with_stem(f"{path.stem}-{digest[:8]}")
            copies.append((path, not path.exists()))
            if not path.exists():
                content = self.connection.run('cat "$1"', self.home / "runs" / name)
                if hashlib.sha256(content).hexdigest() != digest:
                    raise InputError(f"the log {name} was damaged on its way from {self.host}. Fetch again")
                with replacing(path) as scratch:
                    scratch.write_bytes(content)
        return copies

    def _look(self, folder: str) -> None:
        home, _, manifests = self.connection.run(LOOK, folder).partition(b"\n")
        self.home = PurePosixPath(home.decode())
        self.installed, self.previous = map(self._manifest, manifests.split(b"\0", 1))

    def _launch(self, folder: str, *arguments: str) -> Answer:
        answer: Answer = json.loads(self.connection.run('exec "$@"', self.home / folder / LAUNCHER, *arguments))
        return answer

    def _require_installation(self) -> None:
        if not self.installed:
            raise InputError(
                f"nothing is installed in {self.home} on {self.host}. Run: syritta deploy MODEL {self.host}"
            )

    def _manifest(self, text: bytes) -> Answer:
        try:
            manifest: Answer = json.loads(text)
        except ValueError:
            return {}
        if manifest["version"] > release.VERSION:
            raise InputError(f"a newer syritta made the installation on {self.host}. Update syritta")
        return manifest
