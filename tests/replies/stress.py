"""Inputs that make a careless parser quadratic. Each is (start, repeated part, end)."""

REPLIES = {
    "open braces": ("", "{", ""),
    "unclosed objects": ("", '\n{"a":1', ""),
    "small objects": ("", '{"a":1}', ""),
    "unclosed string": ('{"title":"', "a", ""),
    "backslashes": ('{"files":[],"title":"', "\\d", '"}'),
    "quotes": ('{"files":', "'", "}"),
    "comment starts": ('{"files":', "/*", "}"),
    "wrong values": ('{"files":[],"title":"x","tickets":[', "1,", "1]}"),
    "no commas": ('{"files":[', "1 ", "]}"),
    "spaces": ("x", " ", "x"),
    "blank lines": ("x", "\n", "x"),
    "angle brackets": ("", "<", ""),
    "near markers": ("x\n << FILE ", "> ", "x"),
    "backticks": ("", "`", ""),
    "fences": ("", "a.py\n```\n", ""),
    "long labels": ("", "a." * 140 + "!\n```\n```\n", ""),
    "think tags": ("", "<think>", ""),
    "unclosed block": ("<<<FILE a>>>\n", "<<<<END>>>>\n", ""),
    "many blocks": ("", "<<<FILE a>>>\n<<<END>>>\n", ""),
}


def stretched(parts, size):
    start, repeated, end = parts
    return start + repeated * ((size - len(start) - len(end)) // len(repeated)) + end
