import pytest

from vesselbench import VesselbenchError
from vesselbench.registry import load_registry

HEAD = "from vesselbench import *\n"


def offering(name, hook="vesselbench_methods", decorator="@hookimpl"):
    return f"{HEAD}{decorator}\ndef {hook}():\n    return [Method({name!r}, 'mine', print)]\n"


def test_the_built_in_plugins_load_cleanly():
    registry = load_registry()
    assert registry.problems == []
    assert {"unet", "tcddunet"} <= set(registry.methods.records)
    assert {"drive", "stare", "chase", "hrf", "fives"} <= set(registry.datasets.records)
    assert " ".join(registry.metrics.records) == (
        "acc se sp ppv npv f1 iou g mcc auc ap cldice hd95 nsd betti0 betti1 cal se_thin se_thick"
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "implements none of"),
        (offering("x", hook="vesselbench_method"), "Did you mean 'vesselbench_methods'"),
        (offering("x", hook="vesselbech_methods"), "Did you mean 'vesselbench_methods'"),
        (offering("x", decorator=""), "lacks the @hookimpl"),
        (offering("x", hook="vesselbench_metrics"), "a Method where a Metric belongs"),
        (f"{HEAD}Setting('steps', 0, minimum=1)", "steps must be at least 1"),
        (f"{HEAD}Metric('m', '', 'masks', print)", "must take Confusion"),
        (offering("../x"), "may hold only"),
        (offering("UNet"), "is taken by vesselbench"),
        (f"{HEAD}@hookimpl\ndef vesselbench_methods():\n    1 / 0", "ZeroDivisionError"),
        (f"{HEAD}@hookimpl\ndef vesselbench_methods(extra):\n    pass", "extra"),
    ],
)
def test_a_bad_plugin_is_named_and_the_rest_load(install, source, cause):
    install("a-bad-one", {"bad_plugin": source})
    install("a-good-one", {"good_plugin": offering("good")})
    registry = load_registry()
    (problem,) = registry.problems
    assert "a-bad-one" in problem
    assert cause in problem
    assert registry.methods["good"].summary == "mine"
    assert registry.methods["unet"].summary != "mine"


def test_plugins_with_one_entry_point_name_are_both_loaded_and_named(install):
    install("first", {"first_plugin": offering("one")}, {"same": "first_plugin"})
    install("second", {"second_plugin": offering("two")}, {"same": "second_plugin"})
    registry = load_registry()
    (problem,) = registry.problems
    assert "first" in problem
    assert "second" in problem
    assert {"one", "two"} <= set(registry.methods.records)


def test_what_a_plugin_prints_stays_off_standard_output(install, capsys):
    install("loud", {"loud_plugin": offering("loud") + "print('hello')"})
    load_registry()
    assert capsys.readouterr() == ("", "hello\n")


def test_names_match_in_any_case_or_get_the_nearest():
    datasets = load_registry().datasets
    assert datasets["DRIVE"].name == "drive"
    with pytest.raises(VesselbenchError, match="Did you mean 'chase'"):
        datasets["CHASE_DB1"]
