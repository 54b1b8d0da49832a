"""Recognise credentials, so that none reaches a prompt, log, commit or PR."""

import re
from collections.abc import Mapping
from fnmatch import translate
from itertools import islice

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
_PRIVATE_KEY = (
    r"-----BEGIN[ A-Z]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]|\s){0,8}"
    r"(?:[A-Za-z-]{4,20}: [^\n]{1,80}\s{1,4}){0,4}[A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\]*+"
    r"(?:-----END[ A-Z]{0,40}-----)?"
)
_TOKENS = (
    *(r"AIza[\w-]{35}", r"A[KS]IA[A-Z0-9]{16}\b", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    *(r"github_pat_\w{30,}", r"glpat-[\w-]{20,}", r"xox[abprs]-[\w-]{20,}", r"npm_[A-Za-z0-9]{36}"),
    *(r"sk-(?=[\w-]{0,60}\d)[\w-]{32,}", r"rk_live_\w{20,}", r"sk_live_\w{20,}"),
    *(r"hf_[A-Za-z0-9]{34}", r"pypi-AgE[\w-]{40,}", r"ptp_(?:agent|operator)_[0-9a-f]{48}"),
)
# Every alternative below starts with a plain character, which lets `re` skip ahead to it.
_CREDENTIALS = re.compile(
    "|".join([_PRIVATE_KEY, *(rf"{t[0]}(?<![A-Za-z0-9_-].){t[1:]}" for t in _TOKENS)])
)


def _in_any_case(*words: str) -> str:
    return "|".join(f"{first}(?i:{w[1:]})" for w in words for first in (w[0], w[0].upper()))


_NAMES = ("secret(?:[_-]?key)?", "token", "passw(?:or)?d", "a(?:pi|ccess)[_-]?key")
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)[^\s/@${}<>]{1,200}(?=@)")
_ASSIGNED_SECRET = re.compile(
    rf"((?:{_in_any_case(*_NAMES)})"
    r"""["']?[ \t]{0,4}[:=][ \t]{0,4}["']?)"""
    r"(?=[\w+/=-]{0,200}\d)(?=[\w+/=-]{0,200}[A-Za-z])[\w+/=-]{16,200}+(?![(.\[])"
)
# A value that a secret's name is set to, and a password for a host on the internet.
_LITERALS = (
    re.compile(
        rf"(?:{_in_any_case(*_NAMES, 'private[_-]?key')})"
        r"""\\?["']?(?:: str)?[ \t]{0,4}[:=][ \t]{0,4}\\?["']?([\w+/=-]{20,200}+)(?![(.\[])"""
    ),
    re.compile(
        r"""://[^\s/:@]{1,100}:([^\s/@${}<>"']{12,200})"""
        r"(?=@(?!127\.)(?![\w.-]*(?:example|invalid|localhost|\.test\b))[\w-]+\.\w)"
    ),
)
# Each costs a pass over the text. The rest are hidden only where they are assigned.
_MOST_SOUGHT_ELSEWHERE = 100
_MADE_UP = re.compile(r"(?i)test|fake|dummy|example|sample|mock|changeme|your|xxx|abcde|12345")
_KEY_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.tfvars", "*.tfstate"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".git-credentials", "credentials"),
    *("credentials.json", "service-account*.json", "secrets.json", "secrets.y*ml", "secrets.toml"),
    *(".env[-_]*", ".dev.vars", "*.p8", "*.tfstate.backup", "client_secret*.json", "kubeconfig"),
)
_KEY_FILE = re.compile("|".join(map(translate, _KEY_FILES)))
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
    text = _CREDENTIALS.sub(REDACTED, text)
    literals = dict.fromkeys(_random_literals(text))
    for value in islice(literals, _MOST_SOUGHT_ELSEWHERE):
        text = text.replace(value, REDACTED)
    for pattern in _LITERALS if len(literals) > _MOST_SOUGHT_ELSEWHERE else ():
        text = pattern.sub(
            lambda m: m[0].replace(m[1], REDACTED) if m[1] in literals else m[0], text
        )
    return text


def credentials_in(text: str) -> list[str]:
    """What `redact_credentials` would remove."""
    known = [value for value in sorted(_known_values) if value in text]
    return list(dict.fromkeys([*known, *_CREDENTIALS.findall(text), *_random_literals(text)]))


def _random_literals(text: str) -> list[str]:
    values = (value for pattern in _LITERALS for value in pattern.findall(text))
    return [value for value in values if _looks_random(value) and not _MADE_UP.search(value)]


def _looks_random(value: str) -> bool:
    """Names and phrases come in long runs of one kind of character; generated keys do not."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    numbers = sum(run.isdigit() for run in runs)
    return numbers >= 2 and len(runs) * 3.2 >= len(value) and len(set(value)) >= 10


def redact(text: str) -> str:
    """Also remove what is probably one. For text on its way to a model, log or page."""
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}", redact_credentials(text))
    return _ASSIGNED_SECRET.sub(rf"\1{REDACTED}", text)


def is_key_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return not name.endswith(_TEMPLATE_ENDINGS) and _KEY_FILE.match(name) is not None
