"""Which removals are meant: those that the task's text asks for, and those that a reply owns to."""

import re
from collections.abc import Collection

from plan_to_pr.core.text import words_in

_VERB = re.compile(
    r"\b(?:remov|delet|dropp?|renam|replac|mov|inlin|merg|split)(?:e|es|ed|ing|s)?\b(?![(`])",
    re.IGNORECASE,
)
# "Add a delete endpoint" and "do not remove" ask for no removal.
_NO_REQUEST = re.compile(
    r"(?:\b(?:adds?|implements?|supports?|allows?|an?|the|new|for|can|not|never|without)|n['\u2019]t)"
    r"(?: (?:be|ever))? $",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"\b(?:from|in|into|to|with|of|for|on|by|out|inside|so|when)\b")
_NAME = re.compile(r"[\w./-]+")


class Removals:
    def __init__(self, task_text: str, excused: Collection[str]) -> None:
        # What goes with all that it holds, such as a class or a file.
        self._whole = set(excused)
        # What goes under its own name only: "remove sub from Calc" spares the rest of Calc.
        self._named = {re.split(r"\W", name.removesuffix("()"))[-1] for name in excused}
        for clause in re.split(r"[.;]\s|\n", task_text):
            self._read(clause)

    def cover_file(self, path: str) -> bool:
        return path in self._whole

    def cover(self, name: str) -> bool:
        if " " in name:
            return words_in(name) <= self._named
        *owners, last = name.split(".")
        return name in self._whole or last in self._named or not self._whole.isdisjoint(owners)

    def _read(self, clause: str) -> None:
        for verb in _VERB.finditer(clause):
            if _NO_REQUEST.search(clause[max(verb.start() - 20, 0) : verb.start()]):
                continue
            before, after = clause[: verb.start()], clause[verb.end() :]
            is_passive = before.endswith((" is ", " are ", " be "))
            target = before if is_passive else after
            self._named |= words_in(target)
            direct = _PREPOSITION.split(target, maxsplit=1)[0]
            self._whole |= {name.rstrip(".") for name in _NAME.findall(direct)}
            return
