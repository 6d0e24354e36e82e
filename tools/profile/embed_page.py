#!/usr/bin/env python3
"""Joins the page's sources, and writes them as the C++ strings that go round its data.

Usage: embed_page.py OUTPUT HTML CSS SCRIPT...
"""

import base64
import hashlib
import sys
from pathlib import Path


def permission(source: str) -> str:
    """What lets this text, and no other, through the page's Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def main(output: str, *sources: str) -> None:
    page, style, *scripts = (Path(source).read_text(encoding="utf-8") for source in sources)
    for name, text in ("STYLE", style), ("SCRIPT", "\n".join(scripts)):
        page = page.replace(f"@{name}_HASH@", permission(text)).replace(f"@{name}@", text)
    Path(output).write_text("".join(f'R"page({part})page",\n' for part in page.split("@DATA@")), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
