"""YAML from a repository, whose aliases could otherwise unfold without end."""

from typing import Any

import yaml

from plan_to_pr.core.limits import MAX_JSON_VALUES
from plan_to_pr.core.text import one_line


def load_yaml(text: str) -> Any:
    """Raises `ValueError` with the cause."""
    try:
        _require_small(yaml.compose(text, yaml.SafeLoader))
        return yaml.safe_load(text)
    # PyYAML lets out whatever a value's constructor raises, as for `!!bool maybe`.
    except Exception as error:
        raise ValueError(one_line(str(error))) from None


def _require_small(root: yaml.Node | None) -> None:
    unseen, values = [root], 1
    while unseen:
        node = unseen.pop()
        if isinstance(node, yaml.CollectionNode):
            values += len(node.value)
            is_mapping = isinstance(node, yaml.MappingNode)
            unseen += [part for pair in node.value for part in pair] if is_mapping else node.value
        if values > MAX_JSON_VALUES:
            raise ValueError(f"with its aliases it is over the limit of {MAX_JSON_VALUES:,} values")
