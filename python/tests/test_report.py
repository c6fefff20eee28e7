"""Every result draws itself, and draws the same after a pickle."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import boltzkit
from boltzkit import Network
from models import EXAMPLES, all_states, glass

ROWS = all_states(4)[[0, 3, 12, 15]]


@pytest.mark.parametrize(
    "run",
    [
        lambda: glass(6),
        lambda: boltzkit.solve(glass(40), method="anneal", sweeps=30),
        lambda: boltzkit.sample(glass(5), reads=50),
        lambda: boltzkit.analyze(glass(3)),
        lambda: boltzkit.minimize(sum, [(0, 1)] * 2, maxfun=200),
        lambda: boltzkit.minimize(
            "k*x", {"k": (1, 5), "x": (0, 1)}, integrality=[1, 0], maxfun=200
        ),
        lambda: boltzkit.anneal(
            5, lambda x, random: x + random.choice([-1, 1]), abs, sweeps=300
        ),
        lambda: boltzkit.tour(
            EXAMPLES / "capitals.csv", sweeps=5, first=None, open=True
        ),
        lambda: boltzkit.tour(np.random.default_rng(0).random((9, 2)), first=2),
        lambda: boltzkit.assign(EXAMPLES / "workshop.dat", sweeps=5),
        lambda: boltzkit.train(ROWS),
        lambda: boltzkit.score(glass(4), ROWS),
        lambda: boltzkit.memorize(ROWS),
        lambda: boltzkit.recall(boltzkit.memorize(ROWS), ROWS),
    ],
)
def test_figures_and_a_page(run, tmp_path):
    result = run()
    copy = pickle.loads(pickle.dumps(result, protocol=5))
    assert result.figures() == copy.figures() != {}
    for figure in result.figures().values():
        assert ElementTree.fromstring(figure.svg).tag.endswith("svg") and figure.csv
    copy.save_report(tmp_path / "report.html")
    assert (
        "<svg" in (tmp_path / "report.html").read_text("utf-8")
        and "<svg" in copy._repr_html_()
    )


def test_labels_stay_text():
    page = boltzkit.solve(
        Network.max_cut([("<script>", "b"), ("b", "c"), ("c", "d"), ("d", "e")])
    )._repr_html_()
    assert "<script>" not in page and "&lt;script" in page
