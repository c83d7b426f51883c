# SPDX-License-Identifier: MIT
"""Gathers the manual and the elements' pages for gi-docgen, and configures it.

Usage: pages.py TOP PLUGIN VERSION FOLDER DEPFILE
"""

import json
import re
import shutil
import sys
from pathlib import Path

from elements import element_pages

CONFIG = """\
[library]
description = "GStreamer elements for classic computer vision on any OpenCL device"
version = "{version}"
authors = "The gst-clvision authors"
license = "MIT"
website_url = "README.html"
search_index = true

[theme]
show_index_summary = true

[extra]
content_files = {pages}
content_images = {attachments}
"""
# The theme's tables are too tight for the manual's, and break names in two.
STYLE = """\
<style>
.docblock table td, .docblock table th { padding-right: 1em }
.docblock td code { word-break: normal; overflow-wrap: normal }
</style>
"""


def relink(page: Path, top: Path, attachments: set[Path]) -> str:
    """Return a page whose links hold in one flat folder of HTML.

    Pictures and examples are added to the attachments, which go into that
    folder too. The rest of the source does not, so it is named without a link.
    """

    def replace(link: re.Match[str]) -> str:
        words, anchor = link["words"], link["anchor"] or ""
        target = (page.parent / link["path"]).resolve()
        if target.suffix == ".md":
            return f"[{words}]({target.stem}.html{anchor})"
        if target.is_file() and target.is_relative_to(top / "docs"):
            attachments.add(target)
            return f"[{words}]({target.name})"
        path = str(target.relative_to(top))
        return f"`{path}`" if words in path else f"{words} (`{path}`)"

    pattern = r"\[(?P<words>[^][]*)\]\((?P<path>[\w./-]+)(?P<anchor>#[\w-]+)?\)"
    # The odd parts are blocks of code.
    parts = re.split(r"(^```.*?^```)", page.read_text(), flags=re.M | re.S)
    parts[::2] = [re.sub(pattern, replace, part) for part in parts[::2]]
    return "".join(parts)


def main() -> None:
    top, plugin, version, folder, depfile = sys.argv[1:]
    root, output = Path(top).resolve(), Path(folder)
    manual = [root / "README.md", *sorted(root.glob("docs/*.md"))]
    sources = sorted(root.glob("gst/elements/**/*.c"))
    attachments: set[Path] = set()
    pages = {}

    for page in manual:
        text = relink(page, root, attachments)
        title = text.partition("\n")[0].lstrip("# ")
        pages[page.name] = f"Title: Manual: {title}\n\n{text}"
    for name, text in sorted(element_pages(Path(plugin), sources).items()):
        pages[f"element-{name}.md"] = f"Title: Element reference: {name}\n\n{text}"

    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    for name, text in pages.items():
        (output / name).write_text(f"{text}\n{STYLE}")
    for attachment in attachments:
        shutil.copy(attachment, output)
    (output / "config.toml").write_text(
        CONFIG.format(
            version=version,
            pages=json.dumps(list(pages)),
            attachments=json.dumps(sorted(path.name for path in attachments)),
        )
    )
    inputs = [
        str(path).replace(" ", "\\ ") for path in [*manual, *sources, *attachments]
    ]
    Path(depfile).write_text(f"{folder}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main()
