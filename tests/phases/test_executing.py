from tests.support.replies import task, ticket

T1 = ticket("T1", task("T1.1", create=["a.py"]))
T2 = ticket("T2", task("T2.1", create=["b.py"]))


def test_a_ticket_costs_one_call_and_each_task_one_call_and_one_commit(world):
    world.configure(
        checks__test=f"ls *.py | xargs >> '{world.folder}/tested'", checks__sandbox="off"
    )
    world.approved(ticket("T1", *T1["tasks"], task("T1.2", create=["b.py"])))

    result = world.run("execute")

    assert world.model.calls == ["plan", "discover T1", "code T1.1", "code T1.2"]
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert (world.folder / "tested").read_text() == "calc.py\na.py calc.py\na.py b.py calc.py\n"
    assert "[T1] draft PR with 2 commits (" in result.err
    pull = (world.plan_folder / "prs" / "T1.md").read_text()
    for part in ("[x] **T1.1**", "[x] **T1.2**", "1. **unproven**: T1 works", "test: passed"):
        assert part in pull
    refs = world.git("for-each-ref")
    world.run("execute", env={"PLAN_TO_PR_MODEL__PROVIDER": "gemini"})
    assert world.git("for-each-ref") == refs


def test_discovered_and_sibling_files_are_shown_and_siblings_as_reference_only(world):
    world.commit({"style.py": "HOUSE_STYLE = 1\n"})
    world.approved(T1, T2)
    world.model.will_say("discover T1", "No idea.")
    world.model.will_say("discover T2", {"read": ["style.py", "a.py", "invented.py", "../x"]})

    result = world.run("execute", "--jobs", "1")

    assert world.model.calls.count("discover T1") == 1
    assert "HOUSE_STYLE" not in world.model.prompts("code T1.1")[0]
    assert "a.py (T1)" in world.model.prompts("discover T2")[0]
    [prompt] = world.model.prompts("code T2.1")
    assert "HOUSE_STYLE" in prompt
    assert "REFERENCE ONLY: a.py" in prompt
    assert "invented.py" not in prompt
    assert "a.py" not in world.files("T2")
    assert "untested" in result.err
    assert "test: unchecked" in (world.plan_folder / "prs" / "T2.md").read_text()


def test_a_stacked_ticket_branches_from_its_parent_and_targets_it(world):
    world.approved(ticket("T2", task("T2.1", create=["b.py"], uses=["a.py"]), depends_on="T1"), T1)

    assert "not finished" in world.run("execute", "--ticket", "T2", expect=2).err
    world.run("execute")

    assert world.committed_tasks("T2") == ["T1.1", "T2.1"]
    assert f"into `{world.branch('T1')}`" in (world.plan_folder / "prs" / "T2.md").read_text()
    assert "(../tickets/T1.md)" in (world.plan_folder / "tickets" / "T2.md").read_text()
    assert "REFERENCE ONLY: a.py" not in world.model.prompts("code T2.1")[0]


def test_independent_tickets_are_at_work_at_the_same_time(world):
    world.approved(T1, T2).configure(model__timeout_seconds=60, model__retries=0)
    # Opening a pipe blocks until its other end is opened, so neither call can end alone.
    world.model.before_answering("discover T1", "mkfifo meeting 2>/dev/null; echo hi > meeting")
    world.model.before_answering("discover T2", "mkfifo meeting 2>/dev/null; cat meeting > met")

    world.run("execute")

    assert (world.model.folder / "met").read_text() == "hi\n"
    assert [world.committed_tasks(name) for name in ("T1", "T2")] == [["T1.1"], ["T2.1"]]


def test_a_dry_run_lists_the_steps_and_ticket_picks_the_work(world):
    world.approved(T1, T2).configure(checks__test="true")
    refs = world.git("for-each-ref")

    steps = world.run("execute", "--dry-run", "--ticket", "t2", "--json").json["steps"]

    assert steps == [
        "file ticket T1: Ticket T1",
        "file ticket T2: Ticket T2",
        f"T2: create plan-to-pr/{world.plan_id}/t2-ticket-t2 from main",
        "T2: choose the files to show (1 model call)",
        "T2: write T2.1 Do T2.1 (1 model call), run `true`, commit",
        "T2: open or update the draft PR",
    ]
    for flags in (["--ticket", "T9"], ["--ticket", ""], ["--ticket", "T2", "--accept", "T1.1"]):
        assert "--ticket" in world.run("execute", *flags, expect=2).err
    assert (world.git("for-each-ref"), world.model.calls) == (refs, ["plan"])
    assert not (world.plan_folder / "tickets").exists()
    tickets = world.run("execute", "--ticket", "t2,", "--json").json["plan"]["tickets"]
    assert [t["state"] for t in tickets] == ["to do", "in review"]
