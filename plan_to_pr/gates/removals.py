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
_TEST_VERB = re.compile(
    r"\b(?:remov|delet|dropp?|replac|skipp?|disabl|xfail|rewrit)(?:e|es|ed|ing|s)?\b(?![(`])",
    re.IGNORECASE,
)
_FILLER = {"test", "should", "with", "from", "that", "when", "this", "file", "their", "return"}
# As in "delete the js folder" or "remove the gitpod and docker configs".
_KIND_OF_FILES = re.compile(
    r"(?i)((?:[\w.-]{1,60}(?:,| and|, and) ){0,5}[\w.-]{1,60}) "
    r"(?:folder|director(?:y|ie)|file|config)s?(?= and |\W*$| \()"
)
_NAME = re.compile(r"[\w./-]+")


class Removals:
    def __init__(self, task_text: str, excused: Collection[str]) -> None:
        # What goes with all that it holds, such as a class or a file.
        self._whole = set(excused)
        # What goes under its own name only: "remove sub from Calc" spares the rest of Calc.
        self._named = {re.split(r"\W", name.removesuffix("()"))[-1] for name in excused}
        self._about_tests: list[str] = []
        self._files: set[str] = set()
        for clause in re.split(r"[.;]\s|\n", task_text):
            target = _object_of(_VERB, clause)
            self._named |= words_in(target)
            self._whole |= _direct_objects(target)
            for names in _KIND_OF_FILES.findall(_PREPOSITION.split(target[:500])[0]):
                self._files |= {_bare(name) for name in _NAME.findall(names)}
            self._about_tests.append(_object_of(_TEST_VERB, clause))

    def cover_file(self, path: str) -> bool:
        return path in self._whole

    def cover_deletion(self, path: str) -> bool:
        """The text names the file or its folder loosely. That never excuses a loss inside it."""
        return not self._files.isdisjoint(map(_bare, path.split("/")[-2:]))

    def cover(self, name: str) -> bool:
        if " " in name:
            return words_in(name) <= self._named
        *owners, last = name.split(".")
        return name in self._whole or last in self._named or not self._whole.isdisjoint(owners)

    def cover_test(self, path: str, name: str, file_is_listed: bool) -> bool:
        """By its name, by its whole file, or as "the tests of X" where X is in its name."""
        for target in self._about_tests:
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", target):
                return True
            if not _direct_objects(target).isdisjoint((path, path.rpartition("/")[2])):
                return True
            if re.search(r"(?i)\btests?\b(?!/)", _PREPOSITION.split(target)[0]) or re.search(
                r"(?i)\b(?:its|their) tests?\b", target
            ):
                topic = _topic(re.sub(r"\S*[/.]\w\S*", "", target))
                if file_is_listed or topic & _topic(name):
                    return True
        return False


def _object_of(verbs: re.Pattern[str], clause: str) -> str:
    for verb in verbs.finditer(clause):
        before, after = clause[: verb.start()], clause[verb.end() :]
        if not _NO_REQUEST.search(before[-20:]):
            return before if before.endswith((" is ", " are ", " be ")) else after
    return ""


def _direct_objects(target: str) -> set[str]:
    return {name.rstrip(".") for name in _NAME.findall(_PREPOSITION.split(target, maxsplit=1)[0])}


def _bare(name: str) -> str:
    return name.lower().lstrip(".").partition(".")[0]


def _topic(text: str) -> set[str]:
    words = {word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text)}
    return {word for word in words if len(word) > 2} - _FILLER - {"the", "and", "for", "not"}
