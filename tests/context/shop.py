"""A small project with one of each kind of file, and plenty that no prompt should carry."""

FILLER = "".join(f"def helper_{n}(value):\n    return value + {n} + 1000\n\n\n" for n in range(900))

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "shop/__init__.py": "",
    "shop/cart.py": (
        "from shop.money import round_half_up\n\n\nclass Cart:\n"
        "    def apply_discount(self, code):\n        return round_half_up(0.9)\n"
    ),
    "shop/money.py": "def round_half_up(amount):\n" + "    amount += 0  # money's body\n" * 100,
    "shop/mail.py": "def send_receipt(address):\n    return address\n",
    "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef full_basket():\n    return []\n",
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_empty():\n    assert Cart()\n",
    "tests/test_mail.py": "from shop.mail import send_receipt\n\n\ndef test_sending():\n    pass\n",
    "docs/api.md": "# Reference\n\n::: shop\n",
    "docs/theme.css": ".discount { color: red }\n" * 300,
    "CHANGELOG.md": "# Newest entry\n" + "".join(f"- Old discount news {n}\n" for n in range(600)),
    "locale/de.po": 'msgid "discount"\nmsgstr "Rabatt"\n' * 900,
}
