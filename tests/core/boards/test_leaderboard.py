import json
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import wilcoxon

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.cli.main import main

BASE = np.linspace(0.7, 0.8, 10)


@pytest.mark.parametrize(
    "options",
    [
        {"seed": [0, 1], "settings": {"lift": 0.2}},
        {"protocol": "kfold", "folds": 2, "region": "image", "scale": 0.5},
        {"protocol": "loo", "aggregate": "pooled", "seed": [3, 4]},
    ],
)
def test_an_entrys_command_gives_its_scores(keeper, options):
    (result,) = keeper.bench.run(**options).results
    keeper.add("dark")
    (path,) = keeper.folder.glob("entries/*/*.json")
    entry = json.loads(path.read_bytes())
    assert str(keeper.folder.parent) not in path.read_text("utf-8")
    command = [*shlex.split(entry["command"])[1:], *keeper.bench.options, "--json"]
    (again,) = json.loads(CliRunner().invoke(main, command).stdout)["results"]
    assert again["metrics"]["f1"] == pytest.approx(entry["scores"]["means"]["f1"], abs=1e-7)
    low, high = result.interval["f1"]
    assert f"| {result.metrics['f1']:.4f} | {low:.3f}–{high:.3f} |" in keeper.markdown
    shutil.rmtree(keeper.bench.data)
    assert vesselbench.check_boards(keeper.folder).entries == 1


def test_only_one_protocol_folds_and_convention_share_a_board(keeper):
    keeper.bench.run(["dark", "masker"], "cross-db")
    keeper.bench.run("dark", "official")
    keeper.bench.run("dark", "official", region="image")
    keeper.bench.run("dark", "loo")
    keeper.bench.run("dark", split="val")
    keeper.add(keeper.bench.out)
    boards = {path.name: len(list(path.iterdir())) for path in keeper.folder.glob("entries/*")}
    assert boards == {"official-toy": 2, "official-toy-region-image": 1, "loo-toy": 1}
    assert keeper.add("masker").written == []


def test_rows_are_ranked_and_tested_against_the_leader(keeper):
    wobble = np.random.default_rng(0).normal(0, 0.01, 10)
    worse = BASE - np.linspace(0.01, 0.03, 10)
    rows = {"close": BASE + wobble - wobble.mean() - 0.001, "best": BASE, "a-worse": worse}
    keeper.add([keeper.invented(name, scores) for name, scores in rows.items()])
    lines = [line.split(" | ") for line in keeper.markdown.splitlines() if "](entries" in line]
    assert [(line[0][3:].partition("]")[0], line[1], line[4][:3]) for line in lines] == [
        ("best", "1", "lea"),
        ("close", "2", "no "),
        ("a-worse", "3", "yes"),
    ]
    assert f"p={2 * wilcoxon(worse - BASE).pvalue:.2g}" in lines[2][4]


def test_the_classes_stay_apart_and_an_unknown_threshold_ranks_auc(keeper):
    unknown = keeper.rescored("theirs", threshold=None)
    keeper.add([*keeper.bench.run().results, keeper.rescored("mine"), unknown])
    vesselbench.add_claim("Paper", "toy", {"F1": "99.9"}, citation="Us 2020", boards=keeper.folder)
    tables = keeper.markdown.split("\n**")[1:]
    assert [table.count("](entries") for table in tables] == [1] * 4
    assert ["| F1 |" in table for table in tables] == [True, True, False, True]
    assert ["| Rank |" in table for table in tables] == [True, True, True, False]
    assert "Second observer" in tables[0]
    assert "Unverified data" in tables[0]
    assert "f1" not in (keeper.folder / "entries/official-toy/theirs-rescored.json").read_text()


def test_maps_of_unknown_training_are_listed_and_not_ranked(keeper):
    keeper.add(keeper.rescored("somebody", trained_on=()))
    assert "somebody-rescored.json) | – |" in keeper.markdown


def test_a_claim_carries_its_audit(keeper, real):
    words = ["leaderboard", "add", "--claim", "TCDDU-Net", "--dataset", "drive", "--citation", "Lv"]
    words += [f"--figure={each}" for each in ("acc=96.98", "se=82.58", "sp=98.38")]
    words += ["--data", str(real("drive").folder), "--boards", str(keeper.folder)]
    assert CliRunner().invoke(main, words).exit_code == 0
    assert "| 0.9698 | 0.8258 | 0.9838 | whole image |" in keeper.markdown


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"budget": "smoke"}, "smoke"),
        ({"synthetic": True}, "Synthetic"),
        ({"data_state": "altered"}, "altered"),
        ({"splits": {"stare": "val"}}, "development"),
        ({"method": "two\nlines"}, "method: holds characters"),
    ],
)
def test_an_unfit_result_stops_them_all(keeper, change, reason):
    with pytest.raises(VesselbenchError, match=f"bad-stare: .*{reason}"):
        keeper.add([keeper.invented("good", BASE), replace(keeper.invented("bad", BASE), **change)])
    assert not keeper.folder.exists()


