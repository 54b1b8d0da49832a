from tests.support.replies import edit, file, task, ticket

UNITTEST = "python -m unittest"
MUL = ticket("T1", task("T1.1", create=["test_mul.py"], modify=["calc.py"]))


def suite(**tests):
    """A unittest file that asserts each expression."""
    methods = (f"    def test_{name}(self):\n        assert {it}\n" for name, it in tests.items())
    header = "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n"
    return header + "\n".join(methods)


def with_mul(body="a * b"):
    return edit(
        "calc.py", "def sub(a, b):", f"def mul(a, b):\n    return {body}\n\n\ndef sub(a, b):"
    )


def mul_reply(body="a * b"):
    return with_mul(body) + file("test_mul.py", suite(mul="calc.mul(2, 3) == 6"))


def pull(world, ticket_id="T1"):
    return (world.plan_folder / "prs" / f"{ticket_id}.md").read_text()


def repairs(world):
    return sum(call.startswith("repair") for call in world.model.calls)


def said(result):
    return " ".join(result.text.split())
