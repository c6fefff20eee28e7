"""A save loses nothing in silence, and one that fails leaves the old file whole."""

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


@pytest.mark.parametrize("ending", ["toml", "safetensors", "csv"])
@pytest.mark.parametrize(
    "pair",
    [
        (1, "1"),
        ("", "a"),
        (" ", "a"),
        ("\ud800", "a"),
        ("a", " a"),
        ("01", "1"),
        ("1.0", "1"),
        ("a,b", 'say "a"'),
        ("two\nlines", "a"),
        ("#a", "NA"),
        ("=a", "-a"),
        (3, (0, 1)),
    ],
)
def test_labels_are_saved_as_their_text_or_refused(
    pair: tuple[object, object], ending: str, tmp_path: Path
) -> None:
    labels, path = [*pair, "z", "alone"], tmp_path / f"model.{ending}"
    edges = {(pair[0], pair[1]): 1, (pair[1], "z"): 2}
    try:
        boltzkit.Network.max_cut(edges, labels=labels).save(path)
    except ValueError as error:
        is_lost_anywhere = pair[0] in (1, "", " ", "\ud800")
        assert is_lost_anywhere or ending == "csv"
        assert "label" in str(error) and not path.exists()
    else:
        assert sorted(boltzkit.Network.read(path).labels) == sorted(map(str, labels))
