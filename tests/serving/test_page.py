"""The page's jobs, in Chromium. A script error, or a request to another site, fails any test."""

import csv
import re

import pytest
from playwright.sync_api import expect

from reasoner import Reasoner
from reasoner.rules import RuleSet
from tests.generators import families
from tests.serving.running import serving

MARKUP = "<img src=x onerror=alert(1)>"
QUERY = "?x : borders(Portugal, ?x)"
expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda each: is_harmless(each) or faults.append(each.text))
        page.on(
            "request", lambda each: each.url.startswith(("http://127.0.0.1:", "blob:")) or faults.append(each)
        )
        yield page
    assert faults == []


def is_harmless(message):
    """The browser's own hints, and its note of a status that the page then shows."""
    return message.type not in ("error", "warning") or "Failed to load resource" in message.text


def ask(page, query):
    page.get_by_label("Query").fill(query)
    page.get_by_label("Query").press("Enter")


def names(page, status):
    return page.locator(f"tbody[data-status={status}] tr.pick td:first-child")


def settled(page):
    expect(page.locator("main h1")).to_be_attached()
    expect(page.locator(".loading, [aria-busy]")).to_have_count(0)


def standing(server):
    return [(each["words"], each["verdict"]) for each in server.got("verdicts")["verdicts"]]


def test_the_overview_leads_to_answers_in_one_click(page, server):
    page.goto(server.url)
    expect(page.locator(".figures")).to_contain_text("Entities1,359")
    expect(page.get_by_role("row", name="fusion in use")).to_contain_text(re.compile(r"\d+%.*\d+%0\.\d{3}"))
    page.get_by_role("link", name="Follow a relation").click()
    expect(names(page, "known").first).to_be_visible()
    page.go_back()
    page.get_by_role("group", name="The schema").get_by_role("link", name="Continent", exact=True).click()
    expect(names(page, "known")).to_have_count(6)


