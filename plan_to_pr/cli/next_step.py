"""What to run next, from where a plan stands."""

import shlex

from plan_to_pr.pipeline.report import PlanReport


def next_step_for(plan: PlanReport) -> str:
    def command(words: str) -> str:
        return f"`plan-to-pr {words} --plan {plan.id}`"

    revise = command('revise "FEEDBACK"')
    match plan.state:
        case "awaiting approval":
            return f"Run {command('approve')}, or change the plan with {revise}."
        case "rejected":
            return f"Run {revise}, or make a new plan."
        case "approved":
            return f"Run {command('execute')}."
        case "in progress":
            return f"Run {command('execute')} to go on."
        case "failed":
            return (
                f"Run {command('execute')} to try again, with --hint TEXT to advise the model, "
                "or with --accept TASK after committing it yourself."
            )
        case "in review":
            branch = next(t.branch for t in plan.tickets if t.state == "in review")
            span = shlex.quote(f"{plan.base}..{branch}")
            return f"Review the PRs, as with `git log -p {span}`, then run {command('follow-up')}."
        case "done":
            return 'Run `plan-to-pr clean`, or `plan-to-pr plan "REQUEST"` for the next change.'
