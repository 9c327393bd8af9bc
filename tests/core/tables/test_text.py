from dataclasses import replace

from vesselbench.tables.text import render

TWO = ["toy", "synthetic-narrow"]


def test_the_matrix_has_training_sets_as_rows(bench):
    results = bench.run(protocol="cross-db", dataset=TWO).results
    lines = render(results).split("across databases")[1].splitlines()
    scores = [f"{result.metrics['f1']:.4f}" for result in results]
    observers = [f"{result.second_observer.metrics['f1']:.4f}" for result in results[:2]]
    assert lines[1].split()[-2:] == TWO
    assert lines[3].split() == ["toy", *scores[:2]]
    assert lines[4].split() == ["synthetic-narrow", *scores[2:]]
    assert lines[5].split() == ["second", "observer", *observers]


def test_every_table_states_its_convention_and_the_other_observer(bench):
    choices = {"region": "image", "aggregate": "pooled", "observer": 2, "scale": 0.5}
    tables = str(bench.run(protocol="cross-db", dataset=TWO, **choices)).split("\n\n")
    assert len(tables) == 3
    for table in tables:
        assert "whole image, pooled over pixels, against observer 2, at scale 0.5" in table
        assert "first observer" in table


def test_altered_data_and_a_missing_observer_are_shown(bench):
    text = render([replace(bench.run().results[0], data_state="altered", second_observer=None)])
    assert "ALTERED DATA" in text
    assert "second observer (no images)" in text


def test_a_narrow_terminal_folds_the_table_and_loses_nothing(bench, monkeypatch):
    (result,) = bench.run().results
    monkeypatch.setenv("COLUMNS", "80")
    rows = [line for line in render([result]).splitlines() if line.startswith("dark")]
    assert len(rows) > 1
    assert max(map(len, rows)) <= 80
    assert all(f"{value:.4f}" in " ".join(rows) for value in result.metrics.values())
