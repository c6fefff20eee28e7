"""The library's imports flow as ARCHITECTURE.md says."""

import re

from models import ROOT

SOURCE = ROOT / "crates/boltzkit/src"


def test_a_module_imports_only_those_above_it():
    page = (ROOT / "ARCHITECTURE.md").read_text("utf-8")
    table = page.split("## The library")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    order = re.findall(r"\w+", " ".join(cells))
    assert sorted([*order, "lib"]) == sorted(path.stem for path in SOURCE.iterdir())

    home = {module: module for module in order}
    exports = re.findall(r"pub use (\w+)::([^;]+);", (SOURCE / "lib.rs").read_text())
    for module, names in exports:
        home |= dict.fromkeys(set(re.findall(r"\w+", names)) - set(order), module)

    for path in SOURCE.rglob("*.rs"):
        module = path.relative_to(SOURCE).parts[0].removesuffix(".rs")
        if module == "lib" or path.stem.endswith("tests"):
            continue
        code = path.read_text("utf-8").split("#[cfg(test)]\nmod tests {")[0]
        paths = re.findall(r"crate::(\{[^}]*\}|\w+)", re.sub("//.*", "", code))
        used = {home[name] for name in re.findall(r"(?<!::)\b\w+", " ".join(paths))}
        assert used <= set(order[: order.index(module) + 1]), path
