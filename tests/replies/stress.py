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
    # These stay under the limits on values and on fences, and so are read to their end.
    "many large objects": ("", '{"files":[' + "1," * 20_000 + "1]}", ""),
    "fewer long labels": ("", "a." * 140 + "!\n```\n" + "a" * 600 + "\n```\n", ""),
    "requoted string": ("{'files':'", '"', "'}"),
}


def stretched(parts, size):
    start, repeated, end = parts
    return start + repeated * ((size - len(start) - len(end)) // len(repeated)) + end