def test_the_editor_completes_names_and_marks_a_mistake_in_place(page, server):
    page.goto(f"{server.url}/#/ask")
    expect(editor := page.get_by_label("Query")).to_be_focused()
    page.keyboard.type("?x : bor")
    expect(page.get_by_role("option", name="borders")).to_be_visible()
    page.keyboard.press("Tab")
    expect(editor).to_have_value("?x : borders(")
    editor.fill('?x : borders("united ara')
    expect(page.get_by_role("option", name="United Arab Emirates")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(editor).to_have_value('?x : borders("United Arab Emirates"')
    ask(page, '?x : ?x.name != "𝒜𝒜" and\n  ?x.name != "𝒜𝒜" and boarders(?x, Chad)')
    expect(page.locator(".editor mark")).to_have_text("boarders")
    expect(page.get_by_role("alert")).to_contain_text('did you mean "borders"')


def test_answers_stand_apart_sort_and_download(page, server):
    page.goto(f"{server.url}/#/ask?top=10")
    ask(page, QUERY)
    expect(names(page, "known")).to_have_text(["Spain"])
    predicted = server.names(QUERY)[1:]
    expect(names(page, "predicted")).to_have_text(predicted)
    page.get_by_role("button", name="Score").click()
    expect(names(page, "predicted")).to_have_text(predicted[::-1])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        assert [row["?x"] for row in csv.DictReader(file)] == ["Spain", *predicted]


def test_a_proof_is_drawn_and_the_address_brings_it_back(page, server):
    fact = server.got("rule", id="borders(X,Y) <= borders(Y,X)")["predictions"][0]
    head, tail = fact["head"]["name"], fact["tail"]["name"]
    page.goto(f"{server.url}/#/ask")
    ask(page, QUERY)
    page.get_by_label("Why not ?x").fill("Peru")
    page.keyboard.press("Enter")
    expect(page.locator(".aside")).to_contain_text("The weakest link: Portugal borders Peru")
    ask(page, query := f'?x : borders("{head}", ?x)')
    page.get_by_role("button", name=f"Proof of {tail}", exact=True).press("Enter")
    for _ in "shown", "reloaded":
        expect(page.get_by_role("list", name="Proof")).to_contain_text("If Y borders X, then X borders Y.")
        expect(page.locator(".link.predicted line").first).to_have_css("stroke-dasharray", "6px, 4px")
        expect(page.locator(".link.stored line").first).to_have_css("stroke-dasharray", "none")
        expect(page.get_by_label("Query")).to_have_value(query)
        page.reload()
    page.go_back()
    expect(page.get_by_label("Query")).to_have_value(QUERY)
    expect(page.locator(".aside h2")).to_have_text("Peru")
    ask(page, "?c, count(?x) as n : in_continent(?x, ?c) order by n desc")
    page.get_by_role("button", name="Proof of Africa").click()
    expect(page.get_by_role("list", name="Proof")).to_contain_text("is in continent Africa")


def test_an_entity_is_found_and_its_neighbourhood_expands(page, server):
    page.goto(f"{server.url}/#/entity")
    page.get_by_label("Name").fill("portug")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Portugal")
    expect(page.locator(".pairs")).to_contain_text("area92,391")
    expect(page.locator(".cases li").first).to_contain_text("Portugal")
    drawing = page.get_by_role("group", name="The neighbourhood")
    before = drawing.locator(".node").count()
    drawing.get_by_role("link", name="Spain").press("Enter")
    expect(drawing.locator(".expanded")).to_be_focused()
    assert drawing.locator(".node").count() > before
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Spain")


def test_rules_filter_sort_and_open(page, server):
    page.goto(f"{server.url}/#/rules")
    page.get_by_label("Filter").fill("capital")
    page.get_by_label("Sort by").select_option("support")
    wanted = server.got("rules", text="capital", sort="support", top=25)["rules"]
    expect(page.locator("tr.pick button")).to_have_text([each["words"] for each in wanted])
    page.locator("tr.pick button").first.press("Enter")
    for part in ("Examples", "Counter-examples", "Predictions"):
        expect(page.get_by_role("region", name=part, exact=True).get_by_role("link").first).to_be_visible()
    page.get_by_label("Filter").fill("no such thing")
    expect(page.get_by_text("No rule passes")).to_be_visible()


def test_predictions_are_reviewed_by_key_and_by_click(page, server):
    page.goto(f"{server.url}/#/review?relation=borders")
    expect(page.get_by_label("Evidence")).to_contain_text("Rule: If")
    facts = page.locator(".cases .plain").all_inner_texts()
    page.keyboard.type("ajr")
    expect(page.locator(".cases .badge")).to_have_text(["accepted", "rejected"])
    assert standing(server) == [(facts[2], "rejected"), (facts[0], "accepted")]
    page.keyboard.press("u")
    expect(page.locator(".cases .badge")).to_have_text(["accepted"])
    page.get_by_role("button", name="Reject").first.click()
    expect(page.locator(".cases .badge")).to_have_text(["accepted", "rejected"])
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator(".cases .badge")).to_have_text(["rejected"])
    assert standing(server) == [(facts[1], "rejected")]
    page.get_by_role("link", name="Verdicts").click()
    page.get_by_role("row", name=facts[1]).get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No fact has been accepted or rejected")).to_be_visible()


def test_a_violation_is_mended_by_accepting_the_missing_fact(page, server):
    page.goto(f"{server.url}/#/review?tab=violations")
    first = page.locator(".cases h3").first.inner_text()
    page.locator(".cases .pick", has_text="not stored").first.get_by_role("button", name="Accept").click()
    expect(page.locator(".cases .accepted")).to_have_count(1)
    page.get_by_role("button", name="Check again").click()
    expect(page.locator(".cases h3").first).not_to_have_text(first)


