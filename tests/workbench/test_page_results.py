"""Comparing and searching, in Chromium."""

import re

from browsing import NEEDS, PHONE
from playwright.sync_api import expect
from serving import LONG_SEARCH, eventually
from support import design, gun

import vdesign

pytestmark = NEEDS


def marked(tab):
    """The label of each marked row of the comparison, by its table."""
    script = """marks => marks.map(mark => [
        mark.closest("table").ariaLabel, mark.closest("tr").firstChild.textContent])"""
    return {tuple(each) for each in tab.region("Comparison").locator("mark").evaluate_all(script)}


def test_only_what_changed_is_marked_for_each_round(visit):
    """Quality bears on the price, Malf and Acc alone."""
    tab = visit.shipped("armory/cannon.wpn", "120mm tank gun")
    tab.press("Pin to compare")
    assert marked(tab) == set()

    tab.set("Quality", "cheap")

    assert {label for _, label in marked(tab)} == {"Quality", "Malf", "Acc", "Cost"}
    comparison = tab.region("Comparison")
    expect(comparison.get_by_label("Changed inputs").locator("td")).to_have_text(
        ["normal", "cheap"]
    )
    for name in ("APFSDS", "APFSDSDU", "HEAT", "canister"):
        heading = comparison.get_by_label(name, exact=True).locator("thead th")
        expect(heading).to_have_text([name, "Pinned", "Now"])
    for size in (tab.page.viewport_size, PHONE):
        tab.page.set_viewport_size(size)
        edges = comparison.locator("td").evaluate_all(
            "all => all.map(e => e.getBoundingClientRect().right)"
        )
        assert max(edges) <= size["width"]


def test_a_launchers_missile_is_compared(visit):
    tab = visit.tab()
    tab.start("launcher")
    tab.press("Pin to compare")
    tab.pick("Pod rocket")
    tab.set("Warhead", "HEAT")
    tab.pick("Rocket pod")

    assert {("Changed inputs", "Missile: Warhead"), ("Missile", "Damage")} <= marked(tab)


def test_a_profiles_tables_are_compared(visit):
    tab = visit.shipped("other-games/sixth-world.wpn", "Heavy pistol")
    tab.press("Pin to compare")

    tab.set("Pool", "12")

    assert ("Changed inputs", "Pool") in marked(tab) and len(marked(tab)) > 2


def test_rules_are_switched_and_compared_side_by_side(visit):
    """Lloyd raises a Gatling's rate for each barrel from 16.67 to 20 (p. VE107)."""
    tab = visit.opened(gun(bore="20 mm", action="electric gatling", barrels=6))
    tab.press("Pin to compare")
    tab.show("Rules")

    tab.page.get_by_role("radio", name="ve2").check()
    row = tab.region("Comparison").get_by_label("solid").get_by_role("row", name=re.compile("^RoF"))
    expect(row.get_by_role("cell")).to_have_text(["120", "100"])

    tab.page.get_by_role("checkbox", name="gatling-rof").check()
    expect(row.get_by_role("cell")).to_have_text(["120", "120"])


def test_the_odds_against_a_target_follow_each_edit(visit):
    tab = visit.shipped("armory/cannon.wpn", "120mm tank gun")
    target = tab.region("Target")
    target.get_by_text("Against a target").click()
    target.get_by_label("DR", exact=True).fill("1400")
    target.get_by_label("Armor").select_option("laminate")
    target.get_by_label("Range, in yards").fill("2000")

    for bore in ("120", "115"):
        tab.set("Bore", bore)
        odds = vdesign.versus(
            tab.text, dr=1400, armor="laminate", range=2000, only=["120mm tank gun"]
        )
        shot = next(each for each in odds.results if each.ammo == "APFSDS")
        row = target.get_by_role("row", name=re.compile("APFSDS 6d"))
        expect(row).to_contain_text(f"{100 * float(shot.chance):.1f}")
    expect(target.locator("figure rect.chance").first).to_be_visible()


