import re
from dataclasses import fields
from pathlib import Path

import click
import pytest

import vesselbench
from vesselbench.cli.main import main
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.registry import load_registry

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}


def examples(page):
    return re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)


def undocumented(names, text):
    return [name for name in names if not re.search(rf"`{re.escape(name)}\b", text)]


def test_every_command_and_option_is_documented():
    for name, command in main.commands.items():
        section = PAGES["commands.md"].split(f"## `vesselbench {name}`")[1].split("\n## ")[0]
        options = [each.opts[0] for each in command.params if isinstance(each, click.Option)]
        assert undocumented(options, section) == []


def test_every_public_name_is_documented():
    registry = load_registry()
    names = [*vesselbench.__all__, *registry.by_hook, *PROTOCOLS]
    names += [name for catalogue in registry.by_hook.values() for name in catalogue.records]
    text = "".join(PAGES.values())
    imported = re.findall(r"\w+", " ".join(re.findall("from vesselbench import (.*)", text)))
    assert undocumented(set(names) - set(imported), text) == []
    assert (
        undocumented([field.name for field in fields(vesselbench.Result)], PAGES["python.md"]) == []
    )


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_plugin_examples_work_together(bench, install):
    frangi, *others = examples("plugins.md")
    assert frangi == (ROOT / "plugins/vesselbench_frangi/__init__.py").read_text("utf-8")
    install("manual", {f"example_{n}": source for n, source in enumerate(others)})
    bench.toy.rename(bench.data / "Clinic")
    run = bench.run(
        ["frangi", "two-layers"], dataset="clinic", budget="smoke", metric=["fpr", "sp"]
    )
    assert len(run.results) == 2
    for result in run.results:
        assert result.metrics["fpr"] == pytest.approx(1 - result.metrics["sp"])


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(examples("python.md")), {})
    printed = capsys.readouterr().out
    assert "second observer" in printed
    assert "unet - chance" in printed
