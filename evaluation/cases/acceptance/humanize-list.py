import humanize
import pytest


@pytest.mark.parametrize(
    ("items", "options", "expected"),
    [
        ([], {}, ""),
        (["a"], {"conjunction": "or", "oxford_comma": True}, "a"),
        (["a", "b"], {"oxford_comma": True}, "a and b"),
        (["a", "b"], {"conjunction": "or"}, "a or b"),
        ([1, 2, 3], {"conjunction": "or"}, "1, 2 or 3"),
        (["a", "b", "c"], {"oxford_comma": True}, "a, b, and c"),
        (["5%", "%s", "{}"], {"conjunction": "or", "oxford_comma": True}, "5%, %s, or {}"),
    ],
)
def test_options(items, options, expected):
    assert humanize.natural_list(items, **options) == expected


@pytest.mark.parametrize(("locale", "word"), [("de_DE", "und"), ("fr_FR", "et")])
def test_the_default_follows_the_locale(locale, word):
    humanize.activate(locale)
    try:
        assert humanize.natural_list(["a", "b"]) == f"a {word} b"
        assert humanize.natural_list(["a", "b", "c"]) == f"a, b {word} c"
        assert humanize.natural_list(["a", "b", "c"], oxford_comma=True) == f"a, b, {word} c"
        assert humanize.natural_list(["a", "b"], conjunction="&") == "a & b"
    finally:
        humanize.deactivate()
    assert humanize.natural_list(["a", "b", "c"]) == "a, b and c"
