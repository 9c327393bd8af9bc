import pytest

from vesselbench import Setting, VesselbenchError

STEPS = Setting("steps", 100, smoke=1, minimum=1, maximum=5000)
RATE = Setting("rate", 0.1, full=1)
FLIPS = Setting("flips", True, full=False)
LOSS = Setting("loss", "bce", choices=("bce", "dice"))


def test_budgets_fall_back_to_the_default_and_keep_its_type():
    assert [STEPS.under(budget) for budget in ("smoke", "quick", "full")] == [1, 100, 100]
    assert FLIPS.under("full") is False
    assert repr(RATE.under("full")) == "1.0"


@pytest.mark.parametrize(
    ("setting", "text", "value"),
    [(STEPS, " 1e3 ", 1000), (STEPS, "2_000", 2000), (RATE, "3e-3", 0.003), (FLIPS, "No", False)],
)
def test_values_as_people_type_them(setting, text, value):
    assert repr(setting.parse(text)) == repr(value)


@pytest.mark.parametrize(
    ("setting", "text", "message"),
    [
        (STEPS, "1.5", "a whole number"),
        (STEPS, "1,000", "a whole number"),
        (STEPS, "0", "at least 1"),
        (STEPS, "1e9", "at most 5000"),
        (RATE, "nan", "a number"),
        (RATE, "", "a number"),
        (FLIPS, "maybe", "true or false"),
        (LOSS, "dise", "Did you mean 'dice'"),
    ],
)
def test_a_value_that_does_not_fit_says_what_would(setting, text, message):
    with pytest.raises(VesselbenchError, match=message):
        setting.parse(text)


@pytest.mark.parametrize("typed", ["b,a", "A, b", "a+b", "a b a", ["b", "a"]])
def test_a_list_of_choices_has_one_form_however_it_is_typed(typed):
    setting = Setting("parts", "c", choices=("a", "b", "c"), several=True)
    assert setting.parse(typed) == "a,b"
    for wrong in ["", "a,d"]:
        with pytest.raises(VesselbenchError, match="Choose from: a, b, c"):
            setting.parse(wrong)
