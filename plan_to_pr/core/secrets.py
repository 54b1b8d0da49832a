"""Recognise credentials, so that none reaches a prompt, log, commit or PR."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

REDACTED = "[REDACTED]"

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT|AUTH)(?:$|_)|PASSWORD$",
    re.IGNORECASE,
)
# AUTH_URL or TOKEN_TYPE describes a secret without being one, and its value is all over the code.
_ABOUT_A_SECRET = re.compile(
    r"_(?:URL|URI|ENDPOINT|HOST|DOMAIN|FILE|PATH|DIR|NAME|TYPE|MODEL?|PROVIDER|HEADER|PREFIX"
    r"|ALGORITHM|TTL|EXPIRY|TIMEOUT|SECONDS)$",
    re.IGNORECASE,
)
_CREDENTIALS = re.compile(
    r"""
    -----BEGIN[ A-Z]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----(?:\\[rn]|\s){0,8}
        (?:[A-Za-z-]{4,20}:\ [^\n]{1,80}\s{1,4}){0,4}[A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\]*+
        (?:-----END[ A-Z]{0,40}-----)?
    | (?<![A-Za-z0-9_-])(?:
        AIza[\w-]{35} | (?:AKIA|ASIA)[A-Z0-9]{16}\b | gh[pousr]_[A-Za-z0-9]{30,}
        | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{20,} | npm_[A-Za-z0-9]{36}
        | sk-(?=[\w-]{0,60}\d)[\w-]{32,} | [rs]k_live_\w{20,} | hf_[A-Za-z0-9]{34}
        | pypi-AgE[\w-]{40,}
    )
    """,
    re.VERBOSE,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)[^\s/@${}<>]{1,200}(?=@)")
_ASSIGNED_SECRET = re.compile(
    r"""((?:secret|token|passw(?:or)?d|api[_-]?key|access[_-]?key|secret[_-]?key)
        ["']?[ \t]{0,4}[:=][ \t]{0,4}["']?)
        (?=[\w+/=-]{0,200}\d)(?=[\w+/=-]{0,200}[A-Za-z])[\w+/=-]{16,200}+(?![(.\[])""",
    re.VERBOSE | re.IGNORECASE,
)
_KEY_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.tfvars", "*.tfstate"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".git-credentials", "credentials"),
    *("credentials.json", "service-account*.json", "secrets.json", "secrets.y*ml", "secrets.toml"),
    *(".env[-_]*", ".dev.vars", "*.p8", "*.tfstate.backup", "client_secret*.json", "kubeconfig"),
)
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist", ".pub")

_known_values: set[str] = set()


def is_secret_name(variable: str) -> bool:
    return _SECRET_NAME.search(variable) is not None and not variable.startswith("GIT_CONFIG_")


def remember_secrets(environment: Mapping[str, str]) -> None:
    """Redact these variables' values from now on, whatever they look like."""
    for name, value in environment.items():
        value = value.strip()
        # A plain word or a path would be redacted out of ordinary code.
        is_path = value.startswith("/") and not re.fullmatch(r"[A-Za-z0-9+/=]{40,}", value)
        ordinary = is_path or (value.isalpha() and len(value) < 16) or _ABOUT_A_SECRET.search(name)
        if is_secret_name(name) and len(value) >= 8 and not ordinary:
            _known_values.add(value)


def redact_credentials(text: str) -> str:
    """Remove what is certainly a credential: known values and well-known token formats."""
    for value in sorted(_known_values, key=len, reverse=True):
        text = text.replace(value, REDACTED)
    return _CREDENTIALS.sub(REDACTED, text)


def redact(text: str) -> str:
    """Also remove what is probably one. For text on its way to a model, log or page."""
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}", redact_credentials(text))
    return _ASSIGNED_SECRET.sub(rf"\1{REDACTED}", text)


def is_key_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return not name.endswith(_TEMPLATE_ENDINGS) and any(fnmatchcase(name, p) for p in _KEY_FILES)
