"""Which service, server and repository the settings and origin point to."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from plan_to_pr.core.config_reader import Settings
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Place
from plan_to_pr.core.remote import Remote, host_of, is_loopback
from plan_to_pr.core.service_access import SERVICES, Token, find_token, named_servers
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.workspace.git import Login

Kind = Literal["board", "forge"]
LOCAL = "local"
_FORGES = [name for name, service in SERVICES.items() if service.hosts_git]
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_KNOWN_HOSTS = {"gitea.com": "gitea", "codeberg.org": "gitea"}


@dataclass(frozen=True)
class Places:
    settings: Settings
    remote: Remote | None

    def provider(self, kind: Kind) -> str:
        """With `auto` decided: the remote's service when its token is there, else local."""
        if (named := self._config(kind).provider) != "auto":
            return named
        forge = self.settings.config.forge.provider
        url = self._config(kind).url or self.settings.config.forge.url
        known = self.service_at(host_of(url or "")) or self.origin_service
        # On an unknown server, only a token that is meant for it can tell.
        unknown = _FORGES if url else ["github"] if self._origin_host else []
        candidates = [forge] if forge in _FORGES else [known] if known else unknown
        signed_in = [name for name in candidates if self._auto_token(kind, name)]
        return signed_in[0] if len(signed_in) == 1 and self.remote else LOCAL

    def why_local(self) -> tuple[str, str] | None:
        """Where origin is on a server and `auto` still keeps PRs here: the cause and the remedy."""
        forge, host = self.settings.config.forge, self._origin_host
        if not host or forge.provider != "auto" or self.provider("forge") != LOCAL:
            return None
        if service := SERVICES.get(self.origin_service or ""):
            login = ", or run `gh auth login`" if self.origin_service == "github" else ""
            return (
                f"PRs stay local, since there is no {service.title} token for {host}.",
                f"For real ones, set {service.token_variables[0]}{login}.",
            )
        return (
            f"PRs stay local, since nothing says which service {host} runs.",
            "For real ones, set its token, and its address as GITEA_URL, GITLAB_HOST or GH_HOST.",
        )

    def place(self, kind: Kind, provider: str) -> Place:
        if provider == LOCAL:
            return Place(provider=LOCAL)
        server, repo = self._server(kind, provider), self._setting(kind, provider, "repo")[0]
        service, origin = SERVICES.get(provider), self._origin
        on_origin = not service or (service.hosts_git and self.origin_service in (provider, None))
        if not repo and origin and origin.host and on_origin:
            # A server under a path has that path in its remotes too.
            repo = origin.repo.removeprefix(urlsplit(server or "").path.strip("/") + "/")
        return Place(provider=provider, host=host_of(server or ""), repo=repo)

    def server(self, kind: Kind, place: Place) -> tuple[str, bool]:
        """Always on the stored host. Also, whether the user has named it."""
        server = self._server(kind, place.provider)
        if server and host_of(server) == place.host:
            url, key = self._setting(kind, place.provider, "url")
            return server, bool(url) and key not in self.settings.tracked_keys
        if not place.host and place.provider in SERVICES:
            raise UsageError(
                f"Nothing says where the {SERVICES[place.provider].title} server is.",
                f"Set {kind}.url to its address.",
            )
        return f"https://{place.host}" if place.host else "", False

    def git_login(self) -> Login | None:
        """Only where origin is on the forge's own host."""
        if not self.remote or not self.remote.server:
            return None
        provider = self.provider("forge")
        if self._config("forge").provider == "auto" and provider == LOCAL:
            provider = self.origin_service or LOCAL
        if provider not in _FORGES:
            return None
        server, trusted = self.server("forge", self.place("forge", provider))
        if (host_of(server), server[:5]) != (self.remote.host, self.remote.server[:5]):
            return None
        token = find_token(provider, server, trusted, self.settings.environment)
        variable = token.source if token else SERVICES[provider].token_variables[0]
        return Login(self.remote.server, variable, token.value if token else None)

    def service_at(self, host: str | None) -> str | None:
        for name in _FORGES if host else ():
            named = named_servers(name, self.settings.environment)
            if host == SERVICES[name].public_host or host in named:
                return name
        return (
            "azure" if (host or "").endswith(".visualstudio.com") else _KNOWN_HOSTS.get(host or "")
        )

    @property
    def origin_service(self) -> str | None:
        return self.service_at(self._origin_host) or self._board_at_origin

    @property
    def _board_at_origin(self) -> str | None:
        """A board on origin's own server says what that server is."""
        board, origin = self.settings.config.board, self._origin
        if board.provider not in _FORGES or not board.url or not origin or not origin.server:
            return None
        # On loopback the port is all that tells two servers apart.
        same = urlsplit(board.url)[:2] == urlsplit(origin.server)[:2]
        return board.provider if same else None

    @property
    def _origin(self) -> Remote | None:
        """As the web knows it, also when it is reached over SSH."""
        remote = self.remote
        if not remote or not remote.host:
            return remote
        if remote.host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
            project, _, name = remote.repo.removeprefix("v3/").rpartition("/")
            return Remote("dev.azure.com", f"{project}/_git/{name}")
        if remote.host.endswith(".visualstudio.com"):
            path = remote.repo.removeprefix("DefaultCollection/")
            return Remote("dev.azure.com", f"{remote.host.partition('.')[0]}/{path}")
        return Remote(_SSH_HOSTS.get(remote.host, remote.host), remote.repo, remote.server)

    @property
    def _origin_host(self) -> str | None:
        return self._origin.host if self._origin else None

    def _config(self, kind: Kind) -> ServiceConfig:
        return self.settings.config.board if kind == "board" else self.settings.config.forge

    def _setting(self, kind: Kind, provider: str, name: str) -> tuple[str | None, str]:
        """Its value and key. A board on the forge's service shares the forge's."""
        config = self.settings.config
        if name == "url" and not config.forge.url and provider == self._board_at_origin:
            return config.board.url, "board.url"
        forge = config.forge.provider
        shares = forge == provider or (forge == "auto" and self._config(kind).provider == "auto")
        source: Kind = "forge" if shares and not getattr(self._config(kind), name) else kind
        return getattr(self._config(source), name), f"{source}.{name}"

    def _server(self, kind: Kind, provider: str) -> str | None:
        if url := self._setting(kind, provider, "url")[0]:
            return url
        service, origin = SERVICES.get(provider), self._origin
        at_origin = origin.server or f"https://{origin.host}" if origin and origin.host else None
        if service is None:
            return at_origin
        named = named_servers(provider, self.settings.environment)
        public = f"https://{service.public_host}" if service.public_host else None
        if provider == "azure":
            # Its variable ends in the organization, which belongs to the repository's name.
            named = {}
        if self.origin_service == provider:
            return named.get(self._origin_host or "") or at_origin
        on_own_server = service.hosts_git and self.origin_service is None
        is_elsewhere = public and self._config(kind).repo and not is_loopback(self._origin_host)
        own = at_origin if on_own_server and not is_elsewhere else None
        return next(iter(named.values()), None) or own or public

    def _auto_token(self, kind: Kind, provider: str) -> Token | None:
        place = self.place(kind, provider)
        if not place.host or not place.repo:
            return None
        server, trusted = self.server(kind, place)
        is_named = (
            self._setting(kind, provider, "url")[0] or self._config("forge").provider == provider
        )
        environment = self.settings.environment if is_named or self.origin_service else {}
        return find_token(provider, server, trusted, environment)
