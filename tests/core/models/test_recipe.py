from dataclasses import replace

import pytest

from vesselbench import Method, Setting, VesselbenchError
from vesselbench.cases.checked import CheckedCase
from vesselbench.models import recipe
from vesselbench.models.recipe import Recipe, resolve_settings

RECIPE = Recipe("m", {"steps": 1}, "quick", 0, "cpu", "source")
CASE = CheckedCase(None, "photo", "fov", ("first", "second"), "verified")
ONE = Method("one", "", print, settings=[Setting("steps", 5, smoke=1), Setting("max_rate", 0.1)])
TWO = Method("two", "", print, settings=[Setting("steps", 7)])


def test_every_ingredient_changes_the_key(monkeypatch):
    changes = {"method": "n", "settings": {"steps": 2}, "budget": "full", "seed": 1}
    changes |= {"device": "cuda", "source": "edited"}
    files = {"photo_hash": "x", "fov_hash": "x", "label_hashes": ("x", "second")}
    keys = [RECIPE.key([CASE]), RECIPE.key([CASE, CASE])]
    keys += [replace(RECIPE, **{name: value}).key([CASE]) for name, value in changes.items()]
    keys += [RECIPE.key([replace(CASE, **{name: value})]) for name, value in files.items()]
    monkeypatch.setattr(recipe, "FOV_RULE_VERSION", -1)
    keys.append(RECIPE.key([CASE]))
    assert len(set(keys)) == len(keys)


def test_the_second_observer_does_not():
    assert RECIPE.key([replace(CASE, label_hashes=("first",))]) == RECIPE.key([CASE])


def test_a_change_reaches_every_method_that_has_the_setting_unless_one_is_named():
    changes = {"two.steps": "3", "steps": "9", "Max-Rate": "1"}
    expected = {"one": {"steps": 9, "max_rate": 1.0}, "two": {"steps": 3}}
    assert resolve_settings([ONE, TWO], "smoke", changes) == expected


@pytest.mark.parametrize(
    ("methods", "budget", "key", "message"),
    [
        ([ONE], "quik", "steps", "Did you mean 'quick'"),
        ([ONE], "quick", "step", "Did you mean 'steps'"),
        ([ONE, TWO], "quick", "two.max_rate", "Unknown setting 'max_rate'"),
        ([ONE], "quick", "on.steps", "Did you mean 'one'"),
        ([Method("bare", "", print)], "quick", "steps", "bare has no settings"),
    ],
)
def test_unknown_names(methods, budget, key, message):
    with pytest.raises(VesselbenchError, match=message):
        resolve_settings(methods, budget, {key: "1"})
