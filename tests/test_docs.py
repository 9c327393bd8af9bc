import re
import shlex
import shutil
import sys
from dataclasses import fields
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import vesselbench
from vesselbench.cli.main import main
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.registry import load_registry

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}
TOYS = {"drive": "toy", "stare": "toy", "tcddunet": "dark", "unet": "unbounded", "frangi": "dark"}
TOYS["steps=500"] = "lift=0.2"


def examples(page):
    return re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)


def undocumented(names, text):
    return [name for name in names if not re.search(rf"`{re.escape(name)}\b", text)]


def leaves(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_documented():
    for name, command in leaves(main):
        section = PAGES["commands.md"].split(f"## `vesselbench {name}`")[1].split("\n## ")[0]
        options = [each.opts[0] for each in command.params if isinstance(each, click.Option)]
        assert undocumented(options, section) == []


def commands(text, language):
    blocks = "".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
    return re.findall(r"(?m)^vesselbench (.*)", blocks.replace("\\\n", " "))


@pytest.mark.parametrize("page", [n for n, text in PAGES.items() if commands(text, "sh")])
def test_the_commands_run(maps, monkeypatch, page):
    """They run in order, with toys standing in for the real databases and the slow methods."""
    bench, here = maps.bench, maps.folder.parent
    monkeypatch.chdir(here)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("VESSELBENCH_DATA", str(bench.data))
    maps.save()
    maps.folder.rename("my-maps")
    shutil.copytree(bench.toy, "my-clinic")
    for folder in ("my-photos", "DRIVE/test/images"):
        Path(folder).mkdir(parents=True)
        for id in maps.levels:
            shutil.copy(bench.toy / f"{id}.png", f"{folder}/{id}_test.png")
    Path("my_net.py").write_text(examples("plugins.md")[0])
    if page == "commands.md":
        bench.run(["dark", "unbounded"], out="runs")
    for line in commands(PAGES[page], "sh"):
        words = shlex.split(re.sub(r"[\w=]+", lambda word: TOYS.get(word[0], word[0]), line))
        words += ["--dataset", "toy"] * (words[0] == "run" and "--dataset" not in words)
        words += ["--set", "steps=20"] * (words[:3] == ["run", "--method", "my_net.py:NET"])
        done = CliRunner().invoke(main, words)
        assert done.exit_code == 0, f"{line}: {done.output}"


def test_the_commands_that_need_a_network_or_a_cluster_parse():
    known = dict(leaves(main))
    lines = commands("".join(PAGES.values()), "console")
    assert lines
    for line in lines:
        (name,) = (name for name in known if line.startswith(f"{name} "))
        known[name].make_context(name, shlex.split(line.removeprefix(name)))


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
    _, frangi, *others = examples("plugins.md")
    assert frangi == (ROOT / "plugins/vesselbench_frangi/__init__.py").read_text("utf-8")
    install("manual", {f"example_{n}": source for n, source in enumerate(others)})
    bench.toy.rename(bench.data / "Clinic")
    run = bench.run(["frangi", "dark"], dataset="clinic", budget="smoke", metric=["fpr", "sp"])
    assert len(run.results) == 2
    for result in run.results:
        assert result.metrics["fpr"] == pytest.approx(1 - result.metrics["sp"])


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(examples("python.md")), {})
    printed = capsys.readouterr().out
    assert "second observer" in printed
    assert "unet - chance" in printed
