from tests.support.replies import task, ticket

TWO_TASKS = ticket("T1", task("T1.1", create=["a.py"]), task("T1.2", create=["b.py"]))
STACKED = ticket("T2", task("T2.1", create=["c.py"]), depends_on="T1")
TRY_LATER = "exit 75"


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def commit_on(world, branch, files):
    """As a person would, who then switches back."""
    world.git("switch", branch)
    world.commit(files, "A person's change")
    world.git("switch", "main")
    return world.git("rev-parse", branch)


def stop_before_second_task(world):
    world.approved(TWO_TASKS).model.before_answering("code T1.2", TRY_LATER)
    world.run("execute", expect=75)
    world.model.before_answering("code T1.2", "")


def states(world):
    return [ticket["state"] for ticket in world.report()["tickets"]]
