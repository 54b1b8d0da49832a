"""A real Gitea on loopback, with SQLite, in a temporary folder."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.services.fakes.base import PEOPLE

PASSWORD = "only-for" + "-this-test-1"
SETTINGS = """\
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
[api]
MAX_RESPONSE_ITEMS = 2
[log]
LEVEL = Warn
"""
TURNED_OFF = (
    "cron",
    "cron.update_checker",
    "mirror",
    "actions",
    "mailer",
    "federation",
    "packages",
)


@dataclass
class Gitea:
    url: str
    tokens: dict
    repositories: Path

    def call(self, method, path, body=None, person="bot"):
        headers = {"Authorization": f"token {self.tokens[person]}"}
        url = f"{self.url}/api/v1{path}"
        response = requests.request(method, url, json=body, headers=headers, timeout=60)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None


@contextmanager
def running_gitea(program):
    with tempfile.TemporaryDirectory(prefix="gitea-") as name, socket.socket() as probe:
        home = Path(name)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        command, options = _prepare(program, home, port)
        admin = ["--username", "bot", "--password", PASSWORD, "--email", "bot@example.invalid"]
        for step in (["migrate"], ["admin", "user", "create", "--admin", *admin]):
            done = subprocess.run([*command, *step], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
        log = home / "web.log"
        with log.open("w") as output:
            process = subprocess.Popen([*command, "web"], stdout=output, stderr=output, **options)
        try:
            url = f"http://127.0.0.1:{port}"
            assert _comes_up(url, process), log.read_text()
            yield Gitea(url, _tokens(url), home / "data" / "gitea-repositories")
        finally:
            process.kill()
            process.wait()


def _prepare(program, home, port):
    # Gitea refuses to run as root, and another user may not be able to reach the checkout.
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    program, config = shutil.copy(program, home) if os.getuid() == 0 else program, home / "app.ini"
    off = "".join(f"[{section}]\nENABLED = false\n" for section in TURNED_OFF)
    config.write_text(SETTINGS.format(user=user.pw_name, port=port) + off)
    environment = {"PATH": os.environ["PATH"], "USER": user.pw_name}
    environment |= dict.fromkeys(("HOME", "TMPDIR", "GITEA_WORK_DIR"), str(home))
    options = {"cwd": home, "env": environment}
    if os.getuid() == 0:
        for path in (home, config):
            os.chown(path, user.pw_uid, user.pw_gid)
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return [program, "--config", config], options


def _comes_up(url, process):
    for _ in range(1200):
        with suppress(requests.ConnectionError):
            if process.poll() is not None or requests.get(f"{url}/api/healthz", timeout=30).ok:
                return process.poll() is None
        time.sleep(0.1)
    return False


def _tokens(url):
    def post(path, person, body):
        response = requests.post(
            f"{url}/api/v1{path}", json=body, auth=(person, PASSWORD), timeout=60
        )
        assert response.ok, response.text
        return response.json()

    def token(person, *scopes):
        return post(f"/users/{person}/tokens", person, {"name": scopes[0], "scopes": scopes})[
            "sha1"
        ]

    for person in PEOPLE.keys() - {"bot"}:
        fields = {"username": person, "email": f"{person}@example.invalid", "password": PASSWORD}
        post("/admin/users", "bot", fields | {"must_change_password": False})
    tokens = {person: token(person, "all") for person in PEOPLE}
    # The product gets only the scopes that the docs ask for.
    return tokens | {"product": token("bot", "write:repository", "write:issue")}
