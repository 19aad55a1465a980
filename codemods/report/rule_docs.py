"""The page of each rule, made from its docstring and its examples. `make docs` writes them all."""

from collections.abc import Iterator
from pathlib import Path

from codemods.engine.catalogue import all_rules
from codemods.examples import Example, all_examples, files_in
from codemods.report.patch import file_patch
from codemods.rule import Rule
from codemods.support import MODULE_NAME

LONGEST_NUMBERS = 200
TRAINING_ONLY = "Where the code runs, only training differs, so `--keep predictions` leaves it."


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


def pages() -> dict[str, str]:
    """The contents of `docs/rules/`, by file name."""
    rules = all_rules().values()
    rows = [f"| [{rule.name}]({rule.name}.md) | {rule.summary} |" for rule in rules]
    intro = "# Rules\n\n`make docs` generates these pages from the rules and their examples.\n"
    index = "\n".join([intro, "| rule | cause |", "| --- | --- |", *rows])
    return {"README.md": f"{index}\n"} | {
        f"{rule.name}.md": f"{rule_page(rule)}\n" for rule in rules
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path("docs/rules", name).write_text(text, encoding="utf-8")
