"""Tours along roads, missing roads, and what is said of how a file was read."""

import math
import pickle

import networkx as nx
import pandas as pd
import pytest

import boltzkit

ROADS = [("A", "B", 5), ("B", "C", 4)]


def test_roads_come_in_any_usual_form(tmp_path):
    frame = pd.DataFrame(ROADS, columns=["from", "to", "distance"], index=[7, 9])
    frame.to_csv(tmp_path / "roads.csv", index=False)
    graph = nx.Graph()
    graph.add_weighted_edges_from(ROADS)
    path = tmp_path / "roads.csv"
    tours = [boltzkit.tour(roads=given) for given in (ROADS, frame, graph, path)]
    for tour in [*tours, boltzkit.tour(frame), boltzkit.tour(path)]:
        assert (tour.length, tour.itinerary) == (18, list("ABCBA"))


def test_a_directed_graph_has_one_way_roads_and_keeps_its_labels():
    tour = boltzkit.tour(
        roads=nx.DiGraph([((0, 0), 5), (5, "x"), ("x", (0, 0)), (5, 8), (8, (0, 0))])
    )
    assert tour.length == 6
    assert tour.itinerary.count(5) == 2 and tour.itinerary[0] == (0, 0)


def test_infinity_is_no_road():
    matrix = [[0, 5, math.inf], [5, 0, 4], [math.inf, 4, 0]]
    assert boltzkit.tour(distances=matrix, open=True).length == 9
    tour = pickle.loads(pickle.dumps(boltzkit.tour(distances=matrix)))
    assert (tour.length, tour.status, tour.missing_roads) == (
        math.inf,
        "infeasible",
        [(2, 0)],
    )
    assert "no road" in tour._repr_html_()


def test_an_encoding_is_guessed_aloud_or_given(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("from,to,km\n王,李,1\n李,刘,2\n".encode("gbk"))
    assert 'encoding="gbk"' in boltzkit.tour(path).notes[0]
    assert boltzkit.tour(path, encoding="gbk").order == list("王李刘")
    with pytest.warns(UserWarning, match="guessed"):
        boltzkit.Network.read(path, "maxcut")
    assert boltzkit.Network.read(path, "maxcut", encoding="gbk").labels == list(
        "王李刘"
    )


def test_numbered_towns_keep_their_numbers():
    rows = [(10, 20, 5), (20, 40, 4)]
    frame = pd.DataFrame(rows, columns=["from", "to", "distance"])
    by_ends = {(start, to): length for start, to, length in rows}
    for given in (frame, by_ends, frame.to_numpy()):
        tour = boltzkit.tour(roads=given, first=40)
        assert repr(tour.itinerary) == "[40, 20, 10, 20, 40]"
    assert boltzkit.tour(frame, first=40).itinerary == [40, 20, 10, 20, 40]


def test_a_graph_is_roads_even_if_its_nodes_look_like_coordinates():
    # A closed walk on a grid has an even length, so 9 nodes need 10 steps.
    grid = nx.grid_2d_graph(3, 3)
    assert boltzkit.tour(grid).length == boltzkit.tour(distances=grid).length == 10


def test_the_summary_names_the_missing_roads():
    tour = boltzkit.tour(roads=[("A", "B", 1), ("C", "D", 1)])
    assert len(tour.missing_roads) == 2
    assert all(f"{start}→{to}" in repr(tour) for start, to in tour.missing_roads)
