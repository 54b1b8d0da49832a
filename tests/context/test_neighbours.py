from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.workspace.repository import Repository


def test_importers_are_found_even_where_an_import_does_not_spell_the_name(world):
    files = {
        "shop/__init__.py": "RATE = 1\n",
        "shop/cart.py": "from . import RATE\n",
        "shop/web.py": "import os\nfrom shop.cart import RATE\n",
        "shop/carts.py": "import cartography\n",
        "db/pool.go": "package db\n",
        "main.go": 'package main\nimport "example.com/shop/db"\n',
    }
    world.commit(files)
    repo = Repository.containing(world.repo)
    index = Snapshot(repo, repo.resolve("HEAD")).index

    assert index.importers_of("shop/cart.py") == ["shop/web.py"]
    assert index.importers_of("shop/__init__.py") == ["shop/cart.py"]
    assert index.importers_of("db/pool.go") == ["main.go"]
