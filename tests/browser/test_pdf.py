"""The book as one PDF."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from pypdf import PdfReader

from optarium.hosts.book.pdf import printing, write_pdf

TITLES = """(plots) => plots.map((plot) =>
  [".gtitle", ".xtitle"].map((name) => plot.querySelector(name).getBoundingClientRect().y))"""


def printed(site, path):
    with ThreadPoolExecutor() as pool:  # this thread has a Playwright of its own
        count = pool.submit(write_pdf, site, path, "Costs <b>&amp;").result()
    volume = PdfReader(path)
    assert len(volume.pages) == count
    return volume


def squashed(text):
    typeset = {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "’": "'"}
    return re.sub(r"\s", "", text).translate(str.maketrans(typeset))


def bookmarks(outline):
    for each in outline:
        yield from bookmarks(each) if isinstance(each, list) else [each]


def assert_whole(volume, chapters):
    texts = [squashed(page.extract_text()) for page in volume.pages]
    assert texts[0].startswith("Costs<b>&amp;")
    assert all(text.endswith(str(number)) for number, text in enumerate(texts[1:], 2))
    assert not [n for n, text in enumerate(texts, 1) if re.search(r"\\[(\[]|\\frac", text)]
    starts = {}
    for each in bookmarks(volume.outline):  # the appendices repeat the chapters' titles
        starts.setdefault(squashed(each.title), volume.get_destination_page_number(each))
    for each in chapters:
        title = squashed(each.title)
        assert texts[starts[title]].startswith(title)
        assert f"{title}{starts[title] + 1}" in "".join(texts[1:12])
        own = "".join(text for text in texts if re.search(f"{re.escape(title)}\\d+$", text))
        assert own.count("Astillofaninteractivefigure") == len(each.explorers)
    assert "Summary" in texts[starts["Summary"]]
    links = [link.get_object() for page in volume.pages for link in page.get("/Annots", ())]
    assert not [link for link in links if "127.0.0.1" in link.get("/A", {}).get("/URI", "")]
    jumps = [link["/Dest"][0] for link in links if "/Dest" in link]
    assert jumps and all(jump.get_object()["/Type"] == "/Page" for jump in jumps)


def test_a_chapter_has_its_contents_numbers_and_stills(
    chapters, site, browser, tmp_path, monkeypatch
):
    first = chapters[0]
    monkeypatch.setattr(printing, "_is_for_paper", lambda page: page == first.page)
    pdf_of, heights = printing._pdf_of, []

    def measuring(tab):
        heights.extend(tab.locator(".opt-plot:has(.xtitle):has(.gtitle)").evaluate_all(TITLES))
        return pdf_of(tab)

    monkeypatch.setattr(printing, "_pdf_of", measuring)
    assert_whole(printed(site, tmp_path / "book.pdf"), [first])
    assert heights and all(axis > title + 50 for title, axis in heights)


@pytest.mark.full
def test_the_whole_book(chapters, site, browser, tmp_path):
    assert_whole(printed(site, tmp_path / "book.pdf"), chapters)


def test_a_wrong_name_is_refused_before_the_build(cli, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    for name, cause in [("notes.md", "ends in .pdf"), (".", "is a folder")]:
        outcome = cli("book", "--out", tmp_path / "site", "--pdf", tmp_path / name)
        assert outcome.refused(cause)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.md"]
