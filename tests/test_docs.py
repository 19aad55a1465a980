import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_page_that_is_referred_to_exists():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+\.md)[#)]", page.read_text(encoding="utf-8"))
    ]
    mentions = [
        ROOT / name
        for file in ROOT.glob("codemods/**/*.py")
        for name in re.findall(r"docs/[\w/-]+\.md", file.read_text(encoding="utf-8"))
    ]
    assert links and [path for path in links + mentions if not path.exists()] == []
