import csv
import html
import io
import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from PIL import Image

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.cases.database import open_databases
from vesselbench.cli.main import main
from vesselbench.registry import load_registry
from vesselbench.reports.references import make_bibtex
from vesselbench.reports.revisiting import FALSE_POSITIVE_RATES, RECALLS, revisit

NAME = r"=a_b|<i>100%</i> & $x^2$ [y](z) \cmd"


def reported(maps, results, **options):
    return vesselbench.report(results, store=maps.bench.out, data=maps.bench.data, **options)


def test_two_commands_lead_from_maps_to_latex(maps):
    maps.save()
    score = ["score", str(maps.folder), "--dataset", "toy", "--name", "My net", *maps.bench.options]
    assert CliRunner().invoke(main, score).exit_code == 0
    report = ["report", "My net", "--format", "latex", "--store", str(maps.bench.out)]
    latex = CliRunner().invoke(main, report).stdout
    result = maps.score()
    assert rf"My net & unknown & {result.metrics['f1']:.4f} $\pm$ {result.sd['f1']:.3f} &" in latex
    assert all(word in latex for word in (r"\toprule", "second observer", "threshold is unknown"))


def test_a_name_stays_text_in_every_format(maps):
    maps.save()
    report = reported(maps, maps.score(name=NAME))
    assert list(csv.reader(io.StringIO(report.text("csv"))))[1][0] == f"'{NAME}"
    markdown = MarkdownIt().enable("table").render(report.text("markdown"))
    for page in (markdown, report.text("html")):
        assert html.unescape(re.search("<td>([^<]*)</td>", page)[1]) == NAME
        assert "<i>" not in page
    assert (
        r"=a\_b\textbar{}\textless{}i\textgreater{}100\%\textless{}/i\textgreater{} \& "
        r"\$x\textasciicircum{}2\$ {[}y{]}(z) \textbackslash{}cmd & "
    ) in report.text("latex")


def test_conventions_never_share_a_table_and_namesakes_are_told_apart(maps):
    for options in ({}, {"settings": {"lift": 0.3}}, {"region": "image"}, {"protocol": "loo"}):
        maps.bench.run(**options)
    text = str(reported(maps, "dark"))
    assert text.count("\n## ") == 3
    for words in (
        "| dark, lift=0.3 |",
        "on 3 images of 3 subjects of toy (split default: 04, 05, 06)",
        "inside the field of view (the database's masks), against observer 1, at native size",
        "over the whole image",
        "Each of 6 subjects is left out in turn from 6 images of toy",
        "maximises pooled F1",
    ):
        assert words in text


@pytest.mark.parametrize("aggregate", ["mean", "pooled"])
@pytest.mark.parametrize("source", ["run", "logits", "export"])
def test_the_curves_enclose_the_scores_and_the_overlays_hold_the_counts(maps, source, aggregate):
    bench, options = maps.bench, {"aggregate": aggregate, "scale": 0.5}
    if source == "logits":
        maps.save("{}.npy", lambda levels: (128.0 - levels) / 20)
        result = maps.score(name="mine", invert=True, threshold=0.3, **options)
    else:
        (result,) = bench.run(**options).results
    if source == "export":
        vesselbench.export(result, maps.folder, store=bench.out)
        result = maps.score(name="mine", **options)
    (database,) = open_databases(load_registry().datasets, ["toy"], bench.data)
    seen = revisit(result, database, bench.out, "f1", rising=True)
    areas = (
        np.trapezoid(seen.curves[0], FALSE_POSITIVE_RATES),
        np.trapezoid(seen.curves[1], RECALLS),
    )
    assert areas == pytest.approx((result.metrics["auc"], result.metrics["ap"]), abs=0.003)
    best, _, worst = sorted(result.per_image, key=lambda id: -result.per_image[id]["f1"])
    assert [
        [e.id, (e.truth & e.predicted).sum(), (e.predicted > e.truth).sum()] for e in seen.extremes
    ] == [[id, *result.counts[id][0][:2]] for id in (best, worst)]


def test_a_folder_gets_everything_and_nothing_is_replaced_unasked(maps, tmp_path):
    report = reported(maps, maps.bench.run(["dark", "masker"]).results)
    paths = report.write(tmp_path / "paper")
    assert {path.suffix for path in paths} == {
        ".md",
        ".csv",
        ".tex",
        ".html",
        ".bib",
        ".png",
        ".pdf",
    }
    pictures = re.findall(r"!\[\]\((.*)\)", (tmp_path / "paper/report.md").read_text("utf-8"))
    assert len(pictures) == report.text("html").count('src="data:image/png') == 5
    with Image.open(tmp_path / "paper" / pictures[1]) as overlay:
        assert overlay.size == (283, 250)
    paths[0].write_text("my edits")
    with pytest.raises(VesselbenchError, match="--overwrite"):
        report.write(tmp_path / "paper")
    assert paths[0].read_text() == "my edits"
    assert report.write(tmp_path / "table.tex")[0].read_text("utf-8") == report.text("latex")


@pytest.mark.parametrize("loss", ["maps", "data", "change"])
def test_figures_are_never_drawn_from_other_files_than_were_scored(maps, caplog, loss):
    maps.save()
    result = maps.score(name="mine")
    if loss == "change":
        maps.save(change=lambda levels: levels // 2)
    else:
        shutil.rmtree(maps.folder if loss == "maps" else maps.bench.toy)
    page = reported(maps, result).text("html")
    assert ("<img" in page, "<td>mine" in page, "no figures" in caplog.text) == (False, True, True)


def test_every_built_in_citation_has_its_entry():
    registry = load_registry()
    citations = [r.citation for each in registry.by_hook.values() for r in each.records.values()]
    bibtex = make_bibtex(citations, registry)
    assert bibtex.count("@") == bibtex.count("author =") == 14
    others = make_bibtex(["Li 2020, 5% of {x", "Li 2020, another"], registry)
    assert re.findall(r"@misc\{(\w+),", others) == ["li2020", "li2020x"]
    assert r"5\% of \{x" in others
