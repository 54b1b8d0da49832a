"""Azure DevOps, over plain HTTP."""

import base64
from urllib.parse import quote, unquote

from plan_to_pr.core.remote import host_of
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .answers import Answer
from .api import Api, Json, Query


class AzureApi(Api):
    scopes = "the scopes that docs/providers.md lists for Azure DevOps"

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self.root = setup.server
        basic = base64.b64encode(f":{self.token.value}".encode()).decode()
        self.headers = {"Authorization": f"Basic {basic}"}
        example = "ORGANIZATION/PROJECT" + ("/_git/NAME" if setup.kind == "forge" else "")
        shape = r"[^/]+(/[^/]+){2,}" if setup.kind == "forge" else r"[^/]+(/[^/]+)+"
        self.name = unquote(self.repo(shape, example))
        project, _, repository = self.name.partition("/_git/")
        if setup.kind == "forge" and not repository:
            project, _, repository = project.rpartition("/")
        self.project = "/" + quote(project)
        self.organization = self.project.rpartition("/")[0]
        self.repository = quote(repository, safe="")

    def send(self, method: str, path: str, body: Json, query: Query) -> Answer:
        root, headers = self.root, dict(self.headers)
        if "/_apis/identities" in path and host_of(root) == "dev.azure.com":
            root = "https://vssps.dev.azure.com"
        if isinstance(body, list):
            headers["Content-Type"] = "application/json-patch+json"
        params = {"api-version": "7.1", **query}
        return Answer.of(self.http(method, root + path, params=params, json=body, headers=headers))
