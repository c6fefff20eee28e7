"""A save that fails leaves the old file whole."""

from pathlib import Path

import pytest

import boltzkit

resource = pytest.importorskip("resource")


def test_a_full_disk_keeps_the_old_files_and_leaves_no_other(tmp_path: Path) -> None:
    result = boltzkit.solve(Path(__file__).parents[2] / "examples" / "friends.csv")
    saves = {"model.toml": result.network.save, "page.html": result.save_report}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for name, save in saves.items():
        (tmp_path / name).write_text("old")
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, limits[1]))
        try:
            with pytest.raises(OSError, match=name):
                save(tmp_path / name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == dict.fromkeys(saves, "old")
