"""The labs in the site's JupyterLite."""

import json
import shutil

import pytest
from playwright.sync_api import expect
from support.lite import Lab, said, served
from support.pages import coloured

from optarium.curriculum.projects import PROJECTS
from optarium.hosts.book.edition import Edition
from optarium.hosts.book.lite.site import write_lite
from optarium.lesson.master import read_master
from optarium.papers import chapter

STUDENTS = [f"student-{number}" for number in range(5)]
MISTAKES = {"import nunpy": "ModuleNotFoundError", "undefined_name": "NameError"}


def test_a_lab_runs_and_its_work_is_kept(chapters, address, visit, tmp_path):
    own, page = chapters[0], visit.page
    lab = Lab(page).open(address, own.lab.name).loaded()
    handed_out = ["".join(cell["source"]) for cell in json.loads(own.notebook())["cells"]]
    assert [cell["source"] for cell in lab.cells()] == handed_out

    (tmp_path / "mine.csv").write_bytes("café,x\n1,2\n3,4\n".encode("cp1252"))
    with page.expect_file_chooser() as chooser:
        page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(tmp_path / "mine.csv")
    lab.showing("mine.csv").command("application:close")
    lab.showing(own.lab.name)

    lab.run_all()
    plot = page.locator(".jp-OutputArea .js-plotly-plot").first
    plot.scroll_into_view_if_needed()
    expect(plot.locator(".main-svg").first).to_be_visible()
    assert coloured(plot) > 0
    page.set_viewport_size({"width": 1100, "height": 900})

    assert "needs SciPy" in lab.run("from scipy import stats\nfit = stats.norm()")
    assert "uses fit" in lab.run("fit.mean()")
    counted = "import numpy as np\nprint(np.bincount(np.array([0, 2, 2], np.int64)))"
    assert lab.run(counted) == "[1 0 2]\n"
    for code, error in MISTAKES.items():
        assert error in lab.run(code)

    assert "café" in lab.run("import optarium\nprint(optarium.read_table('mine.csv').names)")
    heights = page.locator(".js-plotly-plot").evaluate_all("all => all.map((p) => p.clientHeight)")
    assert min(heights) > 200, "a figure collapsed when the window was resized"

    last = lab.add("# typed just before the reload")
    page.reload()
    assert lab.loaded().cells()[last]["source"] == "# typed just before the reload"


def test_a_phone_gives_its_width_to_the_notebook(chapters, address, visit):
    visit.page.set_viewport_size({"width": 375, "height": 750})
    lab = Lab(visit.page).open(address, chapters[0].lab.name).started()
    lab.wait_for("jupyterapp.shell.leftCollapsed")
    assert visit.page.locator(".jp-Notebook").first.bounding_box()["width"] > 280


@pytest.mark.full
def test_run_all_and_then_every_solution(chapter, address, visit):
    lab = Lab(visit.page).open(address, chapter.lab.name)
    assert not any("not installed" in said(cell) for cell in lab.run_all())
    for question in read_master(chapter.master).questions():
        if question.stub and question.tests and not question.lab_only:
            assert "✓" in lab.run(f"{question.answer}\n{question.tests}"), question.id
    questions = f"chapter({chapter.slug!r}).assessed"
    asked = f"[q.expected(s, 'key') for q in {questions} for s in {STUDENTS}]"
    found = json.loads(lab.run(f"from optarium.papers import chapter\nprint({asked})"))
    wanted = [each.expected(name, "key") for each in chapter.assessed for name in STUDENTS]
    assert found == pytest.approx(wanted, rel=1e-6)


@pytest.mark.full
@pytest.mark.parametrize("project", PROJECTS, ids=lambda each: each.slug)
def test_a_project_runs(project, address, visit):
    visit.page.goto(f"{address}{project.document}.html")
    visit.page.locator("a[data-browser-lab]").click()
    assert Lab(visit.page).showing(f"{project.document}.ipynb").run_all()


@pytest.mark.full
@pytest.mark.parametrize("body", ["pass", "print(1)"])
def test_an_endless_loop_costs_a_restart_and_no_work(chapters, address, visit, body):
    page = visit.page
    lab = Lab(page).open(address, chapters[0].lab.name).started()
    index = lab.add(f"print('begun')\nwhile True:\n    {body}")
    lab.command("notebook:run-cell")
    expect(page.locator(".jp-OutputArea", has_text="begun")).to_be_attached()
    lab.command("notebook:interrupt-kernel")
    page.locator(".Toastify").get_by_role("button", name="Restart").click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    assert lab.started().run("print(6 * 7)") == "42\n"
    page.reload()
    assert "while True" in lab.loaded().cells()[index]["source"]


