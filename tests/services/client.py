"""A real adapter under the real exactly-once layer, aimed at a test service."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from plan_to_pr.core.providers import provider_factory
from plan_to_pr.core.records import Place
from plan_to_pr.core.service_config import BoardConfig, ForgeConfig
from plan_to_pr.core.services import Note, PullContent, ServiceSetup, TicketContent
from plan_to_pr.pipeline.publish.exactly_once import Publisher, marker_for
from plan_to_pr.pipeline.publish.patience import Patience

SINCE = datetime.now(UTC) - timedelta(days=1)
BODY = "What it is for.\n\n## Tasks\n\n- [ ] **T1.1** First\n\n## Links\n\n- Plan: `p`\n"


def ticket(plan="p", **fields):
    content = TicketContent(marker_for("ticket", plan, "T1"), "T1", "T1: Add", BODY, SINCE, "to do")
    return replace(content, **fields)


def pull(branch="work/t1", **fields):
    content = PullContent(marker_for("pr", branch, "T1"), "T1", "Add", BODY, SINCE, branch, "main")
    return replace(content, **fields)


def note(name="one", body="It failed."):
    return Note(marker_for("note", "p", name), body)


def too_long(client):
    return f"🙂{'long' * 500}\n" * (client.adapter.layout.body_limit // 2000 + 1)


class Client:
    def __init__(self, service, kind, environment=None, repo=None, **settings):
        self.warnings, self.waits = [], []
        settings = {"url": service.url, "pause_seconds": 0, "retries": 20, **settings}
        config = {"board": BoardConfig, "forge": ForgeConfig}[kind](**settings)
        place = Place(provider=service.provider, host="127.0.0.1", repo=repo or service.repo)
        environment = service.environment if environment is None else environment
        self.setup = ServiceSetup(
            kind, config, place, service.url, False, environment, Path(), self.warn
        )
        self.adapter = self.new_adapter()
        self.publisher = Publisher(Patience(config, self), set(), lambda: None)
        self._publish = self.publisher.ticket if kind == "board" else self.publisher.pull

    def new_adapter(self):
        return provider_factory(self.setup.kind, self.setup.place.provider)(self.setup)

    def publish(self, content, known=None):
        return self._publish(self.adapter, content, known)

    def comment(self, link, note):
        self.publisher.comment(self.adapter, "T1", link, note)

    def warn(self, text):
        self.warnings.append(text)

    def step(self, subject, activity, *, wait_seconds=0):
        self.waits.append(wait_seconds)