def test_doubted_facts_are_reviewed_and_a_search_for_them_ends_with_the_server(page, tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(families(10))
    with serving(tmp_path, "--allow-writes") as server:
        page.goto(f"{server.url}/#/review?tab=doubts")
        expect(page.get_by_role("button", name="Start the search")).to_be_visible()
        server.posted("review/doubts", minutes=0.02)
        page.reload()
        expect(page.get_by_label("Evidence")).to_contain_text("This fact is stored.")
        first, *others = server.got("review/doubts")["cases"]
        page.keyboard.press("r")
        expect(page.locator(".cases .rejected")).to_have_count(1)
        assert standing(server) == [(first["facts"][0]["words"], "rejected")]
        assert server.got("review/doubts")["cases"] == others
        page.get_by_role("button", name="Search again").click()
        expect(page.get_by_role("progressbar")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_fits_a_narrow_screen_and_has_legible_colours(page, server, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    for address in ("", f"ask?q={QUERY}&proof=2", "entity?name=Chad", "rules", "review?relation=borders"):
        page.goto(f"{server.url}/#/{address}")
        page.reload()
        settled(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, address
        assert min(contrast(*each) for each in page.evaluate(COLOURS)) >= 4.5, address


COLOURS = """() => [...document.querySelectorAll("body :not(svg *, textarea, option, :disabled)")]
  .filter((each) => [...each.childNodes].some((node) => node.data?.trim()))
  .map((each) => {
    let under = each;
    while (getComputedStyle(under).backgroundColor.endsWith(", 0)")) under = under.parentElement;
    return [getComputedStyle(each).color, getComputedStyle(under).backgroundColor];
  })"""


def contrast(*colours):
    """WCAG's ratio."""

    def luminance(colour):
        shares = (int(each) / 255 for each in re.findall(r"\d+", colour)[:3])
        linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares)
        return sum(each * weight for each, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_a_workspace_from_its_empty_start_behind_a_token_to_a_hub_with_hostile_names(page, tmp_path):
    import pandas as pd

    with (
        serving(tmp_path / "new", REASONER_TOKEN="open-sesame") as server,
        Reasoner.open(tmp_path / "new") as kg,
    ):
        page.goto(server.url)
        for token in ("wrong", "open-sesame"):
            expect(page.get_by_role("alert")).to_have_count(int(token != "wrong"))
            page.locator("input[type=password]").fill(token)
            page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("reasoner load FILE")

        values = pd.DataFrame({"id": [MARKUP], MARKUP: [MARKUP], "serial": [2**53 + 1]})
        kg.load([(MARKUP, MARKUP, "b"), ("c", MARKUP, "d"), ("d", MARKUP, "c")], properties=values)
        page.get_by_role("button", name="Look again").click()
        expect(page.locator("main")).to_contain_text("reasoner train --model all")

        kg.save_rules(RuleSet().rescore(kg.graph).add(f'"{MARKUP}"(X,Y) <= "{MARKUP}"(Y,X)'))
        kg.define(MARKUP + "!", f'?x : "{MARKUP}"(?x, b)', forbid=True)
        asking = f'ask?q=?x : "{MARKUP}"(b, ?x)&proof=1', f'ask?q=?x : "{MARKUP}"("{MARKUP}?", ?x)'
        for address in (
            "",
            *asking,
            "entity",
            f"entity?name={MARKUP}",
            "rules",
            "review?tab=violations",
            "review",
        ):
            page.goto(f"{server.url}/#/{address}")
            page.reload()
            settled(page)
            expect(page.locator("main")).to_contain_text(MARKUP)
            expect(page.locator("main img")).to_have_count(0)
        expect(page.locator("main")).to_contain_text("reasoner serve --allow-writes")
        expect(page.get_by_role("button", name="Accept")).to_be_disabled()

        kg.load([(MARKUP, "has", f"n{each}") for each in range(100_000)])
        page.goto(f"{server.url}/#/entity?name={MARKUP}")
        expect(page.locator(".pairs")).to_contain_text("9007199254740993")
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".names li")).to_have_count(111)
        page.get_by_role("link", name="99,992 more").click()
        expect(names(page, "known")).to_have_count(25)
        assert page.locator("*").count() < 1000

    ask(page, "?x : has(?x, n1)")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
