"""The examples in the manual and in the docstrings run, and print what they say. Its links hold."""

import doctest
import importlib
import re
import shutil

import pytest

from models import EXAMPLES, ROOT

PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```py" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, text = {}, page.read_text("utf-8")
    for block in re.finditer(r"```(pycon|python)\n(.*?)```", text, re.DOTALL):
        if block[1] == "python":
            exec(block[2], names)  # noqa: S102
            continue
        line = text.count("\n", 0, block.start(2))
        test = doctest.DocTestParser().get_doctest(
            block[2], names, page.name, str(page), line
        )
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        assert runner.run(test, clear_globs=False).failed == 0
        names = test.globs


@pytest.mark.parametrize("name", ["boltzkit", "boltzkit.dimod"])
def test_the_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page).lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    manual, broken, from_readme = set(ROOT.glob("docs/*.md")), [], set()
    for page in [*ROOT.glob("*.md"), *manual]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page.name == "README.md":
                from_readme.add(target)
    assert not broken
    assert not manual - from_readme
