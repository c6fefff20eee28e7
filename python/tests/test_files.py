"""What a model keeps of the way in which its file was read."""

import pickle
from pathlib import Path

import boltzkit


def test_thresholds_survive_pickling(tmp_path: Path) -> None:
    path = tmp_path / "people.csv"
    path.write_text("id,children,car\nAda,2,1\nBo,1,0\nCy,3,1\nDee,0,0\nEd,1,1\n")
    reading = {"ignore": ["id"], "threshold": ["children=1"]}
    model = pickle.loads(pickle.dumps(boltzkit.train(path, reading=reading).network))
    bits = [[1, 1], [0, 0], [1, 1], [0, 0], [0, 1]]
    scores = [boltzkit.score(model, rows).log_likelihood for rows in (path, bits)]
    assert scores[0] == scores[1]
