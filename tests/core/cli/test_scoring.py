import json
import shlex

import pytest
from click.testing import CliRunner

from vesselbench.cli.main import main


def invoke(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def score(maps, *options):
    return invoke("score", maps.folder, "--dataset", "toy", *maps.bench.options, *options)


def test_score_prints_the_table_or_the_same_numbers_as_the_call(maps):
    maps.save()
    (result,) = json.loads(score(maps, "--json").stdout)["results"]
    assert result["metrics"] == maps.score().metrics
    table = score(maps).stdout
    for words in (f"{result['metrics']['f1']:.4f}", "second observer", "default", "field of view"):
        assert words in table


def test_bad_files_are_named_together_and_no_score_is_printed(maps):
    maps.save(ids=["04", "05"])
    (maps.folder / "04.png").write_bytes(b"")
    (maps.folder / "05.png").write_bytes((maps.folder / "05.png").read_bytes()[:200])
    done = score(maps)
    assert (done.exit_code, done.stdout, done.stderr.count("Error:")) == (1, "", 1)
    for name in ("04.png", "05.png", "test images: 06"):
        assert name in done.stderr


def test_the_command_that_export_prints_gives_the_runs_numbers(bench, tmp_path):
    (run,) = bench.run(region="image").results
    done = invoke("export", "dark-official", "--store", bench.out, "--out", tmp_path / "my maps")
    command = shlex.split(done.stdout.partition("vesselbench ")[2])
    (result,) = json.loads(invoke(*command, "--data", bench.data, "--json").stdout)["results"]
    assert result["metrics"] == run.metrics


def test_a_named_score_can_be_compared_with_a_run(maps):
    maps.save()
    (run,) = maps.bench.run().results
    named = json.loads(score(maps, "--name", "mine", "--trained-on", "toy", "--json").stdout)
    arguments = ["compare", "mine", "dark", "--store", maps.bench.out]
    (found,) = json.loads(invoke(*arguments, "--json").stdout)["differences"]
    gain = named["results"][0]["metrics"]["f1"] - run.metrics["f1"]
    assert found["difference"] == pytest.approx(gain)
    assert f"{gain:+.4f}" in invoke(*arguments).stdout


def test_audit_keeps_the_digits_as_typed(bench):
    figures = ["--acc", "95.50", "--se", "0.800", "--sp", "98%"]
    done = invoke("audit", "--dataset", "toy", "--data", bench.data, *figures, "--json")
    tolerances = [each["tolerance"] for each in json.loads(done.stdout)["figures"].values()]
    assert tolerances == pytest.approx([1e-4, 1e-3, 1e-2])
