"""The pages in a real browser, used as a maintainer would use them."""

import shutil
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import labelspec
from labelspec.report.pages import comparison_page, report_page
from tests.candidates.base.harmonic import FloatHarmonic
from tests.candidates.catalogue import FAULTY, in_process
from tests.support import check_small, path_graph, required_tool

pytestmark = pytest.mark.thorough

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
BOXES = "items => items.map(item => item.getBoundingClientRect().toJSON())"


class WrongNearTheEnd(FloatHarmonic):
    """One entry is wrong, and another is off by no more than rounding."""

    name = "<script>document.title = 'run'</script>"

    def harmonic(self, W, labeled, Y):
        scores = np.array(super().harmonic(W, labeled, Y)["scores"])
        scores[-2, -1] += 0.25
        scores[1, 0] = np.nextafter(scores[1, 0], 0)
        return {"scores": scores}


class WrongPast200(FloatHarmonic):
    def harmonic(self, W, labeled, Y):
        scores = np.array(super().harmonic(W, labeled, Y)["scores"])
        scores[[vertex for vertex in range(200, len(W)) if vertex not in labeled]] = 0
        return {"scores": scores}


def on_a_path(weights, columns=2):
    given = {"W": path_graph(*weights), "labeled": [0, len(weights)], "Y": [[1] * columns, [0] * columns]}
    return labelspec.replay({"op": "harmonic", "input": given}, in_process(WrongNearTheEnd))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    gate = {"baseline": tmp_path_factory.mktemp("gate") / "known.json", "frozen": True}
    labelspec.check(in_process(WrongNearTheEnd), update_baseline=True, **gate)
    return [
        labelspec.check(in_process(FAULTY["solve_counting:CapIsExclusive"]), frozen=True),
        labelspec.check(in_process(WrongNearTheEnd), **gate),
        labelspec.check(in_process(FloatHarmonic), frozen=True),
        check_small(
            "sklearn",
            only="pseudo_label",
            claims={"pseudo_label": {"weights": "unit", "threshold_one": False}},
            frozen=True,
        ),
    ]


@pytest.fixture(scope="module")
def browser():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which(required_tool("chromium")), args=QUIET) as browser,
    ):
        yield browser


@pytest.fixture(params=[1280, 390])
def show(browser, request, tmp_path):
    """Opens a page, and leaves a screenshot of it in the test's folder."""
    with browser.new_page(viewport={"width": request.param, "height": 800}) as page:
        page.set_default_timeout(5000)
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def opened(html):
            (tmp_path / "page.html").write_bytes(html)
            page.goto((tmp_path / "page.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= request.param
            assert (page.locator("script").count(), len(requests)) == (0, 1)
            return page

        yield opened
        page.screenshot(path=tmp_path / "page.png")


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def test_a_cause_leads_to_a_case_that_can_be_saved_and_replayed(reports, show, tmp_path):
    page = show(report_page(reports[0]))
    page.locator(".causes a").first.click()
    card = page.locator("article:target")
    assert card.locator("mark").first.inner_text() == "budget-exhausted"
    with page.expect_download() as download:
        card.get_by_text("Save this case").click()
    assert download.value.suggested_filename in card.locator(".command").inner_text()
    download.value.save_as(tmp_path / "case.json")
    again = labelspec.replay(tmp_path / "case.json", in_process(FAULTY["solve_counting:CapIsExclusive"]))
    assert again.failures[0].clause == "solve.budget"


def test_the_drawing_marks_the_wrong_vertex_and_hides_no_weight(show):
    page = show(report_page(on_a_path([1, 100000, 1, 100000, 3])))
    page.locator(".causes a").click()
    assert (page.locator("svg circle.wrong").count(), page.locator("svg circle.given").count()) == (1, 2)
    assert page.locator("svg .halo").all_text_contents().count("100000") == 2
    texts, circles = (page.locator(f"svg {kind}").evaluate_all(BOXES) for kind in (".halo:not(.wrong)", "circle"))
    assert not any(overlap(a, b) for a, b in combinations(texts + circles, 2))
    assert "wrong" in page.locator("figcaption").inner_text()


@pytest.mark.parametrize(("edges", "columns"), [(32, 2), (3, 52)])
def test_only_the_wrong_entry_is_marked_and_it_is_never_cut(edges, columns, show):
    page = show(report_page(on_a_path([1] * edges, columns)))
    (row,) = page.locator(".outputs tr:has(mark)").all()
    assert row.locator("th").inner_text().startswith(f"scores[{edges - 1}]")
    assert float(row.locator("mark").inner_text()) == pytest.approx(1 / edges + 0.25)
    row.scroll_into_view_if_needed()
    size = page.viewport_size
    assert all(box["right"] <= size["width"] and box["height"] < 100 for box in row.locator("td").evaluate_all(BOXES))


def test_a_large_failure_shows_the_neighbourhood(show):
    page = show(report_page(labelspec.check(in_process(WrongPast200), cases=5, max_size=300)))
    page.locator(".causes a").first.click()
    card = page.locator("article:target")
    assert card.locator("circle.wrong").count() == 1 < card.locator("circle").count() <= 10
    assert card.locator("svg text.wrong").count() == 2
    assert "vertex 200" in card.locator("figcaption").inner_text()


def test_each_failing_cell_leads_to_a_case_that_breaks_its_clause(reports, show):
    page = show(comparison_page(reports))
    clauses = set()
    for row in page.locator(".matrix tr:has(td.fail)").all():
        clauses.add(clause := row.locator("th").inner_text())
        for link in row.locator("td.fail").all():
            assert clause in page.locator(link.locator("a").get_attribute("href")).inner_text()
    assert "pseudo_label.distance-tie" in clauses
    page.locator("tr:has-text('pseudo_label.distance-tie') td.fail a").click()
    assert "nearest records" in page.locator("article:target").inner_text()


def test_names_stay_in_view_and_the_table_takes_the_keyboard(reports, show):
    page = show(comparison_page(reports * 3))
    panel = page.locator(".scroll")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert panel.evaluate("panel => panel === document.activeElement")
    panel.evaluate("panel => panel.scrollTo(10000, 10000)")
    assert min(panel.evaluate("panel => [panel.scrollLeft, panel.scrollTop]")) > 0
    (frame,) = panel.evaluate_all(BOXES)
    for name in ("thead th", "tbody th"):
        assert overlap(frame, panel.locator(name).evaluate_all(BOXES)[-1])


def test_columns_show_their_standing_and_every_word_is_explained(reports, show):
    page = show(comparison_page(reports))
    assert page.locator(".matrix thead span").all_inner_texts() == ["fail", "known failures", "pass*", "fail"]
    assert WrongNearTheEnd.name in page.locator("#candidate-2").inner_text()
    assert 'weights: "unit"' in page.locator(".matrix tr.op").last.inner_text()
    explained = page.locator("#words + dl").inner_text()
    assert all(word in explained for word in ("silent", "known", "unclaimed", "{}", "pass*"))
