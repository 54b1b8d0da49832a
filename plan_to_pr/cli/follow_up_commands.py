"""`follow-up`"""

import typer

from plan_to_pr.cli.flags import Json, PlanId, Repo, run


def follow_up(
    context: typer.Context, plan_id: PlanId = None, repo: Repo = None, as_json: Json = False
) -> None:
    """Answer reviews and failed checks, restack, and close what has merged."""
    run(context, "follow_up_actions:follow_up")


def register(app: typer.Typer) -> None:
    app.command("follow-up")(follow_up)
