"""A stand-in for the robot's PC: a real sshd on loopback, with throwaway keys, behind a network that can fail."""

import getpass
import select
import shlex
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from support import program, unavailable

HOST = "pioneer"


def tool(name):
    """What .ci/install-deploy-tools made. The PATH may lead to another of that name first, such as a shim."""
    path = Path(program("micropython32")).parent.parent / name
    return path if path.exists() else unavailable(f"{path} is missing: run .ci/install-deploy-tools")


class Network:
    """Gives each connection an sshd of its own. `allowance` is the bytes that may still go to the robot."""

    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.allowance = float("inf")
        self.frozen = False
        self.logins = 0
        self._open = True
        self._threads = [threading.Thread(target=self._accept)]
        self._threads[0].start()

    def close(self):
        self._open = False
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def _accept(self):
        while self._open:
            if select.select([self._listener], [], [], 0.05)[0]:
                self.logins += 1
                self._threads.append(threading.Thread(target=self._carry, args=(self._listener.accept()[0],)))
                self._threads[-1].start()

    def _carry(self, client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        near, far = socket.socketpair()
        with far:
            sshd = subprocess.Popen(self._server, stdin=far, stdout=far)
        with sshd, client, near, suppress(ConnectionError):
            while self._open and self.allowance > 0:
                for end in select.select([] if self.frozen else [client, near], [], [], 0.05)[0]:
                    data = end.recv(16384)
                    if not data:
                        return
                    (near if end is client else client).sendall(data)
                    self.allowance -= len(data) * (end is client)


@contextmanager
def robot_pc(folder):
    """Gives the network, and the ssh command whose configuration knows the alias HOST."""
    for key in ("host", "user"):
        subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "sshd_config").write_text(
        f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\n"
        f"PasswordAuthentication no\nPermitUserRC no\nSetEnv HOME={folder}\n"
    )
    (folder / ".bashrc").write_text("echo Welcome to the robot\n")
    (folder / "known").write_text(f"{HOST} {(folder / 'host.pub').read_text()}")
    server = [Path(program("sshd")).resolve(), "-i", "-f", folder / "sshd_config", "-E", folder / "sshd.log"]
    with closing(Network(server)) as network:
        (folder / "config").write_text(
            f"Host {HOST}\nHostName 127.0.0.1\nPort {network.port}\nUser {getpass.getuser()}\nHostKeyAlias {HOST}\n"
            f"IdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
            "BatchMode yes\nRequestTTY force\nKexAlgorithms curve25519-sha256\n"
        )
        yield network, shlex.join([program("ssh"), "-F", str(folder / "config")])
