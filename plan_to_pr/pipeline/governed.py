"""Put a command under the control plane, when there is one."""

from contextlib import AbstractContextManager, nullcontext

from plan_to_pr.core.config_reader import Settings
from plan_to_pr.core.governance_config import TOKEN_VARIABLE
from plan_to_pr.core.oversight import NoOversight, Oversight
from plan_to_pr.core.progress import Progress


def governed(
    settings: Settings, command: str, progress: Progress
) -> AbstractContextManager[Oversight]:
    """Entering asks for leave to start, and leaving reports the outcome."""
    config = settings.config.governance
    if config.url is None:
        return nullcontext(NoOversight())
    # Imported late, so that it costs nothing to those who do not use it.
    from plan_to_pr.governance.client import GovernedRun

    return GovernedRun(
        config.url,
        settings.environment.get(TOKEN_VARIABLE),
        command=command,
        warn=progress.warn,
        repo=settings.root.name,
        on_outage=config.on_outage,
    )


def check_control_plane(settings: Settings, url: str) -> str:
    from plan_to_pr.governance.probe import probe

    return probe(url, settings.environment.get(TOKEN_VARIABLE, ""), settings.root.name)
