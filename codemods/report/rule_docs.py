"""The page of each rule, made from its docstring and its examples. `make docs` writes them all."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from codemods.engine.catalogue import all_rules, rules_by_folder
from codemods.examples import Example, all_examples, files_in
from codemods.report.patch import file_patch
from codemods.rule import Rule
from codemods.support import MODULE_NAME

LONGEST_NUMBERS = 200
TRAINING_ONLY = "Where the code runs, only training differs, so `--keep predictions` leaves it."
INTRO = (
    "`make docs` generates these pages from the rules and their examples. † marks the rules about "
    "training, whose fixes [`--keep predictions`](../configuration.md#what-must-stay-the-same) "
    "leaves out wherever the code runs."
)


def rule_page(rule: Rule) -> str:
    sections = (_section(example) for example in all_examples() if example.rule == rule.name)
    parts = [f"# {rule.name}", rule.doc, *[TRAINING_ONLY] * rule.training_only]
    return "\n\n".join([*parts, *(part for section in sections for part in section)])


def _section(example: Example) -> Iterator[str]:
    yield f"## {example.about[0].upper()}{example.about[1:]}"
    findings = (example.folder / "findings.txt").read_text(encoding="utf-8").strip()
    if not example.after.is_dir():
        yield f"```text\n{findings}\n```" if findings else "This code is right, and is left alone."
        return
    old, new = files_in(example.before), files_in(example.after)
    names = [name for name in new if Path(name).stem != MODULE_NAME]
    patch = b"".join(file_patch(name, old.get(name), new[name]) for name in names)
    yield f"```diff\n{patch.decode(errors='replace')}```"
    remarks = ["This needs `--unsafe`."] * example.unsafe
    remarks += [f"The support code goes into `{MODULE_NAME}.py`."] * (len(names) < len(new))
    if (recorded := example.folder / "expected.json").exists():
        numbers = recorded.read_text().strip()
        numbers = numbers if len(numbers) <= LONGEST_NUMBERS else f"{numbers[:LONGEST_NUMBERS]}..."
        remarks.append(f"It then prints what TensorFlow {example.legacy} gave: `{numbers}`")
    yield from [" ".join(remarks)] if remarks else []


def _index() -> Iterator[str]:
    """A folder of rules is a topic, and its docstring reads `Title: what it covers`."""
    topics = {}
    for folder, rules in rules_by_folder().items():
        title, _, about = (import_module(folder).__doc__ or folder).split("\n")[0].partition(": ")
        topics[title.rstrip(".")] = about, sorted(rules, key=lambda rule: rule.name)
    titles = sorted(topics, key=lambda title: title.strip("`").lower())
    yield from ("# Rules", INTRO)
    yield "\n".join(f"- [{title}](#{_anchor(title)})" for title in titles)
    for title in titles:
        about, rules = topics[title]
        yield from filter(None, [f"## {title}", about[:1].upper() + about[1:]])
        rows = (f"| [{r.name}]({r.name}.md){' †' * r.training_only} | {r.summary} |" for r in rules)
        yield "\n".join(["| rule | cause |", "| --- | --- |", *rows])


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def pages() -> dict[str, str]:
    """The contents of `docs/rules/`, by file name."""
    found = {f"{name}.md": f"{rule_page(rule)}\n" for name, rule in all_rules().items()}
    return {"README.md": "\n\n".join(_index()) + "\n"} | found


if __name__ == "__main__":
    for name, text in pages().items():
        Path("docs/rules", name).write_text(text, encoding="utf-8")
