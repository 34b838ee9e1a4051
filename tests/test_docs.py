import re

import pytest

from tests.settings_page import PAGE, page

ROOT = PAGE.parents[1]


def anchors(file):
    prose = re.sub(r"(?s)```.*?```", "", file.read_text(encoding="utf-8"))
    return [
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        for title in re.findall(r"(?m)^#+ (.*)", prose)
    ]


def test_the_settings_page_is_what_the_code_says():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python -m tests.settings_page"


@pytest.mark.parametrize(
    "file", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda file: file.name
)
def test_every_page_is_in_the_readme_and_its_links_lead_somewhere(file):
    assert file.name == "README.md" or f"(docs/{file.name})" in (ROOT / "README.md").read_text(
        encoding="utf-8"
    )
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", file.read_text(encoding="utf-8"))
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = file.parent / link if link else file
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"