def test_a_search_is_run_explained_renamed_and_kept(visit):
    tab = visit.tab()
    tab.start("search")
    best = vdesign.build(tab.text).designs[0]
    price = f"${best.lines[0]['cost']:,.0f}"

    tab.button("Run the search").click()
    expect(tab.figure("cost")).to_have_text(price)
    expect(tab.page.locator("#results")).to_be_focused()
    tab.figure("cost").click()
    expect(tab.region("Working")).to_contain_text("$")
    tab.set("Name", "Killer")
    expect(tab.page.locator("#sheet h2")).to_have_text("Killer")
    expect(tab.region("Ranking").locator("tbody tr")).to_have_count(10)
    tab.press("Keep this design")

    expect(tab.field("Name")).to_have_value("Killer 2")
    expect(tab.field("Name")).to_be_focused()
    expect(tab.field("Bore")).to_have_value(f"{best.inputs['bore']} mm")
    expect(tab.figure("cost")).to_have_text(price)


def test_a_design_is_aimed_near_a_real_weapon(visit):
    tab = visit.opened(gun(barrel="any", bore="5..12 mm by 0.1"))
    tab.press("+ Aim near")
    tab.page.keyboard.type("weight = 9.5 lb")
    tab.settle()

    tab.press("Run the search")

    expect(tab.page.locator("#sheet .summary")).to_have_text(design(tab.text).summary)
    expect(tab.page.locator("#sheet").get_by_role("table", name="Targets")).to_contain_text("9.5")
    tab.press("Keep this design")
    assert tab.text.count("near") == 1


def test_a_winner_that_rests_on_another_search_can_be_kept(visit):
    tab = visit.shipped("searches/anti-tank.wpn", "Tank hunter's tube")
    tube = vdesign.build(tab.text).designs[1]

    tab.button("Run the search").click()
    tab.press("Keep this design")

    expect(tab.field("Name")).to_have_value("Tank hunter's tube 2")
    expect(tab.page.locator("#sheet .summary")).to_have_text(tube.summary)
    tab.pick("Tank hunter")
    expect(tab.region("Search")).to_be_hidden()


def test_any_of_the_ranked_can_be_kept_at_phone_width(visit):
    tab = visit.tab()
    tab.page.set_viewport_size(PHONE)
    tab.start("search")
    (ranking,) = vdesign.search(tab.text).rankings
    expect(tab.button("Download…")).to_be_in_viewport(ratio=1)
    run = tab.button("Run the search").last
    expect(run).to_be_in_viewport(ratio=1)

    run.click()
    goal = tab.region("Ranking").get_by_role(
        "columnheader", name=re.compile("^cost", re.IGNORECASE)
    )
    box = goal.bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]
    tab.press("Keep no. 3")

    assert design(tab.text).lines == ranking.entries[2].design.lines
    expect(tab.region("Ranking")).to_be_hidden()


def test_a_large_family_and_a_failed_search_show_their_outcome(visit):
    tab = visit.opened(gun(bore="5..20 mm by 0.1"))
    tab.button("Run the search").click()
    tab.figure("max_range", line=150).click()
    expect(tab.region("Working")).to_contain_text("20 mm")

    tab.write(gun("where weight < 0.001 lb; minimize cost", bore="5..20 mm by 0.1"))
    tab.button("Run the search").click()

    expect(tab.region("Problems")).to_contain_text("weight")


def test_editing_goes_on_during_a_search_until_it_is_cancelled(visit):
    tab = visit.opened(LONG_SEARCH)
    tab.button("Run the search").click()
    eventually(visit.server.children)

    tab.write(gun())
    expect(tab.page.locator("#sheet h2")).to_have_text("Test")
    tab.button("Cancel").click()

    eventually(lambda: not visit.server.children())


def test_two_goals_draw_a_frontier_as_you_type(visit):
    """A wider bore always weighs more and does more damage, so all five are on it."""
    tab = visit.opened(gun("minimize weight; maximize damage_dice", bore="20..60 mm by 10"))

    expect(tab.region("Ranking").locator("circle")).to_have_count(5)
    expect(tab.page.locator("#sheet .summary")).to_contain_text("20 mm")
