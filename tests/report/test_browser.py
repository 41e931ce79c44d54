"""Both pages as a person meets them, in Chromium."""

import pytest

from grader.model.classroom import Person
from grader.report.class_page.summary import ClassSummary
from grader.report.html import student_page
from tests.report.samples import arrows, classroom, curves, diagnosed, essay, grid, hostile, mixed_class, quiz, result

LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const written = [...document.querySelectorAll("main *")].filter((element) => element.textContent);
  return Math.min(...written.map((element) => {
    const ratio = light(getComputedStyle(element).color) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    ada = result(
        diagnosed(figures=(grid(), arrows(), curves())), quiz("ab-"), essay(), student="ada #1", name="Adé Quill"
    )
    rogue = hostile("<img src=x onerror=alert(1)>" + "w" * 150)
    summary = ClassSummary(classroom(missing=(Person(id="zed"),)))
    for each in (*mixed_class(250), ada, rogue):
        summary.add(each)
    summary.write(folder)
    (folder / "students" / ada.student).mkdir(parents=True)
    for name, each in {"students/ada #1/report.html": ada, "rogue.html": rogue}.items():
        (folder / name).write_text(student_page(each), encoding="utf-8")
    return folder


@pytest.fixture
def visit(page, out):
    """Opens a page, and fails the test on any error, dialog or request for another file."""
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    yield lambda name: page.goto((out / name).as_uri())
    assert not trouble


def column(page, number):
    return page.locator(f"#roll tbody tr > :nth-child({number})").all_inner_texts()


@pytest.mark.parametrize("name", ["students/ada #1/report.html", "rogue.html", "index.html"])
def test_reads_on_a_phone_in_light_and_dark(page, visit, name):
    page.set_viewport_size({"width": 340, "height": 700})
    visit(name)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


@pytest.mark.parametrize("name", ["rogue.html", "index.html"])
def test_the_policy_stops_a_script_that_got_in(page, out, name):
    page.set_content(
        (out / name).read_text(encoding="utf-8").replace("<main>", "<main><script>window.ran = 1</script>")
    )
    assert page.evaluate("window.ran") is None


def test_folded_failures_open_by_keyboard_and_in_print(page, visit):
    visit("students/ada #1/report.html")
    folded = page.get_by_text("Off by 0.")
    assert not folded.is_visible()
    page.emulate_media(media="print", color_scheme="dark")
    assert folded.evaluate("(element) => element.checkVisibility()")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    page.emulate_media(media="screen")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert folded.is_visible()


def test_sorting_covers_the_whole_class_and_puts_blanks_last(page, visit):
    visit("index.html")
    assert len(column(page, 1)) == 100
    for descending in (False, True):
        page.get_by_role("button", name="Score", exact=True).press("Enter")
        first_page = column(page, 3)
        page.get_by_role("button", name="Show more").press("Enter")
        scores = column(page, 3)
        assert scores[:100] == first_page
        assert scores[251:] == ["–", "–"]
        numbers = [float(score.rstrip("*")) for score in scores[:251]]
        assert numbers == sorted(numbers, reverse=descending)


def test_filters_lead_to_a_students_report(page, visit):
    visit("index.html")
    page.get_by_label("Find").fill("s0249")
    assert column(page, 1) == ["Pupil 249 (s0249)"]
    page.get_by_label("Find").fill("")
    page.locator("#group").select_option(label="Nothing handed in")
    assert column(page, 1) == ["zed"]
    page.locator("#group").select_option(label="turn: clockwise")
    assert set(column(page, 4)) == {"1.36"}
    page.get_by_label("Find").fill("quill ADE")
    page.locator("#roll tbody a").click()
    assert "First thing to fix" in page.inner_text("main")


def test_after_back_the_table_follows_the_filters(page, visit, expect):
    visit("index.html")
    page.locator("#group").select_option(label="turn: clockwise")
    page.get_by_label("Find").fill("quill")
    page.locator("#roll tbody a").click()
    page.go_back()
    expect(page.locator("#roll tbody tr")).to_have_count(1)
    assert page.locator("#group option:checked").inner_text() == "turn: clockwise"


def test_check_tables_sort(page, visit):
    visit("index.html")
    fold = page.locator("details", has_text="About ex2")
    fold.locator("summary").click()
    fold.get_by_role("button", name="Pass rate").click()
    rates = [int(text.split("%")[0]) for text in fold.locator("td").all_inner_texts()]
    assert rates == sorted(rates)
    assert len(set(rates)) > 1


def test_every_student_is_there_in_print_and_without_scripts(page, visit, browser, out):
    visit("index.html")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#roll tbody tr:visible").count() == 253
    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto((out / "index.html").as_uri())
        assert plain.locator("#roll tbody tr:visible").count() == 253
