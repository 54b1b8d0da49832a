"""Ways to point the product at a loopback server. Each always sets the base URL."""

import json
from pathlib import Path

from plan_to_pr.core.config import ModelConfig
from plan_to_pr.core.providers import ModelRequest, ModelSetup, load_model
from plan_to_pr.core.spend import CallKey
from tests.support import replies
from tests.support.model_servers import KEY

PLAN = replies.plan(replies.ticket("T1", replies.task("T1.1", create=["new.py"])))
DISCOVERY = {"read": []}
CODE = replies.file("new.py", "NEW = 1\n")
REQUEST = ModelRequest(CallKey(stage="plan"), "A prompt", 1000, 0.4, {"type": "object"})


def use_gemini(world, server, **settings):
    del world.env["PLAN_TO_PR_MODEL__PROVIDER"]
    world.env["GEMINI_API_KEY"] = KEY
    world.configure(model__base_url=server.url, **settings)


def use_openai(world, server, **settings):
    world.configure(model__provider="openai", model__base_url=f"{server.url}/v1", **settings)


def adapter(provider, base_url, environment=None, **settings):
    config = ModelConfig(provider=provider, base_url=base_url, **settings)
    keys = {"GEMINI_API_KEY": KEY} if environment is None else environment
    return load_model(ModelSetup(config, keys, Path()))


def make_plan(world, **options):
    result = world.run("plan", "Add a feature", "--json", **options)
    world.plan_id = next(world.repo.glob(".plan-to-pr/plans/*/")).name
    return result


def journal(world):
    lines = (world.plan_folder / "calls.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def independent_tickets(how_many, tasks=1):
    def tasks_of(n):
        return [replies.task(f"T{n}.{i}", create=[f"t{n}_{i}.py"]) for i in range(1, tasks + 1)]

    return [replies.ticket(f"T{n}", *tasks_of(n)) for n in range(1, how_many + 1)]
