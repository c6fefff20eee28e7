"""Frames, matrices and files that hold more than bits, in learning and in recall."""

import pickle

import numpy as np
import pandas as pd
import pytest

from boltzkit import memorize, recall, score, train

NAN = np.nan
# `a` is on for the young.
PEOPLE = pd.DataFrame(
    {"id": ["P1", "P2", "P3", "P4"], "age": [30, 50, 35, 60], "a": [1, 0, 1, 0]}
)
READING = {"ignore": "id", "threshold": "age=40"}
PETS = pd.DataFrame({"kind": ["cat", "dog", "fish"], "purrs": [True, False, False]})


def test_a_frame_comes_back_with_only_its_unknown_cells_changed():
    cues = pd.DataFrame(
        {
            "a": [NAN, NAN, 0, 1],
            "id": ["P7", None, "9", "NA"],
            "age": [33, 55, NAN, NAN],
        },
        index=list("wxyz"),
    )
    trained, before = train(PEOPLE, reading=READING), cues.copy()
    filled = pickle.loads(pickle.dumps(recall(trained, cues)))
    expected = cues.assign(a=[1.0, 0, 0, 1], age=[33.0, 55.0, ">40", "<=40"])
    pd.testing.assert_frame_equal(filled.frame, expected)
    pd.testing.assert_frame_equal(cues, before)
    assert filled.labels == ["a", "id", "age"] and filled.variables == ["age", "a"]
    assert filled.rows[2].tolist() == [0, "9", ">40"]
    assert filled.states.tolist() == [[0, 1], [1, 0], [1, 0], [0, 1]]
    assert np.array_equal(recall(trained, filled.frame).states, filled.states)
    again = train(filled.frame, reading=READING).network
    assert again.weights == pytest.approx(trained.network.weights, rel=1e-3)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_words_come_back_as_words_of_the_same_type(dtype):
    kinds, purrs = ["Dog", None, "cat"], pd.array([None, True, None], "boolean")
    cues = pd.DataFrame({"kind": pd.Series(kinds, dtype=dtype), "purrs": purrs})
    filled = recall(train(PETS), cues)
    assert filled.rows.tolist() == [["Dog", False], ["cat", True], ["cat", True]]
    assert filled.frame.to_numpy().tolist() == filled.rows.tolist()
    assert filled.frame.dtypes.tolist() == cues.dtypes.tolist()


def test_lists_files_and_missing_columns_give_words_too(tmp_path):
    trained = train(PETS)
    assert recall(trained, [[None, 1], ["dog", NAN]]).rows.tolist() == [
        ["cat", 1],
        ["dog", 0],
    ]
    added = recall(trained, pd.DataFrame({"purrs": [True], "kind": [NAN]})).frame
    assert added.to_dict("list") == {"purrs": [True], "kind": ["cat"]}
    (tmp_path / "cues.csv").write_text("purrs\n1\n")
    filled = recall(trained, tmp_path / "cues.csv")
    assert (filled.labels, filled.rows.tolist()) == (["purrs", "kind"], [[1, "cat"]])


def test_a_frame_of_bits_keeps_its_order_and_its_index():
    trained = train(pd.DataFrame([[0, 0, 1], [1, 1, 0]], columns=["a", 7, "c"]))
    filled = recall(trained, pd.DataFrame({"c": [True], 7: [NAN]}, index=[5]))
    assert filled.rows.tolist() == [[0, 0, 1]]
    expected = pd.DataFrame({"c": [True], 7: [0.0], "a": np.int8([0])}, index=[5])
    pd.testing.assert_frame_equal(filled.frame, expected)


def test_matrices_and_frames_honour_saved_thresholds():
    trained = pickle.loads(pickle.dumps(train(PEOPLE, reading=READING)))
    bits, numbers = np.int8([[0, 1], [1, 0]]), [[33, 1], [55, 0]]
    expected = score(trained, bits, counts=[3, 1]).log_likelihood
    for rows in numbers, np.array(numbers), pd.DataFrame(numbers, columns=["age", "a"]):
        assert score(trained, rows, counts=[3, 1]).log_likelihood == expected
    assert np.array_equal(recall(trained, [[33, NAN], [55, NAN]]).rows, bits)
    with pytest.raises(ValueError, match="could be a bit, or a number"):
        recall(trained, pd.DataFrame({"age": [1], "a": [NAN]}))
    assert recall(trained, [[1, NAN]]).rows.tolist() == [[1, 0]]
    infant = recall(trained, [[1, NAN]], reading={"threshold": 40})
    assert infant.rows.tolist() == [[0, 1]]


def test_a_matrix_takes_a_threshold_in_its_own_precision():
    shades = np.float32([[0.1, 0.1, 0.7], [0.2, 0.9, 0.0]])
    memory = memorize(shades, reading={"threshold": 0.1})
    assert memory.network.labels == range(3)
    assert recall(memory, shades).rows.tolist() == [[0, 0, 1], [1, 1, 0]]


def test_na_is_a_word_among_a_frames_words(tmp_path):
    regions = pd.DataFrame(
        {"region": ["NA", "EU", "AS", None], "a": ["1", "0", "0", "NA"]}
    )
    trained = train(regions)
    assert trained.network.labels == ["region=AS", "region=EU", "region=NA", "a"]
    cues = pd.DataFrame({"region": [None, "NA"], "a": [1, NAN]})
    assert recall(trained, cues).rows.tolist() == [["NA", 1]] * 2
    (tmp_path / "cues.csv").write_text("region,a\nNA,0\n")
    assert recall(trained, tmp_path / "cues.csv").states.tolist() == [[0, 0, 1, 0]]


def test_a_guessed_encoding_is_named(tmp_path):
    path = tmp_path / "names.csv"
    path.write_bytes("name,a\n王,1\n李,0\n刘,1\n".encode("gbk"))
    with pytest.warns(UserWarning, match="encoding was guessed"):
        train(path)
    assert "name=王" in train(path, reading={"encoding": "gbk"}).network.labels
