"""A network's HTML page, used in a real browser."""

import shutil

import numpy as np
import pytest

import bnfastcore as bn
from bnfastcore._plots.page import contents

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<img src=x.png onerror=\"document.title='ran'\">",
    "--><!--</svg><style>body{display:none}</style>",
    "&lt;b&gt;&nbsp;$data ${x} \\N",
]


@pytest.fixture(scope="module")
def browser():
    programs = map(shutil.which, ("chromium-headless-shell", "chromium", "google-chrome"))
    if not (program := next(filter(None, programs), None)):
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a picture, and afterwards checks that it asked for nothing else and had no error."""
    page, path = browser.new_page(offline=True), tmp_path / "network.html"
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: complaints.append(error))
    # Whatever the page's policy had to block would be reported here.
    page.on("console", lambda message: complaints.append(message.text))

    def opened(picture):
        picture.save(path)
        page.goto(path.as_uri())
        return page

    yield opened
    assert page.title().startswith("A Bayesian network")
    page.close()
    assert (requests, complaints) == ([path.as_uri()], [])


def search(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def rows(page):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator("tbody tr").evaluate_all(script)


def test_markup_stays_text(opened):
    net = bn.fit(dict.fromkeys(MARKUP, MARKUP * 5), {MARKUP[1]: [MARKUP[0]]})
    page = opened(net.plot(evidence={MARKUP[0]: MARKUP[1]}))
    assert set(MARKUP) <= set(page.locator("#graph text").all_text_contents())
    assert f"{MARKUP[0]} = {MARKUP[1]}" in page.text_content("#legend")
    for name in (*MARKUP, MARKUP[1]):
        search(page, name)
        assert page.text_content("h2") == name
    cpt = net.cpt(MARKUP[1])
    assert page.locator("th:not(.given)").all_text_contents() == list(net.states[MARKUP[1]])
    for label, *numbers in rows(page):
        assert list(map(float, numbers)) == pytest.approx(list(cpt.pop((label,)).values()), 1e-3)
    assert not cpt
    assert [page.locator(tag).count() for tag in ("img", "script", "style")] == [0, 2, 1]


def test_two_thousand_variables_can_be_panned_searched_and_opened(opened):
    names = [f"gene {it}" for it in range(2000)]
    columns = dict(zip(names, np.random.default_rng(0).integers(0, 2, (2000, 30)), strict=True))
    parents = {names[it]: [names[it // 2], names[it - 1]] for it in range(3, 2000)}
    net = bn.fit(columns, parents)
    page = opened(net.plot())
    search(page, "NE 1234")
    node, frame = page.locator("#v1234"), page.locator("#graph").bounding_box()
    before = node.bounding_box()
    assert before["height"] > 20 and 0 < before["x"] < frame["width"] - before["width"]
    assert page.locator("#details li button").all_text_contents() == [
        *net.parents["gene 1234"],
        "gene 1235",
    ]

    page.locator("select").last.select_option("1")
    wanted = [(*given, *row.values()) for given, row in net.cpt("gene 1234").items() if given[1]]
    assert np.array(rows(page), float) == pytest.approx(np.array(wanted), 1e-3)

    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(380, 250)
    page.mouse.up()
    moving = node.bounding_box()
    page.wait_for_selector("#graph svg:not([style*=translate])")
    for now in (moving, node.bounding_box()):
        assert (now["x"] - before["x"], now["y"] - before["y"]) == pytest.approx((80, -50), abs=1)
    assert page.text_content("h2") == "gene 1234"  # a drag is no click

    page.mouse.wheel(0, -300)
    page.wait_for_function(f"() => v1234.getBoundingClientRect().width > {1.5 * before['width']}")


def test_a_click_opens_a_regression(opened):
    kind, x, noise = np.random.default_rng(0).normal(size=(3, 200))
    columns = {"kind": np.where(kind > 0, "a", "b"), "x": x, "y": 2 * x + noise, "z": kind > 1}
    net = bn.fit(bn.read_table(columns, numeric="gaussian"), {"y": ["kind", "x"], "z": ["kind"]})
    page = opened(net.cpdag().plot())
    page.click("#v2")
    for (label, *numbers), (given, fit) in zip(
        rows(page), net.regression("y").items(), strict=True
    ):
        wanted = [fit["intercept"], fit["coefficients"]["x"], fit["sd"]]
        assert ((label,), list(map(float, numbers))) == (given, pytest.approx(wanted, 1e-5))
    page.click("#details li button:text('kind')")
    assert "Joined, in no known direction" in page.locator("h3").all_text_contents()
    page.go_back()
    page.wait_for_selector("h2:text('y')")


def test_the_longest_tables_are_cut_and_say_so(opened, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_NUMBERS", 16)
    page = opened(bn.fit({name: [0, 1] for name in "abcd"}, {"d": ["a", "b", "c"]}).plot())
    search(page, "d")
    assert len(rows(page)) == 5
    assert "only the first 5 of the table's 8 rows" in page.text_content("#details")


def test_a_report_has_the_method_and_the_check_and_no_row(opened, tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    cause, outcome, kind, other = MARKUP
    table = {cause: x, outcome: x + x**2 + noise, kind: np.where(x + noise > 0, *MARKUP[:2])}
    net = bn.learn(table, method="exact", numeric="gaussian", tiers=[[cause], [outcome]])
    table[other] = [f"person {number}" for number in range(300)]
    page, check = opened(net.plot(data=table)), net.check(table)
    assert page.locator("#findings li").all_text_contents() == list(map(str, check.findings)) != []
    assert page.locator("article h3").first.text_content() == outcome
    assert "does not make the graph correct" in page.text_content("#method")
    assert f"tier 2{outcome}" in page.text_content("#options")
    assert "no variables of the network" in page.text_content("#notices")
    assert page.locator("img").evaluate_all("all => all.every(one => one.naturalWidth > 100)")
    assert [page.locator(tag).count() for tag in ("script", "style")] == [2, 1]
    search(page, outcome)
    assert page.text_content("#details h2") == outcome
    text = (tmp_path / "network.html").read_text()
    assert "person 1" not in text and not any(f"{value:.8f}"[:-1] in text for value in x)
    with pytest.raises(bn.Error, match=r"a \.html page"):
        net.plot(tmp_path / "report.png", data=table)
