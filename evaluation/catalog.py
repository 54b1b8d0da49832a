"""The pinned packages and the requests made of them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel


class Package(BaseModel, extra="forbid", frozen=True):
    name: str
    version: str
    sha256: str
    test: str
    # Put back as they shipped for one run, so that weakening them gains nothing.
    test_paths: list[str]


@dataclass(frozen=True)
class Request:
    id: str
    package: Package
    text: str
    # Shipped tests that the request contradicts, so that the change has to rewrite them.
    outdates: list[str]
    acceptance: Path
    solution: Path


@dataclass(frozen=True)
class Catalog:
    tools: list[str]
    requests: list[Request]


def read_catalog(folder: Path) -> Catalog:
    listed = tomllib.loads((folder / "cases.toml").read_text(encoding="utf-8"))
    packages = {name: Package(name=name, **pin) for name, pin in listed["packages"].items()}
    requests = [
        Request(
            name,
            packages[request["package"]],
            " ".join(request["text"].split()),
            outdates=request.get("outdates", []),
            acceptance=folder / "acceptance" / f"{name}.py",
            solution=folder / "solutions" / f"{name}.txt",
        )
        for name, request in listed["requests"].items()
    ]
    return Catalog(listed["tools"], requests)
