import json
import re
import shutil
import statistics

import pytest

from mil_hand_detection.errors import InputError


@pytest.fixture
def evaluate(mil_hand, scene, tmp_path):
    def run(*more, truth=scene / "test.csv", test=scene / "test", report=tmp_path / "report"):
        inputs = "--train", scene / "train", "--labels", scene / "train.csv", "--test", test, "--truth", truth
        printed = mil_hand(
            "evaluate", *inputs, "--config", scene / "small.yaml", "--report", report, "--threads", 1, *more
        )
        return printed, json.loads((report / "results.json").read_text()), (report / "report.html").read_text()

    return run


def test_the_table_the_plots_and_the_page(evaluate, scene, tmp_path):
    printed, results, page = evaluate("--runs", 3, test=shutil.copytree(scene / "test", tmp_path / "<script>"))
    assert list(results["conditions"]) == ["given-recorded", "given-shuffled", "given-batch"]
    for condition in results["conditions"].values():
        pixels = condition["pixels"]
        assert condition["eer"]["mean"] < 10
        assert len(set(pixels["runs"])) > 1
        assert pixels["deviation"] == pytest.approx(statistics.stdev(pixels["runs"]))
    curve = results["conditions"]["given-recorded"]["learning_curve"]
    assert curve[-1] == {"frames": 80, "eer": results["conditions"]["given-recorded"]["eer"]["runs"][0]}
    assert re.search(r"\| given +\| recorded \| \d\.\d\d ± \d\.\d\d +\| \d\.\d\d ±", printed.out)
    assert "no joint states" in printed.err

    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(links) >= 3 + 8
    assert all(link.startswith("data:") for link in links)
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_the_first_run_is_train_and_detect_whatever_the_number_of_workers(mil_hand, evaluate, scene, tmp_path):
    assert evaluate("--runs", 2)[1] == evaluate("--runs", 2, "--threads", 2)[1]
    mil_hand("detect", scene / "test", "--model", scene / "model.mil", "--csv", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "report" / "detections-given-recorded.csv").read_text()


def test_truth_of_one_class_and_without_places_gives_a_message_not_a_number(evaluate, tmp_path):
    (tmp_path / "truth.csv").write_text("frame,present\n1,1\n3,1\n")
    printed, results, page = evaluate("--runs", 1, truth=tmp_path / "truth.csv")
    condition = results["conditions"]["given-recorded"]
    assert (condition["eer"], condition["roc"], condition["on_hand"]) == (None, None, None)
    assert condition["found"] == {"mean": 100, "deviation": None, "runs": [100]}
    assert "no frame without the hand" in printed.err
    assert "no frame without the hand" in page


def test_someone_elses_results_are_not_replaced(evaluate, tmp_path):
    (tmp_path / "results.json").write_text("{}")
    with pytest.raises(InputError, match="--overwrite"):
        evaluate(report=tmp_path)


def test_a_saved_model_scores_as_its_training_did_and_detects_as_detect_does(mil_hand, evaluate, scene, tmp_path):
    model, report = shutil.copy(scene / "model.mil", tmp_path / "<b>.mil"), tmp_path / "saved"
    test = "--test", scene / "test", "--truth", scene / "test.csv"
    printed = mil_hand("evaluate", "--model", model, *test, "--report", report)
    results = json.loads((report / "results.json").read_text())
    scored, trained = results["conditions"]["model"], evaluate("--runs", 1)[1]["conditions"]["given-recorded"]
    assert (results["model"], scored["found"]["mean"]) == (str(model), 100)
    assert [scored[name] for name in ("eer", "pixels", "roc")] == [trained[name] for name in ("eer", "pixels", "roc")]
    assert re.search(r"<b>\.mil \| 0\.00", printed.out)
    assert "&lt;b&gt;.mil" in (report / "report.html").read_text()
    mil_hand("detect", scene / "test", "--model", model, "--csv", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == (report / scored["detections"]).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either --train"),
        ("--train train --model model.mil", "either --train"),
        ("--model model.mil --runs 3", "are for --train"),
        ("--model test.csv", "not a mil-hand model"),
    ],
)
def test_it_takes_either_a_recording_to_learn_from_or_a_model(mil_hand, scene, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(scene)
    with pytest.raises(InputError, match=cause):
        mil_hand("evaluate", *arguments.split(), "--test", "test", "--truth", "test.csv", "--report", tmp_path)
