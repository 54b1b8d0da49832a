"""A real PostgreSQL in a temporary folder, reached through a socket file there."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.tools import require_tool


@contextmanager
def running_postgres():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = require_tool("initdb", install="apt-get install postgresql", folders=debian).resolve()
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid}
            shutil.chown(folder, **account)

        def run(program, *args):
            command = [initdb.with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **account)

        run("initdb", "-U", "test", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://test@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
