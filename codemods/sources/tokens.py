"""Tells comments and strings from code, many times faster than `tokenize`."""

import re

TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<string>"
    r"'''(?:\\[\s\S]|[^\\])*?'''|"
    r'"""(?:\\[\s\S]|[^\\])*?"""|'
    r"'(?:\\[\s\S]|[^\\'\n])*'|"
    r'"(?:\\[\s\S]|[^\\"\n])*")'
)


def comments_in(code: str) -> list[str]:
    return [match[0] for match in TOKEN.finditer(code) if match["comment"]] if "#" in code else []