@pytest.mark.full
def test_python_has_its_files_and_packages_after_a_forced_reload(chapters, address, visit):
    lab = Lab(visit.page).open(address, chapters[0].lab.name).loaded()
    lab.write(0, "mine")
    with visit.page.expect_navigation():
        visit.context.new_cdp_session(visit.page).send("Page.reload", {"ignoreCache": True})
    lab.wait_for("navigator.serviceWorker.controller")
    assert chapters[0].lab.name in lab.started().run("import os\nprint(os.listdir())")
    assert lab.run("import networkx, openpyxl\nprint(len(networkx.path_graph(3)))") == "3\n"
    lab.run("import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1, 2])).show()")
    assert "application/vnd.plotly.v1+json" in lab.cells()[-1]["outputs"][0]["data"]
    pressed = "import ipywidgets as w\nb = w.Button(description='Go')\n"
    caught = "out = w.Output()\nb.on_click(out.capture()(lambda _: 1 / 0))\nw.VBox([b, out])"
    lab.run(pressed + caught)
    visit.page.get_by_role("button", name="Go", exact=True).click()
    expect(visit.page.locator(".jp-OutputArea", has_text="ZeroDivisionError").last).to_be_visible()


class Editions:
    """Two sites on one host, whose labs a test can change."""

    def __init__(self, folder, host, page):
        self.folder, self.host, self.page = folder, host, page

    def publish(self, title, site="one", course="", table=b"1.0"):
        notebook = json.loads(chapter("primer").notebook())
        notebook["cells"][0]["source"] = title
        labs = dict.fromkeys(("primer", "other"), json.dumps(notebook))
        edition = Edition(self.folder, labs, files={"t.json": table}, course=course)
        write_lite(self.folder / site / "lite", [], edition)

    def open(self, name="primer", site="one"):
        return Lab(self.page).open(f"{self.host}{site}/", f"{name}.ipynb").showing(f"{name}.ipynb")

    def draft(self, name, code):
        stored = json.dumps({"version": 1, "code": code, "passed": False})
        self.page.evaluate("([k, v]) => localStorage[k] = v", [f"optarium/primer/{name}", stored])

    def table(self):
        read = "jupyterapp.serviceManager.contents.get('t.json', {content: true, format: 'text'})"
        return self.page.evaluate(read)["content"]


@pytest.fixture
def editions(site, visit, tmp_path):
    for name in ("one", "two"):
        shutil.copytree(site / "_static" / "optarium", tmp_path / name / "_static" / "optarium")
    with served(tmp_path) as host:
        yield Editions(tmp_path, host, visit.page)


@pytest.mark.full
def test_a_new_edition_updates_only_what_is_untouched(editions):
    editions.publish("First")
    editions.open("other").page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    lab = editions.open()
    lab.write(lab.index("step"), "mine")
    editions.publish("Second", table=b"2.0")
    assert editions.open().cells()[0]["source"] == "First" and lab.source("step") == "mine"
    assert editions.table() == "2.0"
    lab.page.get_by_role("button", name="Open a fresh copy").click()
    assert lab.showing("primer-fresh-1.ipynb").cells()[0]["source"] == "Second"
    assert editions.open("other").cells()[0]["source"] == "Second"
    assert editions.open().source("step") == "mine"


@pytest.mark.full
def test_sites_and_courses_keep_their_own_files(editions):
    editions.publish("Book")
    editions.publish("Elsewhere", site="two")
    editions.open().write(0, "mine")
    assert editions.open(site="two").cells()[0]["source"] == "Elsewhere"
    editions.publish("Course", course="key")
    assert editions.open().cells()[0]["source"] == "Course"
    editions.publish("Book")
    assert editions.open().cells()[0]["source"] == "mine"


@pytest.mark.full
def test_drafts_carry_over_and_never_replace_work(editions):
    editions.publish("First")
    lab = editions.open()
    lab.write(lab.index("slope"), "mine")
    for name in ("step", "slope"):
        editions.draft(name, "drafted")
    assert (editions.open().source("step"), lab.source("slope")) == ("drafted", "mine")
    editions.draft("step", "drafted again")
    assert editions.open().source("step") == "drafted again"
    lab.write(lab.index("step"), "improved in the lab")
    editions.draft("step", "drafted a third time")
    assert editions.open().source("step") == "improved in the lab"


@pytest.mark.full
def test_a_tab_follows_what_another_has_saved(editions):
    editions.publish("First")
    first = editions.open()
    second = Lab(first.page.context.new_page()).open(f"{editions.host}one/", "primer.ipynb")
    second.loaded().write(0, "from the second tab")
    second.page.close()
    first.page.evaluate("dispatchEvent(new Event('focus'))")
    first.wait_for("jupyterapp.shell.currentWidget.model.toString().includes('the second tab')")
    first.write(1, "from the first")
    assert editions.open().cells()[0]["source"] == "from the second tab"
