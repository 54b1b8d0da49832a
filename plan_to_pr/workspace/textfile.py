"""A file as plain LF text for the model, and back to its own encoding and line ends."""

import codecs
from collections import defaultdict, deque
from dataclasses import dataclass


def is_binary(raw: bytes) -> bool:
    return b"\0" in raw


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike str.splitlines, a form feed or U+2028 stays inside its line."""
    lines = [line + "\n" for line in text.split("\n")]
    last = lines.pop()[:-1]
    return [*lines, last] if last else lines


@dataclass(frozen=True)
class TextFile:
    original: str
    encoding: str
    bom: bytes

    @classmethod
    def decode(cls, raw: bytes) -> "TextFile":
        bom = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
        body = raw.removeprefix(bom)
        for encoding in ("utf-8", "cp1252"):
            try:
                return cls(body.decode(encoding), encoding, bom)
            except UnicodeDecodeError:
                continue
        return cls(body.decode("latin-1"), "latin-1", bom)

    @property
    def text(self) -> str:
        return self.original.replace("\r\n", "\n")

    def encode(self, text: str) -> bytes:
        """Lines that stay keep their own ends; new ones take the file's usual end."""
        if self.bom and not self.original.startswith("\ufeff"):
            text = text.removeprefix("\ufeff")
        crlf, ends = self.original.count("\r\n"), self.original.count("\n")
        usual = "\r\n" if crlf * 2 > ends else "\n"
        if crlf in (0, ends):
            return self.bom + text.replace("\n", usual).encode(self.encoding)
        old, plain, new = map(split_lines, (self.original, self.text, text))
        head = _common_length(plain, new)
        tail = _common_length(plain[head:][::-1], new[head:][::-1])
        kept: defaultdict[str, deque[str]] = defaultdict(deque)
        for index in range(head, len(old) - tail):
            kept[plain[index]].append(old[index])
        middle = [
            kept[line].popleft() if kept[line] else line.replace("\n", usual)
            for line in new[head : len(new) - tail]
        ]
        lines = [*old[:head], *middle, *old[len(old) - tail :]]
        return self.bom + "".join(lines).encode(self.encoding)


def _common_length(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
