"""Gitea, over plain HTTP."""

import threading
from typing import ClassVar

from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Query
from .hub import HubApi

# Gitea accepts a second label of the same name.
_LABELLING = threading.Lock()


class GiteaApi(HubApi):
    scopes = "the scopes write:repository and write:issue"
    page_size: ClassVar[Query] = {"limit": 50}

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self.root = setup.server.removesuffix("/api/v1") + "/api/v1"
        self.headers = {"Authorization": f"token {self.token.value}"}

    def add_labels(self, number: str, names: list[str]) -> None:
        """A name that no label has would be dropped in silence."""
        if not names:
            return
        with _LABELLING:
            known = {label["name"].casefold(): label["id"] for label in self.listing("/labels")}
            ids = [known.get(name.casefold()) or self._new_label(name) for name in names]
        self.call("POST", f"{self.path}/issues/{number}/labels", {"labels": ids})

    def _new_label(self, name: str) -> int:
        label = self.call("POST", f"{self.path}/labels", {"name": name, "color": "#ededed"})
        return int(label["id"])
