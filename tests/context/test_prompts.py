from plan_to_pr.context.excerpts import GAP, excerpt, outline
from plan_to_pr.context.packing import pack_listing
from tests.context.shop import FILES, FILLER
from tests.support.replies import edit, file, task, ticket

TAX = "def sales_tax(price):\n    return price * 0.2\n\n\n"
LARGE = "import decimal\n\n\n" + FILLER.replace("def helper_500(", TAX + "def helper_500(")


def test_the_planner_sees_code_tests_fixtures_and_reference_but_no_bulk(world):
    world.commit(FILES)
    world.planned(request="Let a cart take two discounts")

    prompt = world.model.prompts("plan")[0]
    for wanted in ("def apply_discount", "def test_empty", "def full_basket", "::: shop", "Newest"):
        assert wanted in prompt
    for bulk in ("color: red", "Rabatt", "news 100", "def test_sending"):
        assert bulk not in prompt


def test_a_ticket_that_names_its_files_needs_no_discovery(world):
    world.commit(FILES)
    change = task("T1.1", modify=["shop/cart.py", "CHANGELOG.md", "locale/de.po"])
    world.approved(ticket("T1", change))
    world.model.will_say("code T1.1", edit("CHANGELOG.md", "# Newest entry", "# Newer entry"))
    world.run("execute")

    assert world.model.calls == ["plan", "code T1.1"]
    prompt = world.model.prompts("code T1.1")[0]
    for wanted in (FILES["shop/cart.py"], "def round_half_up", "def test_empty", "full_basket"):
        assert wanted in prompt
    assert "money's body" not in prompt
    assert "news 100" not in prompt
    assert prompt.count("Rabatt") < 100
    assert world.read("CHANGELOG.md").decode() == FILES["CHANGELOG.md"].replace("Newest", "Newer")


def test_a_file_that_a_task_only_names_is_shown(world):
    world.commit(FILES)
    world.approved(ticket("T1", task("T1.1", "Round as shop/money.py does", create=["new.py"])))
    world.run("execute")

    assert FILES["shop/money.py"] in world.model.prompts("code T1.1")[0]


def test_a_large_file_is_shown_in_part_until_it_is_asked_for(world):
    world.commit({"big.py": LARGE})
    world.approved(ticket("T1", task("T1.1", "Raise the sales tax", modify=["big.py"])))
    change = edit("big.py", "    return price * 0.2", "    return price * 0.3")
    world.model.will_say("code T1.1", "<<<NEED big.py>>>\n", change)
    world.run("execute")

    first, second = world.model.prompts("code T1.1")
    assert TAX.strip() in first
    assert "import decimal" in first
    assert "only with EDIT" in first
    assert len(first) < len(LARGE) / 2
    assert LARGE in second
    assert world.read("big.py").decode() == LARGE.replace("* 0.2", "* 0.3")


def test_an_ignored_file_is_neither_listed_nor_shown_when_asked_for(world):
    world.commit({"private/rates.py": "MARGIN = 'for our eyes'\n", "private/other.py": "x = 1\n"})
    world.commit({".plan-to-prignore": "private/\n"})
    world.approved(request="Change the margin rates")
    world.model.will_say("code T1.1", "<<<NEED private/rates.py>>>\n", file("new.py", "# new\n"))
    world.run("execute")

    assert "is listed in .plan-to-prignore" in world.model.prompts("code T1.1")[1]
    assert "for our eyes" not in world.model.all_prompts()
    assert "other.py" not in world.model.all_prompts()


def test_a_part_never_outgrows_its_room_and_holds_only_real_lines():
    text = LARGE[:3000] + TAX + "# ünïcödé\n" * 50
    for cut in (excerpt, outline):
        for path in ("a.py", "a.md", "CHANGES.md", "a.rb"):
            for room in (0, 30, 200, 1500):
                part = cut(path, text, room, "sales_tax")
                assert len(part.encode()) <= room
                assert all(piece in text for piece in part.split(GAP))
                assert part or room < 200


def test_many_translations_are_counted_and_not_listed():
    paths = ["app.py", "logo.png", *(f"locale/{n}/app.po" for n in range(11))]

    assert pack_listing(paths[:3], [], 6000).split() == paths[:3]
    listing = pack_listing(paths, [], 6000)
    assert "app.py" in listing.split()
    assert "app.po" not in listing
    assert "locale/… (11 more)" in listing
