"""Secrets stay out of prompts, and prompts stay inside the window."""

import pytest

from plan_to_pr.core.secrets import redact_credentials
from tests.models.shared import PLAN, make_plan
from tests.support import replies

TOKEN = "ghp_" + "a1B2" * 9
SETTINGS = f'TOKEN = "{TOKEN}"\nDB = "postgres://app:hunter22@db/app"\nDEBUG = False\n'


def modifying(path, **files):
    return replies.ticket("T1", replies.task("T1.1", modify=[path], **files))


def test_key_files_binaries_and_huge_files_are_not_sent_however_they_are_asked_for(world):
    names = [".env", ".ENV.production", ".env-staging", "deploy/payment.pem", "id_ed25519"]
    files = dict.fromkeys(names, "PAYMENT=unsendable\n")
    files |= {"payment.bin": b"\0unsendable", "payment.csv": "unsendable payment\n" * 60_000}
    world.commit(files | {".env.example": "PAYMENT=sendable-example\n"})
    world.write({"payment_notes.txt": "unsendable, since it is not committed"})
    world.approved(request="Read the payment key from env")
    world.model.will_say("discover T1", {"read": list(files)})
    needs = "".join(f"<<<NEED {name}>>>\n" for name in [*files, "payment_notes.txt"])
    world.model.will_say("code T1.1", needs, replies.file("new.py", "A = 1\n"))

    world.run("execute")

    assert "unsendable" not in world.model.all_prompts()
    assert "sendable-example" in world.model.prompts("plan")[0]
    assert ".env is not shown: it holds credentials" in world.model.prompts("code T1.1")[1]


def test_secrets_in_code_are_redacted_and_the_placeholder_is_never_written_back(world):
    world.commit({"settings.py": SETTINGS})
    world.approved(modifying("settings.py"), request=f"Debug the settings, with {TOKEN}")
    as_shown = SETTINGS.replace(TOKEN, "[REDACTED]").replace("hunter22", "[REDACTED]")
    world.model.will_say(
        "code T1.1",
        replies.file("settings.py", as_shown.replace("False", "True")),
        replies.edit("settings.py", "DEBUG = False", "DEBUG = True"),
    )

    result = world.run("execute")

    assert as_shown in world.model.prompts("code T1.1")[0]
    assert world.read("settings.py").decode() == SETTINGS.replace("False", "True")
    stored = [path.read_text() for path in world.plan_folder.rglob("*.*") if path.is_file()]
    for text in (world.model.all_prompts(), result.text, *stored):
        assert TOKEN not in text and "hunter22" not in text


def test_a_secret_variables_value_is_redacted_but_a_setting_about_one_is_not(world):
    secret, signing = "plain-" + "looking-value", "/aB3" * 10
    world.write({".env": f"SHOP_TOKEN={secret}\nAUTH_USER_MODEL=users.Account\n"})
    world.commit({"feature.py": f"A = '{secret}'\nB = 'users.Account'\nC = '{signing}'\n"})
    world.env["SIGNING_SECRET"] = signing

    world.planned()

    assert "A = '[REDACTED]'\nB = 'users.Account'\nC = '[REDACTED]'" in world.model.all_prompts()


def test_every_prompt_is_packed_to_a_small_window(world):
    big = "".join(f"def helper_{n}():\n    return {n}\n\n\n" for n in range(2000))
    files = {f"feature/module_{n}.py": f"FEATURE = {n}\n" for n in range(150)}
    world.commit(files | {"big.py": big, "AGENTS.md": "規約を守ること。\n" * 2000})
    world.configure(model__context_tokens=6000)
    task = replies.task("T1.1", "Change helper_1234", modify=["big.py"])
    world.approved(replies.ticket("T1", task))
    edit = replies.edit("big.py", "    return 1234", "    return -1")
    world.model.will_say("code T1.1", "答えられません。" * 3000, edit)

    result = world.run("execute")

    prompts = [p for step in set(world.model.calls) for p in world.model.prompts(step)]
    assert len(prompts) == 3
    assert max(len(prompt.encode()) for prompt in prompts) <= 3 * 4000
    assert all("def helper_1234" in prompt for prompt in world.model.prompts("code T1.1"))
    assert "of AGENTS.md fit in a prompt" in result.err


@pytest.mark.parametrize(
    ("settings", "code"), [({}, 1), ({"model__max_output_tokens": 4096}, 2)], ids=["full", "reply"]
)
def test_a_prompt_that_cannot_fit_is_refused_rather_than_cut(world, settings, code):
    world.configure(model__context_tokens=4096, **settings)

    result = world.run("plan", "Add a feature. " * 2000, expect=code)

    assert "model.context_tokens" in result.err
    assert world.model.calls == []


def test_the_smallest_usual_window_holds_the_planners_prompt(world):
    world.configure(model__context_tokens=4096)
    world.model.will_say("plan", "Not a plan.", PLAN)

    make_plan(world)

    assert all("calc.py" in prompt for prompt in world.model.prompts("plan"))


def test_a_request_with_accents_finds_its_files_in_an_ascii_locale(world):
    world.commit({"drinks.py": "NAME = 'café'\n"})
    world.write({"request.txt": "Rename café"})
    world.model.will_say("plan", PLAN)

    process = world.start("plan", "--file", "request.txt", env={"LC_ALL": "C", "PYTHONUTF8": 0})
    said = process.communicate()[0]

    assert process.returncode == 0, said
    assert "NAME = 'café'" in world.model.prompts("plan")[0]


def test_more_secrets_than_are_sought_one_by_one_are_all_redacted():
    text = "".join(f"token = '{'q7Z' * 3}w9K2m4X8p{number:03}'\n" for number in range(150))

    assert redact_credentials(text) == "token = '[REDACTED]'\n" * 150
