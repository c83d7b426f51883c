# SPDX-License-Identifier: MIT
"""Fails if a page of HTML in a folder refers to a missing file or anchor."""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit


def main() -> None:
    pages = {page: page.read_text() for page in Path(sys.argv[1]).glob("*.html")}
    count, broken = 0, []

    for page, text in pages.items():
        for address in re.findall(r'<\w[^>]* (?:href|src)="([^"]+)"', text):
            link = urlsplit(address)
            if link.scheme:
                continue
            target = page.parent / unquote(link.path) if link.path else page
            count += 1
            if not target.is_file() or (
                link.fragment and f'id="{link.fragment}"' not in pages.get(target, "")
            ):
                broken.append(f"{page.name}: {address}")
    if broken or not count:
        sys.exit("\n".join([f"{len(broken)} of {count} links are broken", *broken]))
    print(f"All {count} links in {len(pages)} pages work")


if __name__ == "__main__":
    main()
