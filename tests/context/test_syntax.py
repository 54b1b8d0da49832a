import pytest

from plan_to_pr.context.imports import Resolver
from plan_to_pr.context.syntax import parse
from plan_to_pr.core.file_kinds import kind_of

PYTHON = '''"""
def in_a_string(): ...
"""
import json, shop.db as db
from . import prices
from ..lib.money import (  # import nothing
    Money as M,
)
LIMIT = 3
class Cart:
    @property
    def total(self):
        local = 1
'''
SCRIPT = """// function inAComment() {}
import { a } from "./prices.js";
export * from "../lib";
const db = require("@/db"), react = require("react");
export class Cart { total() { const local = 1; } }
export const empty = () => {};
"""
GO = """package cart
import (
    "fmt"
    store "example.com/shop/db"
)
type Cart struct{}
func (c *Cart) Total() int { return 0 }
"""
RUST = """use crate::{db::Pool, lib2::{money as m}};
use std::fmt;
mod prices;
pub struct Cart;
impl Cart { pub fn total(&self) {} }
"""
JAVA = """package com.shop;
import static com.shop.db.Pool.open;
import java.util.List;
public class Cart { int total() { return 0; } }
"""


@pytest.mark.parametrize(
    ("path", "text", "names", "imported", "bystanders"),
    [
        (
            "src/shop/web/cart.py",
            PYTHON,
            {"LIMIT", "Cart", "total"},
            ["src/shop/db.py", "src/shop/web/prices.py", "src/shop/lib/money.py"],
            ["src/shop/__init__.py", "src/shop/json.py"],
        ),
        *(
            (
                f"src/web/cart.{ending}",
                SCRIPT,
                {"db", "react", "Cart", "total", "empty"},
                ["src/web/prices.ts", "src/lib/index.js", "src/db.ts"],
                ["src/react.js"],
            )
            for ending in ("js", "ts", "tsx")
        ),
        (
            "cart/cart.go",
            GO,
            {"Cart", "Total"},
            ["db/a.go", "db/b.go"],
            ["db/a_test.go", "fmt/f.go"],
        ),
        (
            "src/cart.rs",
            RUST,
            {"prices", "Cart", "total"},
            ["src/db/mod.rs", "src/lib2/money.rs", "src/cart/prices.rs"],
            ["src/fmt.rs", "src/lib.rs"],
        ),
        (
            "j/com/shop/Cart.java",
            JAVA,
            {"Cart", "total"},
            ["j/com/shop/db/Pool.java"],
            ["List.java"],
        ),
        ("cart.rb", "class Cart\n  def self.total\n  end\nend\n", {"Cart", "total"}, [], ["a.rb"]),
    ],
    ids=["py", "js", "ts", "tsx", "go", "rs", "java", "text"],
)
def test_definitions_and_imports(path, text, names, imported, bystanders):
    found = parse(path, text)

    assert {definition.name for definition in found.definitions} == names
    assert Resolver([path, *imported, *bystanders]).resolve(path, found.imports) == imported


def test_broken_or_deeply_nested_code_still_gives_what_it_can():
    broken = parse("a.py", "def fine():\n    pass\n\ndef (:\n")
    nested = parse("a.js", "const top = " + "{a: " * 3000 + "1" + "}" * 3000)

    assert "fine" in [definition.name for definition in broken.definitions]
    assert [definition.name for definition in nested.definitions] == ["top"]


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("src/main/java/com/example/demo/App.java", "source"),
        ("shop/testing.py", "source"),
        ("shop/test/client.py", "source"),
        ("shop/test/test_client.py", "test"),
        ("src/cart.bench.ts", "example"),
        ("shop/history.py", "source"),
        ("cart_test.go", "test"),
        ("web/Cart.spec.tsx", "test"),
        ("docs/conf.py", "example"),
        ("docs/releases/1.0.txt", "changelog"),
        ("README", "doc"),
        ("requirements.txt", "other"),
        ("locale/de/app.po", None),
        ("api/shop.pb.go", None),
    ],
)
def test_kinds(path, kind):
    assert kind_of(path) == kind
