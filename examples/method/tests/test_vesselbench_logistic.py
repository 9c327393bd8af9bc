import vesselbench


def test_it_keeps_the_contract():
    assert all(check.passed for check in vesselbench.check_plugin("logistic"))


def test_it_learns(tmp_path):
    run = vesselbench.run(
        "logistic", "official", dataset="synthetic-wide", budget="smoke", out=tmp_path
    )
    assert (run.results[0].metrics["auc"] > 0.9, run.results[0].parameters) == (True, 6)
