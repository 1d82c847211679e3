import csv
import json
import re
import shutil
from html.parser import HTMLParser

import pandas as pd
import pytest

from odrace_ros import InputError
from odrace_ros.study import load, write_report
from odrace_ros.study.drawings import input_names
from odrace_ros.study.figures import Plots
from odrace_ros.study.report import as_csv

NAME = '=<script>alert("x")</script> $\\frac{$'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_of_a_study_is_whole_and_keeps_names_as_text(small_study, odrace, tmp_path):
    index = shutil.copytree(small_study, tmp_path / "study") / "study.json"
    index.write_text(re.sub('"(usual|small)"', lambda _: json.dumps(NAME), index.read_text()))
    done = odrace("report", "study", "--json")
    assert done.returncode == 0, done.stderr
    path = tmp_path / json.loads(done.stdout)["report"]
    page = Page(path)
    assert NAME in page.text and "script" not in dict(page.tags)
    images = [attributes for tag, attributes in page.tags if tag == "img"]
    assert all(image["src"].startswith("data:image/png") for image in images)
    names = [f"curve_{name}" for name in ("score", "fitness", "age", "churn", "links")]
    names += ["final_score", "final_fitness", "final_rsd", "best_network", "genome_flow"]
    assert {image["alt"] for image in images} == set(names)
    for name in names:
        assert (path.parent / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (path.parent / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    for name in ("runs", "summary", "curves", "comparisons", "transfers"):
        cells = {cell for row in csv.reader((path.parent / "tables" / f"{name}.csv").open()) for cell in row}
        assert "'" + NAME in cells and NAME not in cells


def test_one_run_has_a_report_with_no_comparisons(small_study, tmp_path):
    page = Page(write_report(load(next(small_study.glob("runs/*"))), tmp_path))
    assert "1 run " in page.text and "Comparisons" not in page.text and not re.search(r"\bnan\b", page.text)


def test_numbers_stay_numbers_in_csv():
    table = pd.DataFrame({"arm": ["-a", "@b", "c"], "level": [-1, "+x", 2], "score": [-1.5, 0, 1]})
    assert as_csv(table).split() == ["arm,level,score", "'-a,-1,-1.5", "'@b,'+x,0.0", "c,2,1.0"]


def test_the_two_kinds_of_fitness_never_share_an_axis_or_a_test(small_study, monkeypatch):
    monkeypatch.setattr("odrace_ros.study.measures.RATE_VARIANTS", {"racing-ppc-rem"})
    tables = load(small_study)
    plots = Plots(tables, "variant")
    for measure, variant in (("fitness", "odneat"), ("rate_fitness", "racing-ppc-rem")):
        assert [text.get_text() for text in plots.over_time(measure).legends[0].get_texts()] == [variant]
        assert [text.get_text() for text in plots.final(measure).axes[0].get_xticklabels()] == [variant]
    assert tables.compare("fitness", "rate_fitness", "rsd", by="variant").empty
    assert len(tables.compare("score", by="variant")) == 2


def test_a_report_replaces_nothing_but_a_report(small_study, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="is not empty"):
        write_report(load(small_study), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_inputs_are_named_by_source_and_bearing():
    from odrace_ros.world.layout import ITEM_A, LIGHT, Ring

    anatomy = f"{Ring(ITEM_A, 4)} {Ring(LIGHT, (-17, 17))} -> wheels"
    bearings = ["item a 0°", "item a 90°", "item a 180°", "item a -90°", "light -17°", "light 17°"]
    assert input_names(anatomy) == [*bearings, "energy"]
