"""A real Gitea on loopback, with SQLite, in a temporary folder."""

import os
import pwd
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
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
[queue]
TYPE = channel
# The default makes a 4096-bit key at each start.
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
[git.config]
core.hooksPath = {home}/hooks
receive.autogc = false
maintenance.auto = false
"""
# Each of Gitea's hooks starts the whole program. The others only guard protected branches,
# and this one ignores Gitea's own pushes and refs that are no branch or tag.
POST_RECEIVE = """#!/bin/sh
branches=$(grep ' refs/heads/') && [ "$GITEA_INTERNAL_PUSH" != true ] || exit 0
echo "$branches" | GOGC=off {command} hook post-receive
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
    # The kinds of request for which Gitea has accepted the product's token.
    proved: set = field(default_factory=set)

    def call(self, method, path, body=None, person="bot"):
        url = f"{self.url}/api/v1{path}"
        response = requests.request(method, url, json=body, auth=(person, PASSWORD), timeout=60)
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
            yield _with_people(Gitea(url, {}))
        finally:
            process.kill()
            process.wait()


def _prepare(program, home, port):
    # Gitea refuses to run as root, and another user may not be able to reach the checkout.
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    program, config = shutil.copy(program, home) if os.getuid() == 0 else program, home / "app.ini"
    off = "".join(f"[{section}]\nENABLED = false\n" for section in TURNED_OFF)
    config.write_text(SETTINGS.format(user=user.pw_name, port=port, home=home) + off)
    command, hook = [str(program), "--config", str(config)], home / "hooks" / "post-receive"
    hook.parent.mkdir()
    hook.write_text(POST_RECEIVE.format(command=shlex.join(command)))
    hook.chmod(0o755)
    environment = {
        "PATH": os.environ["PATH"],
        "USER": user.pw_name,
        "GOGC": "400",
        "GOMAXPROCS": "1",
    }
    environment |= dict.fromkeys(("HOME", "TMPDIR", "GITEA_WORK_DIR"), str(home))
    options = {"cwd": home, "env": environment}
    if os.getuid() == 0:
        for path in (home, config):
            os.chown(path, user.pw_uid, user.pw_gid)
        options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    return command, options


def _comes_up(url, process):
    for _ in range(1200):
        with suppress(requests.ConnectionError):
            if process.poll() is not None or requests.get(f"{url}/api/healthz", timeout=30).ok:
                return process.poll() is None
        time.sleep(0.1)
    return False


def _with_people(gitea):
    for person in PEOPLE.keys() - {"bot"}:
        fields = {"username": person, "email": f"{person}@example.invalid", "password": PASSWORD}
        gitea.call("POST", "/admin/users", fields | {"must_change_password": False})
    # Only the scopes that the docs ask for.
    wanted = {"name": "product", "scopes": ["write:repository", "write:issue"]}
    for person in ("bot", "reader"):
        gitea.tokens[person] = gitea.call("POST", f"/users/{person}/tokens", wanted, person)["sha1"]
    return gitea
