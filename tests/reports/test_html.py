"""The HTML report, in Chromium."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from epgate.common import bundled
from epgate.reports.html.lives import story
from support import user_cases
from support.browser import QUIET, chromium
from support.command import epgate, judged

HOSTILE = "<img src=x onerror=alert(1)> | a & b"
CLOSING = "</script><script>alert(2)</script><!--\x1b[31m\u202e"
FUSED = "layernorm/skip-gamma-fp16-constant-gamma"


@pytest.fixture(scope="module")
def browser():
    program = chromium(Path(os.environ["EPGATE_CACHE"]).with_name("chromium.lock"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser):
    """Opens a report. Whatever it fetches, alerts or complains of fails the test."""
    untoward, pages = [], []

    def open_page(file, **options):
        page, address = browser.new_page(offline=True, **options), Path(file).resolve().as_uri()
        page.on("request", lambda request: request.url.startswith(address) or untoward.append(request.url))
        page.on("dialog", lambda dialog: (untoward.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", untoward.append)
        page.on("console", lambda message: message.type == "error" and untoward.append(message.text))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not untoward


@pytest.fixture(scope="module")
def red(tmp_path_factory):
    """A run on three releases: a wrong Resize, a broken contract, a bug of 1.20.0 alone, a pass and an invalid case."""
    folder = tmp_path_factory.mktemp("red")
    image = np.arange(24, dtype=np.float32).reshape(1, 3, 4, 2)
    golden = image.repeat(2, 1).repeat(2, 2)
    golden[0, 4, 5, 1] = -7
    resize = """g (float[1,3,4,2] x) => (float[1,6,8,2] y) <float[4] scales = {1, 2, 2, 1}>
                { y = Resize(x, "", scales) }"""
    user_cases.case(folder / "cases" / HOSTILE, resize, {"x": image}, {"y": golden})
    user_cases.case(folder / "cases/mine/right")
    contract = user_cases.case(folder / "cases/mine/contract")
    (contract / "data.json").write_text(json.dumps({"rewrites": [{"levels": ["all"], "ops": {"Sub": 0}}]}))
    (user_cases.case(folder / "cases/mine/unreadable") / "model.onnx").write_bytes(b"no model")
    shutil.copytree(bundled.CORPUS / FUSED, folder / "cases" / FUSED, ignore=shutil.ignore_patterns("data.json"))
    (folder / "cases" / FUSED / "data.json").write_text('{"rtol": 0.05, "atol": 0.05}')
    builds = ("--build", "1.20.1", "--build", "1.19.2", "--build", "1.20.0")
    done = judged("run", folder / "cases", *builds, "-n", 0, "--html", folder / "r.html", to=folder / "r.json")
    assert done.code == 1
    return folder


@pytest.fixture(scope="module")
def picked(tmp_path_factory):
    """A green comparison with a proven pick, and one that needs a GPU."""
    folder = tmp_path_factory.mktemp("picked")
    (folder / "picks.txt").write_text("#22862\n#22875\n")
    cases = ("-k", "skip-gamma-fp16 or dds/placement-head", "--quick", "--picks", folder / "picks.txt")
    assert epgate("compare", "1.20.0", "1.20.1", *cases, "-n", 0, "--html", folder / "c.html").code == 0
    return folder


def finding(page, case):
    """Opens every finding, and returns the one that has the case."""
    for summary in page.locator("#regressions .finding > summary").all():
        if summary.evaluate("summary => !summary.parentElement.open"):
            summary.click()
    return page.locator("#regressions .finding").filter(has=page.get_by_role("button", name=case, exact=True))


def test_the_verdict_and_the_regressions_come_first(show, red):
    page = show(red / "r.html")
    expect(page.locator("h1")).to_have_text("FAILED regressions in 3 cases")
    expect(page.locator("#verdict")).to_contain_text("1 of the cases cannot be read")
    order = page.locator("main > *").evaluate_all("all => all.map(each => each.id)")
    assert order == ["verdict", "regressions", "invalid", "matrix", "timeline", "coverage", "builds"]

    wrong = finding(page, HOSTILE)
    expect(wrong.locator(".worst td")).to_have_text(["[0, 4, 5, 1]", "-7.0", "21.0", "28"])
    expect(wrong.locator("svg .op")).to_contain_text("Resize")
    expect(wrong.locator("figcaption")).to_have_text(["Golden", "Actual", "Difference"])
    lit = wrong.get_by_role("img", name="Difference").evaluate("""c => [...Array(48).keys()].filter(n =>
        c.getContext("2d").getImageData(n % 8 * c.width / 8, (n >> 3) * c.height / 6, 1, 1).data[0] > 99)""")
    assert lit == [4 * 8 + 5]
    rows = json.loads((red / "r.json").read_text())["results"]
    repeat = next(row["repeat"] for row in rows if (row["case"], row["build"]) == (HOSTILE, "1.20.0"))
    assert wrong.locator(".command code").inner_text() == repeat
    expect(finding(page, "mine/contract").get_by_role("img", name="Optimized graph, 1 node")).to_be_visible()


def test_the_matrix_is_searched_and_filtered_by_keyboard(show, red):
    page = show(red / "r.html")
    listed = page.locator("#cases .name")
    expect(listed).to_have_count(5)
    page.keyboard.press("/")
    page.keyboard.type("RESIZE differ")
    expect(listed).to_have_text([HOSTILE])
    page.keyboard.type(" nowhere")
    expect(page.locator("#found")).to_have_text("No case matches")
    page.locator("#reset").press("Enter")
    page.locator("#states button").first.press("Space")
    expect(listed).to_have_count(3)

    page.locator("#states button").last.press("Tab")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_accessible_name("layernorm on 1.20.0: 1 regression, 1 really ran")
    expect(listed).to_have_text([FUSED])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name=FUSED).locator(".command").first).to_contain_text("--build 1.20.0")
    address = page.url
    page.keyboard.press("Escape")
    expect(page.locator(":focus")).to_contain_text(FUSED)
    page.goto("about:blank")
    page.goto(address)
    expect(page.get_by_role("dialog", name=FUSED)).to_be_visible()


def test_the_timeline_follows_the_order_of_release(show, red):
    life = show(red / "r.html").locator(".life", has_text="layernorm")
    expect(life).to_contain_text("broken in 1.20.0, fixed in 1.20.1")
    assert life.locator(".track i").evaluate_all("all => all.map(i => i.className)") == ["passes", "fails", "passes"]


@pytest.mark.parametrize(
    ("marks", "told"),
    [
        ("x?x", "seen from a, still there"),
        (".?x?", "seen from c, last seen in c"),
        ("x?..x", "seen from a, fixed by c, broken in e, still there"),
    ],
)
def test_a_story_claims_no_more_than_was_seen(marks, told):
    assert story(marks, "abcde") == told


def test_untrusted_text_stays_text(show, red):
    data = json.loads((red / "r.json").read_text().replace('"1.19.2"', json.dumps(f"1.19.2{CLOSING}")))
    data["problems"] = [CLOSING]
    data["known_issues"] = {CLOSING: {"reason": CLOSING, "upstream": ["javascript:alert(3)", "https://example.com/a"]}}
    data["corpus"]["cases"][HOSTILE]["graph"]["nodes"][0]["op"] = CLOSING
    for row in data["results"]:
        if row["case"] == HOSTILE:
            row.update(known=CLOSING, detail=CLOSING, repeat=CLOSING)
    Path("r.json").write_text(json.dumps(data))
    assert epgate("report", "r.json", "--html", "r.html").code == 1
    assert not re.search("[\x1b\u202e]", Path("r.html").read_text())

    page, escaped = show("r.html"), r"</script><script>alert(2)</script><!--\x1b[31m\u202e"
    page.locator("#cases").get_by_text(HOSTILE, exact=True).click()
    dialog = page.get_by_role("dialog")
    assert dialog.locator("h2").inner_text() == HOSTILE
    for part in ("#verdict", "#builds", "dialog pre", "dialog .issue", "dialog .command", "dialog svg"):
        expect(page.locator(part)).to_contain_text(escaped)
    assert dialog.locator("a").evaluate_all("all => all.map(a => a.href)") == ["https://example.com/a"]
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert HOSTILE in show("r.html", java_script_enabled=False).locator("#unscripted").inner_text()


def test_both_themes_and_a_narrow_screen(show, red):
    page = show(red / "r.html", color_scheme="dark", viewport={"width": 360, "height": 700})
    red_of_the_page = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(red_of_the_page) < 40
    page.get_by_role("button", name="Light theme").click()
    assert page.evaluate(red_of_the_page) > 220
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_comparison_shows_its_findings_and_picks(show):
    Path("picks.txt").write_text("#22862\n#12403\n")
    arguments = ("1.20.0", "1.20.1", "layernorm", "-k", "skip-gamma-fp16", "--picks", "picks.txt", "--require-proven")
    done = judged("compare", *arguments, "-n", 0, "--html", "c.html")
    page = show("c.html")
    expect(page.locator("#verdict")).to_contain_text(re.compile("FAILED.*Every pick must be proven", re.DOTALL))
    expect(page.locator("#regressions")).to_have_count(0)
    expect(page.locator("#fixed .finding")).to_have_count(sum(f["change"] == "fixed" for f in done.data["findings"]))
    expect(page.locator("#picks .badge")).to_have_text(["✓ proven", "\N{EN DASH} not-run"])
    page.locator("#picks summary").first.click()
    page.locator("#picks").get_by_role("button", name=FUSED, exact=True).click()
    expect(page.locator("dialog .badge").first).to_contain_text("fixed")
    epgate("report", "results.json", "--html", "again.html")
    assert Path("again.html").read_text() == Path("c.html").read_text()


def test_a_run_with_no_rows_is_not_judged(show, red):
    data = json.loads((red / "r.json").read_text())
    Path("r.json").write_text(json.dumps({**data, "results": [], "builds": [], "complete": False}))
    assert epgate("report", "r.json", "--html", "r.html").code == 2
    page = show("r.html")
    expect(page.locator("h1")).to_have_text("NOT JUDGED")
    expect(page.locator("#verdict")).to_contain_text("incomplete")
    expect(page.locator("#found")).to_have_text("No case matches")


def test_the_document_stays_small_however_many_cases_there_are(show, red):
    data = json.loads((red / "r.json").read_text())
    rows = [row for row in data["results"] if row["case"] == HOSTILE]
    data["results"] = [{**row, "case": f"many/{n}", "regression": False} for n in range(2000) for row in rows]
    data["corpus"]["cases"] = {f"many/{n}": {"purpose": f"Case {n} says é. " * 50} for n in range(2000)}
    Path("r.json").write_text(json.dumps(data))
    epgate("report", "r.json", "--html", "r.html")
    assert Path("r.html").stat().st_size < 400_000
    page = show("r.html")
    expect(page.locator("#found")).to_have_text("2,000 cases")
    page.locator("#cases button").first.click()
    expect(page.locator("dialog .purpose")).to_contain_text("Case 0 says é.")
    page.keyboard.press("Escape")
    assert page.locator("*").count() < 700
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#cases li")).to_have_count(72)


def test_the_address_follows_the_build_and_back_closes_the_case(show, red):
    page = show(red / "r.html")
    page.locator("#cases").get_by_text(FUSED).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="1.19.2").click()
    expect(page).to_have_url(re.compile(r"#case=layernorm.*&build=1\.19\.2$"))
    page.go_back()
    expect(dialog).to_be_hidden()
    page.go_forward()
    expect(dialog.get_by_role("button", name="1.19.2")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"r\.html$"))


def test_a_filter_lists_the_cases_that_the_totals_count(show, red):
    page = show(red / "r.html")
    totals = page.locator("#totals div").all()
    assert len(totals) == 3
    for total in totals:
        page.locator("#states").get_by_role("button", name=total.locator("dt").inner_text()[2:]).click()
        expect(page.locator("#cases .badge")).to_have_text(
            [total.locator("dt").inner_text()] * int(total.locator("dd").inner_text())
        )
        page.locator("#reset").click()


def test_filters_and_theme_outlive_a_reload_and_back(show, red):
    page = show(red / "r.html", color_scheme="light")
    page.get_by_role("button", name="Dark theme").click()
    page.locator("#search").fill("mine/")
    page.locator("#states").get_by_role("button", name="pass").click()
    for leave_and_return in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave_and_return()
        expect(page.locator("#search")).to_have_value("mine/")
        expect(page.locator("#cases .name")).to_have_text(["mine/right"])
        expect(page.locator("#theme")).to_have_text("Light theme")


def test_a_case_of_a_finding_has_a_link_and_a_stale_link_says_so(show, red):
    page = show(red / "r.html")
    finding(page, FUSED).get_by_role("link", name="Link to this case").click()
    expect(page.get_by_role("dialog", name=FUSED)).to_be_visible()
    address = page.url
    page.goto(address.replace("build=1.20.0", "build=1.2.3"))
    expect(page.get_by_role("dialog")).to_contain_text("no build 1.2.3")
    page.goto(address.replace("skip-gamma", "gone"))
    expect(page.get_by_role("dialog")).to_contain_text("no such case")


def test_both_searches_read_the_same_text(show, red):
    page = show(red / "r.html")
    for search in page.get_by_role("searchbox").all():
        search.fill("RESIZE differ")
    expect(page.locator("#cases li")).to_have_count(1)
    expect(page.locator(".life")).to_have_count(1)


def test_backticks_mark_code_and_a_selection_leaves_the_case_open(show, red):
    data = json.loads((red / "r.json").read_text())
    data["corpus"]["cases"][FUSED]["purpose"] = "The input `<gamma>` is constant."
    Path("r.json").write_text(json.dumps({**data, "problems": ["`<b>` was interrupted"]}))
    epgate("report", "r.json", "--html", "r.html")
    page = show("r.html", viewport={"width": 1500, "height": 700})
    expect(page.locator("#verdict code")).to_have_text("<b>")
    page.locator("#cases").get_by_text(FUSED).click()
    expect(page.locator("dialog .purpose code")).to_have_text("<gamma>")
    page.locator("dialog .purpose code").hover()
    page.mouse.down()
    page.mouse.move(20, 300)
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(20, 300)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_an_unproven_pick_never_looks_green_and_fits_a_phone(show, picked, red):
    phone = {"viewport": {"width": 360, "height": 700}}
    page = show(picked / "c.html", **phone)
    expect(page.locator("h1")).to_contain_text("1 of 2 picks unproven")
    expect(page.locator("#verdict")).not_to_have_class("pass")
    row = page.locator("#picks tr", has_text="#22875")
    row.locator("summary").first.click()
    row.get_by_role("button").first.click()
    expect(page.locator("dialog .caveat")).to_contain_text("needs the lane tensorrt")
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.outerHTML.slice(0, 80))"
    assert page.locator("html, nav div, #picks .card").evaluate_all(cut) == []
    assert show(red / "r.html", **phone).locator("html, .wide, .label > span").evaluate_all(cut) == []


def test_coverage_names_the_ops_that_never_ran_and_shows_the_kernels_of_a_survey(show):
    cases = "fusion/maxpool-dilated-same-padding", "fusion/sum-of-scalars", "attention/attention-scores-alone"
    epgate("run", *cases, "--quick", "--build", "1.20.0", "--html", "run.html")
    section = show("run.html").locator("#coverage")
    expect(section).to_contain_text("2 of 4 ops really ran")
    expect(section).to_contain_text("No case about these really ran: Attention, Transpose")
    section.get_by_text("Ops that the cases are about").click()
    assert section.locator("tr", has_text="MaxPool").locator("td").all_inner_texts() == ["1", "1", "0"]
    epgate("coverage", *cases[:2], "--json", "survey.json")
    epgate("report", "survey.json", "--html", "survey.html")
    section = show("survey.html").locator("#coverage")
    section.get_by_text("Ops: 2").click()
    expect(section.locator("tr", has_text="Sum")).to_contain_text("float (13+)")
