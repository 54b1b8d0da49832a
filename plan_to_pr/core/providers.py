"""What a model adapter implements, and how any adapter is found.

Adapters do single operations and raise `core.errors`. Retries and the budget live above them.
Several threads may call one adapter at once. Boards and forges are in `core.services`.
"""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, distributions
from pathlib import Path
from typing import Any, Literal, Protocol

from plan_to_pr.core.config import ModelConfig
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.services import Board, BoardSetup, Forge, ForgeSetup
from plan_to_pr.core.spend import CallKey, Usage

Kind = Literal["model", "board", "forge"]

# The `incomplete` of a reply that reached `max_output_tokens` holds this.
CUT_OFF = "it was cut off at the output limit (model.max_output_tokens); write less"


@dataclass(frozen=True)
class ModelSetup:
    config: ModelConfig
    # The process's environment over the repository's .env.
    environment: Mapping[str, str]
    root: Path


@dataclass(frozen=True)
class ModelRequest:
    key: CallKey
    prompt: str
    max_output_tokens: int
    # A wish: an adapter leaves it out where the model takes none.
    temperature: float
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class ModelReply:
    text: str
    model: str
    usage: Usage | None = None
    # Why the reply is not whole; None after a normal stop.
    incomplete: str | None = None
    # The charge, where the service states it.
    usd: float | None = None


@dataclass(frozen=True)
class Billing:
    """Whose price list applies, as a genai-prices provider id or as the API's URL."""

    provider_id: str | None = None
    api_url: str | None = None


class Model(Protocol):
    name: str
    context_tokens: int
    enforces_schema: bool
    # None for calls that have no price.
    billing: Billing | None

    def complete(self, request: ModelRequest) -> ModelReply:
        """Make one request, with no retry of its own."""

    def check(self) -> str:
        """Prove access without spending a call, and say what was proved."""


def load_model(setup: ModelSetup) -> Model:
    model: Model = provider_factory("model", setup.config.provider)(setup)
    return model


def load_board(setup: BoardSetup) -> Board:
    board: Board = provider_factory("board", setup.place.provider)(setup)
    return board


def load_forge(setup: ForgeSetup) -> Forge:
    forge: Forge = provider_factory("forge", setup.place.provider)(setup)
    return forge


def provider_factory(kind: Kind, name: str) -> Callable[..., Any]:
    factory: Callable[..., Any] = require_provider(kind, name).load()
    return factory


def require_provider(kind: Kind, name: str) -> EntryPoint:
    installed = _installed().select(group=f"plan_to_pr.{kind}s")
    if name not in installed.names:
        names = sorted(installed.names)
        nearest = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, names, 1))
        raise UsageError(
            f"No {kind} provider named {name!r} is installed.{nearest}",
            f"Set {kind}.provider to one of: {', '.join(names)}.",
        )
    return installed[name]


@cache
def _installed() -> EntryPoints:
    """Read once, since it opens a file of every installed package."""
    every = (point for package in distributions() for point in package.entry_points)
    return EntryPoints(point for point in every if point.group.startswith("plan_to_pr."))