def drop_image(entry):
    for part in (entry["scores"]["per_image"], entry["subjects"], entry["counts"]):
        del part["06"]
    entry["folds"][0].remove("06")


def lift_image(entry):
    entry["scores"]["per_image"]["06"]["f1"] += 0.03
    entry["scores"]["means"]["f1"] += 0.01


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda e: e["scores"]["means"].update(auc=0.999), "auc is given as 0.999"),
        (lambda e: e["second_observer"]["means"].update(f1=0.1), "observer's f1 is given as"),
        (lambda e: e["scores"]["per_image"].pop("05"), "they lack 05"),
        (lambda e: e["scores"]["per_image"]["05"].pop("auc"), "other metrics"),
        (lambda e: e["scores"]["per_image"]["05"].update(auc=float("nan")), "malformed"),
        (drop_image, "split default of toy: they lack 06"),
        (lift_image, "its counts give"),
        (lambda e: e["train"].append("toy/06"), "training images are not those"),
        (lambda e: e["subjects"].update({"05": "06"}), "subjects are not those"),
        (lambda e: e.update(splits={"toy": "other"}), "Unknown split"),
        (lambda e: e.update(splits={"toy": "all"}), "they lack 01, 02, 03"),
        (lambda e: e.update(region="image"), "belongs in entries/official-toy-region-image"),
        (lambda e: e.update(budget="smoke"), "smoke"),
        (lambda e: e.update(format=2), "Upgrade"),
        (lambda e: e.update(url="javascript:alert(1)"), "url: holds characters"),
        (lambda e: e.pop("command"), "command: Field required"),
    ],
)
def test_an_edited_entry_is_refused_with_its_file_and_the_reason(keeper, change, reason):
    keeper.add(keeper.bench.run().results)
    path, before = keeper.edit(change), keeper.markdown
    for call in (vesselbench.check_boards, vesselbench.build_boards):
        assert f"{path}: " in keeper.refusal(call)
        assert reason in keeper.refusal(call)
    assert keeper.markdown == before


def test_duplicates_and_replacements_are_refused(keeper):
    keeper.add(keeper.invented("first", BASE))
    with pytest.raises(VesselbenchError, match="very same scores"):
        keeper.add(keeper.invented("renamed", BASE))
    with pytest.raises(VesselbenchError, match="--overwrite"):
        keeper.add(keeper.invented("first", BASE + 0.1))
    keeper.add(keeper.invented("first", BASE + 0.1), overwrite=True)
    assert "0.8500" in keeper.markdown
    (path,) = keeper.folder.glob("entries/*/*")
    shutil.copy(path, path.with_name("copy.json"))
    assert "copy.json: It is a duplicate of" in keeper.refusal()


def test_a_database_without_a_plugin_must_agree_with_its_board(keeper):
    own = keeper.bench.toy.rename(keeper.bench.data / "clinic")
    keeper.add(keeper.bench.run(["dark", "masker"], dataset="clinic").results)
    for path in own.glob("06*"):
        path.unlink()
    with pytest.raises(VesselbenchError, match=r"unbounded-quick\.json: Its images are not those"):
        keeper.add(keeper.bench.run("unbounded", dataset="clinic").results)


def test_stale_pages_are_caught_and_others_files_kept(keeper):
    keeper.add(keeper.invented("first", BASE))
    path = keeper.edit(lambda entry: entry.update(note="New"))
    path.write_text(path.read_text(), "utf-16", newline="\r\n")
    assert "README.md: It is stale" in keeper.refusal()
    assert len(vesselbench.build_boards(keeper.folder).written) == 2
    (keeper.folder / "README.md").write_text(keeper.markdown, "utf-8", newline="\r\n")
    assert vesselbench.check_boards(keeper.folder).entries == 1
    (keeper.folder / "README.md").write_text("My project")
    assert "not ours to replace" in keeper.refusal(vesselbench.build_boards)
    path.write_text("{")
    assert "not JSON" in keeper.refusal()
