#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints a command's page of the manual as a manual page, through lowdown.

Usage: manpage.py LOWDOWN VERSION PAGE

The page opens with "# COMMAND", a line that says what it does, and a block of
code that is its synopsis.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path


def table_as_list(table: re.Match[str]) -> str:
    """Make a definition of each row, since a terminal is too narrow for tables."""
    header, _, *rows = (
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in table[0].splitlines()
    )
    entries = []
    for term, *middle, meaning in rows:
        notes = [f"{name}: {cell}" for name, cell in zip(header[1:], middle) if cell]
        sentences = [s if s.endswith(".") else s + "." for s in [meaning, *notes]]
        entries.append(f"{term}\n: {' '.join(sentences)}\n")
    return "\n".join(entries)


def link_as_words(link: re.Match[str]) -> str:
    words, page = link["words"], link["page"]
    if page.startswith("gst-clv-"):
        return f"**{page}**(1)"
    return f"{words} (see *{page}.html*)"


def main() -> None:
    lowdown, version, page = sys.argv[1:]
    title, summary, text = Path(page).read_text().split("\n\n", 2)
    command = title.lstrip("# ")
    synopsis, text = text.split("\n```\n", 1)

    text = re.sub(r"(^\|.*\n)+", table_as_list, text, flags=re.M)
    text = re.sub(
        r"\[(?P<words>[^][]*)\]\((?P<page>[\w-]+)\.md[^)]*\)", link_as_words, text
    )
    text = re.sub(r"^## .*", lambda line: line[0][1:].upper(), text, flags=re.M)
    seconds = int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    metadata = {
        "title": command.upper(),
        "section": "1",
        "date": time.strftime("%Y-%m-%d", time.gmtime(seconds)),
        "source": f"gst-clvision {version}",
    }
    roff = subprocess.check_output(
        [lowdown, "-s", "-Tman", "--out-no-smarty"]
        + [f"-M{key}={value}" for key, value in metadata.items()],
        input=f"# NAME\n\n{command} - {summary[0].lower()}{summary[1:].rstrip('.')}\n\n"
        f"# SYNOPSIS\n\n{synopsis}\n```\n\n# DESCRIPTION\n{text}\n"
        "# SEE ALSO\n\n**gst-inspect-1.0**(1). The pages named here are in the manual,"
        " which is installed in */usr/share/doc/gstreamer1.0-clvision/html*.\n",
        text=True,
    )
    # A terminal has no other font for code than bold.
    print(roff.replace(r"\fC", r"\fB"), end="")


if __name__ == "__main__":
    main()
