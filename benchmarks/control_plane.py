"""The control plane under load: python benchmarks/control_plane.py [--database EMPTY_URL]

Exits 1 if an acknowledged call is lost or counted twice.
"""

import argparse
import http.client
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import sqlalchemy as sa

from plan_to_pr.control_plane import access, schema
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.models import TokenRequest
from plan_to_pr.control_plane.web.rendering import COOKIE

AGENTS, CALLS_A_RUN, USD_A_CALL = 50, 100, 0.001


class Server:
    def __init__(self, place: str, workers: int) -> None:
        self.flags, self.port = ["--database", place, "--workers", str(workers)], 0

    def start(self) -> None:
        command = [sys.executable, "-m", "plan_to_pr", "serve", "--json", "--port", str(self.port)]
        command += self.flags
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
        assert self.process.stdout
        self.port = int(json.loads(self.process.stdout.readline())["url"].rpartition(":")[2])
        Client(self.port, {}).send("/health")

    def kill(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class Client:
    """Repeats a request until it is answered, as the protocol allows."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers, self.repeated = headers, 0

    def send(self, path, body: object = None) -> float:
        for attempt in range(600):
            started = time.perf_counter()
            try:
                method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
                self.connection.request(method, path, data, self.headers)
                response = self.connection.getresponse()
                text = response.read()
            except (OSError, http.client.HTTPException):
                self.connection.close()
                self.repeated += attempt == 0
                time.sleep(0.2)
                continue
            assert response.status == 200, text
            return (time.perf_counter() - started) * 1000
        raise TimeoutError(path)


def drive(
    clients: list[Client], phase: str, pause: float, meanwhile: Callable[[], None]
) -> tuple[list[float], set[str]]:
    """Each agent opens a run and reports a call, over and over, until `meanwhile` returns."""
    done, openings, acknowledged = threading.Event(), [], set()

    def agent(index: int) -> None:
        chance, client, number = random.Random(index), clients[index], 0
        while not done.wait(chance.uniform(0, 2 * pause)):
            run, number = f"{phase}-{index}-{number}", number + 1
            openings.append(client.send("/v1/runs", {"id": run}))
            client.send(f"/v1/runs/{run}/calls", {"id": run, "cost_usd": USD_A_CALL})
            acknowledged.add(run)

    with ThreadPoolExecutor(AGENTS) as pool:
        futures = [pool.submit(agent, index) for index in range(AGENTS)]
        try:
            meanwhile()
        finally:
            done.set()
        for future in futures:
            future.result()
    return openings, acknowledged


def audit_counts(database: Database, acknowledged: set[str]) -> bool:
    with database.read() as db:
        stored = db.scalars(sa.select(schema.calls.c.id)).all()
        totals = [
            db.scalar(sa.select(sa.func.sum(table.c.cost_nanos))) / schema.to_nanos(USD_A_CALL)
            for table in (schema.runs, schema.days)
        ]
    lost, twice = len(acknowledged - set(stored)), len(stored) - len(set(stored))
    agree = totals == [len(acknowledged)] * 2
    print(f"{len(acknowledged)} calls acknowledged: {lost} lost, {twice} counted twice")
    print(f"Spend totals agree: {agree}")
    return agree and not lost and not twice


def fill(database: Database, calls: int) -> int | None:
    """Straight into the tables, totals included: the 50 days before today, for every agent."""
    now, rows, days = schema.now(), [], dict[tuple[str, date], int]()
    for number in range(calls // CALLS_A_RUN):
        agent, at = f"agent-{number % AGENTS}", now - timedelta(1 + number // AGENTS % 50)
        times = {"started_at": at, "last_seen_at": at, "closed_at": at}
        totals = {"calls": CALLS_A_RUN, "cost_nanos": CALLS_A_RUN * 1000}
        rows.append({"agent": agent, "id": f"old-{number}", "outcome": "done", **times, **totals})
        days[agent, at.date()] = days.get((agent, at.date()), 0) + CALLS_A_RUN
    daily = [
        {"agent": a, "day": d, "calls": n, "cost_nanos": n * 1000} for (a, d), n in days.items()
    ]
    with database.write() as db:
        db.execute(schema.runs.insert(), rows)
        db.execute(schema.days.insert(), daily)
        db.exec_driver_sql(
            "WITH RECURSIVE n(i) AS "
            f"(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {CALLS_A_RUN}) "
            "INSERT INTO calls (run, id, model, stage, at, tokens_estimated, cost_nanos, "
            "cost_estimated) SELECT number, CAST(i AS TEXT), 'model', 'code', started_at, FALSE, "
            "1000, FALSE FROM runs CROSS JOIN n WHERE outcome = 'done'"
        )
        return db.scalar(sa.select(sa.func.count()).select_from(schema.calls))


def show(label: str, milliseconds: list[float]) -> None:
    p99 = statistics.quantiles(milliseconds, n=100, method="inclusive")[98]
    figures = f"median {statistics.median(milliseconds):.0f} ms, p99 {p99:.0f} ms"
    print(f"{label}: {figures} ({len(milliseconds)} requests; load {os.getloadavg()[0]:.1f})")


def measure(server: Server, database: Database, options: argparse.Namespace) -> bool:
    with database.write() as db:
        session = access.sign_in(db, access.issue_first(db)[0])
        wanted = [TokenRequest(role="agent", name=f"agent-{n}") for n in range(AGENTS)]
        tokens = [access.issue(db, "benchmark", request).token for request in wanted]
    server.start()
    clients = [Client(server.port, {"Authorization": f"Bearer {token}"}) for token in tokens]
    for client in clients:
        client.send("/v1/agents", {})

    def kill_and_restart() -> None:
        for _ in range(options.kills):
            time.sleep(2)
            server.kill()
            server.start()

    acknowledged = set()
    for phase, label, pause in (("paced", "a call every 2 s", 2), ("flat", "no pause", 0)):
        openings, calls = drive(clients, phase, pause, lambda: time.sleep(options.seconds))
        show(f"Opening a run, {AGENTS} agents, {label}", openings)
        acknowledged |= calls
    acknowledged |= drive(clients, "killed", 0, kill_and_restart)[1]
    print(f"{options.kills} kills; {sum(c.repeated for c in clients)} requests were repeated")
    sound = audit_counts(database, acknowledged)

    stored = fill(database, 1_000_000)
    browser = Client(server.port, {"Cookie": f"{COOKIE}={session}"})
    show(f"Fleet page, {stored:,} calls stored", [browser.send("/") for _ in range(20)])
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", help="an empty database; default: a scratch SQLite file")
    for flag, default in (("--workers", 1), ("--seconds", 10), ("--kills", 3)):
        parser.add_argument(flag, type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place = options.database or f"{folder}/plane.db"
        database, server = Database(place), Server(place, options.workers)
        database.migrate()
        try:
            return 0 if measure(server, database, options) else 1
        finally:
            if server.port:
                server.kill()


if __name__ == "__main__":
    sys.exit(main())
