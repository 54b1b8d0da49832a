import pytest

from plan_to_pr.gates.builtin.lost_code import Rewrite, find_lost_code

INIT = "    def __init__(self):\n        self.items = []\n"
PUT = "    def put(self, item):\n        self.items.append(item)\n"
HEAD = "LIMIT = 5\nclass Store:\n"
STORE = HEAD + INIT + PUT
SCRIPT = "class Cart {\n  total(tax) {\n    return 1;\n  }\n}\nfunction pay(a) {\n  send(a);\n}\n"
GUIDE = "# Guide\n## Old usage\n```sh\n# install it\n```\n"
SETTINGS = "".join(f"key{n}: {n}\n" for n in range(12))
FILES = {"store.py": STORE, "cart.js": SCRIPT, "guide.md": GUIDE, "a.yml": SETTINGS, "new.py": ""}


def judge(path, proposed, task="", drops=(), also=()):
    rewrite = Rewrite(path, FILES[path], proposed, whole=True, at_ticket_start=FILES[path])
    return "\n".join(f.message for f in find_lost_code([rewrite, *also], task, drops))


@pytest.mark.parametrize(
    ("path", "proposed", "named"),
    [
        ("store.py", "def count(self):\n    return 1\n", "Store.put"),
        ("store.py", HEAD + INIT + "    def put(self, item):\n        pass\n", "empty bodies"),
        ("store.py", HEAD + PUT + "class Item:\n" + INIT, "lose Store.__init__"),
        ("store.py", STORE + "    # ... rest unchanged ...\n", "placeholder"),
        ("store.py", None, "would be deleted"),
        ("cart.js", SCRIPT.partition("function")[0], "lose pay"),
        ("cart.js", SCRIPT.replace("send(a);", "// TODO"), "empty bodies for pay"),
        ("cart.js", SCRIPT.replace("return 1;", "throw Error('not implemented');"), "for total"),
        ("cart.js", SCRIPT.replace("send(a);", "{/* existing code */}"), "placeholder"),
        ("guide.md", "# Guide\n", "lose Old usage"),
        ("a.yml", "key12: 12\n", "shrink from 12"),
    ],
)
def test_what_would_vanish_is_named(path, proposed, named):
    assert named in judge(path, proposed)


@pytest.mark.parametrize(
    "task",
    [
        "Add a remove method to store.py",
        "Add delete support to Store",
        "Do not remove put",
        "Remove LIMIT from store.py",
        "Replace the list in Store with a dict",
        "Delete tests/test_store.py",
    ],
)
def test_a_word_of_removal_excuses_only_its_object(task):
    assert "Store.put" in judge("store.py", HEAD + INIT, task)


@pytest.mark.parametrize(
    ("path", "proposed", "task", "drops"),
    [
        ("store.py", STORE.replace("append(item)", "insert(0, item)"), "", ()),
        ("store.py", STORE + "class Full(Exception):\n    pass\n", "", ()),
        ("store.py", STORE + "# other imports\n", "", ()),
        ("store.py", STORE.replace("LIMIT = 5", "from config import LIMIT"), "", ()),
        ("store.py", STORE + "def broken(:\n", "", ()),
        ("store.py", HEAD + INIT, "Remove `put` from the store.", ()),
        ("store.py", HEAD + INIT, "Store.put is dropped", ()),
        ("store.py", STORE.replace("Store", "Shelf"), "Rename Store to Shelf", ()),
        ("store.py", HEAD + INIT, "", ["Store.put"]),
        ("store.py", None, "Delete store.py.", ()),
        ("new.py", "# the rest of the string is unchanged\ndef hook():\n    pass\n", "", ()),
        ("cart.js", SCRIPT.replace("(tax)", "(\n    tax = rate(),\n  )"), "", ()),
        ("cart.js", SCRIPT.replace("function pay(a)", "const pay = (a) =>"), "", ()),
        ("cart.js", SCRIPT.replace("pay(a)", "pay(a, options = {})"), "", ()),
        ("cart.js", SCRIPT.replace("total", "sum"), "", ["Cart.total"]),
        ("guide.md", GUIDE.replace("install it", "set up"), "", ()),
        ("guide.md", GUIDE.replace("Old usage", "Usage"), "", ["Old", "usage"]),
        ("a.yml", SETTINGS.replace(": ", ": 1"), "", ()),
    ],
)
def test_ordinary_changes_pass(path, proposed, task, drops):
    assert judge(path, proposed, task, drops) == ""


def test_code_may_move_to_another_file():
    assert judge("store.py", "LIMIT = 5\n", also=[Rewrite("b.py", "", STORE)]) == ""


def test_an_earlier_tasks_line_may_be_reworded_but_not_dropped():
    def later(proposed):
        rewrite = Rewrite("a.yml", SETTINGS + "retry limit: 3\n", proposed, True, SETTINGS)
        return find_lost_code([rewrite], "", ())

    assert later(SETTINGS + "retry limit: 4\n") == []
    assert "`retry limit: 3`" in later(SETTINGS + "colour: red\n")[0].message
