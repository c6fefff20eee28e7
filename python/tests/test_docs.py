"""The examples in the manual and in the docstrings run, and print what they say."""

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
