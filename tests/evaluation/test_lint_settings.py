from tests.support.replies import task, ticket

PYPROJECT = """[project]
name = "not-about-lint"
[tool.ruff]
# a remark
line-length = 71
[tool.pytest.ini_options]
addopts = "nor-this"
[tool.ruff.lint]
select = [
    "E501",
]
"""


def test_the_code_prompt_shows_the_lint_settings(world):
    files = {"pyproject.toml": PYPROJECT, ".prettierrc": '{"semi": false}\n'}
    world.commit(files | {".flake8": "max-complexity = 4\n", ".plan-to-prignore": ".flake8\n"})
    world.configure(checks__lint="true", checks__test="")
    world.approved(ticket("T1", task("T1.1", create=["new.py"]))).run("execute")

    prompt = world.model.prompts("code T1.1")[0]
    for wanted in ("line-length = 71", '"E501"', '"semi": false'):
        assert wanted in prompt
    for other in ("not-about-lint", "a remark", "nor-this", "max-complexity"):
        assert other not in prompt
