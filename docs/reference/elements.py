# SPDX-License-Identifier: MIT
"""A page of Markdown for each element, from the plugin and its doc comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

FLAGS = {
    GObject.ParamFlags.READABLE: "readable",
    GObject.ParamFlags.WRITABLE: "writable",
    Gst.PARAM_MUTABLE_READY: "changeable up to READY",
    Gst.PARAM_MUTABLE_PLAYING: "changeable while playing",
    Gst.PARAM_CONTROLLABLE: "controllable",
}


@dataclass
class Comment:
    """A comment in gtk-doc's syntax, without its first line."""

    text: str = ""
    arguments: dict[str, str] = field(default_factory=dict)


def parse_comment(block: str) -> Comment:
    head, _, text = re.sub(r"^ *\* ?", "", block, flags=re.M).partition("\n\n")
    text = re.sub(r"^(Returns|Since): ", r"**\1:** ", text, flags=re.M)
    text = re.sub(r"#GstClv(\w+Meta)\b", r"[struct@GstClv.\1]", text)
    text = text.replace("|[", "\n```sh").replace("]|", "```")
    arguments = re.findall(r"^@(\w+): ([^@]*)", head, re.M)
    return Comment(text, {name: " ".join(words.split()) for name, words in arguments})


def read_comments(sources: list[Path]) -> dict[str, Comment]:
    """Return each comment under the name on its first line."""
    pattern = re.compile(r"/\*\*\n *\* (\S+?):?(\n.*?)\*/", re.S)
    return {
        name: parse_comment(block)
        for source in sources
        for name, block in pattern.findall(source.read_text())
    }


def describe_pad(template: Any) -> Iterator[str]:
    yield f"### {template.name_template}"
    yield f"Its presence is *{template.presence.value_nick}*. Its caps are:"
    for caps in template.get_caps().to_string().split("; "):
        # Each field becomes a line of its own, without its type.
        fields = re.split(
            r", (?=[\w-]+=)", re.sub(r"(?<==)\(\w+\)|\(string\)", "", caps)
        )
        yield "<br>".join(f"`{text}`" for text in fields)


def show_value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.7g}"
    return str(getattr(value, "value_nick", value))


def describe_property(spec: Any, comment: Comment) -> Iterator[str]:
    facts = [f"`{spec.value_type.name}`"]
    if hasattr(spec, "minimum"):
        facts.append(f"from {show_value(spec.minimum)} to {show_value(spec.maximum)}")
    if getattr(spec, "default_value", None) is not None:
        facts.append(f"by default `{show_value(spec.default_value)}`")
    flags = [words for flag, words in FLAGS.items() if spec.flags & flag]

    yield f"### {spec.name}"
    yield f"{', '.join(facts)}; {', '.join(flags)}"
    yield spec.blurb.replace("<", "&lt;") + "."
    if spec.value_type.is_a(GObject.TYPE_ENUM):
        yield "| Value | Number | Meaning |\n|---|---|---|" + "".join(
            f"\n| `{value.value_nick}` | {number} | {value.value_name} |"
            for number, value in spec.enum_class.__enum_values__.items()
        )
    yield comment.text


def describe_signal(query: Any, comment: Comment) -> Iterator[str]:
    if len(comment.arguments) != len(query.param_types):
        raise SystemExit(f"The comment of {query.signal_name} must name each argument.")
    sort = "An action" if query.signal_flags & GObject.SignalFlags.ACTION else "A"

    yield f"### {query.signal_name}"
    yield f"{sort} signal that returns `{query.return_type.name}`."
    yield "| Argument | Type | Meaning |\n|---|---|---|" + "".join(
        f"\n| `{name}` | `{kind.name}` | {words} |"
        for (name, words), kind in zip(comment.arguments.items(), query.param_types)
    )
    yield comment.text


def describe_element(factory: Any, comments: dict[str, Comment]) -> Iterator[str]:
    name, element = factory.get_name(), factory.create()
    lineage = [element.__gtype__]
    while lineage[-1] != Gst.Element.__gtype__:
        lineage.append(lineage[-1].parent)
    own_types = [kind for kind in lineage if kind.name.startswith("GstCl")]

    yield f"# {name}"
    yield (
        f"{factory.get_metadata('long-name')},"
        f" of class `{factory.get_metadata('klass')}`."
        f" [The manual]({name}.html) tells how to use it."
    )
    yield comments[f"SECTION:element-{name}"].text
    yield "## Hierarchy"
    yield " → ".join(f"`{kind.name}`" for kind in reversed(lineage))
    yield "## Pads"
    for template in factory.get_static_pad_templates():
        yield from describe_pad(template)

    specs = [s for s in element.list_properties() if s.owner_type in own_types]
    yield "## Properties" if specs else ""
    for spec in sorted(specs, key=lambda spec: str(spec.name)):
        key = f"{spec.owner_type.name}:{spec.name}"
        yield from describe_property(spec, comments.get(key, Comment()))

    signals = [number for kind in own_types for number in GObject.signal_list_ids(kind)]
    yield "## Signals" if signals else ""
    for query in map(GObject.signal_query, signals):
        key = f"{query.itype.name}::{query.signal_name}"
        yield from describe_signal(query, comments[key])


def element_pages(plugin_file: Path, sources: list[Path]) -> dict[str, str]:
    """Return the page of each element, under the element's name."""
    Gst.init(None)
    plugin = Gst.Plugin.load_file(str(plugin_file))
    comments = read_comments(sources)
    return {
        factory.get_name(): "\n\n".join(describe_element(factory, comments)) + "\n"
        for factory in Gst.Registry.get().get_feature_list_by_plugin(plugin.get_name())
    }
