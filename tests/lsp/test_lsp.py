"""`vdesign lsp`, over standard input and output with a real client."""

import random
import re
from pathlib import Path

import pytest
import pytest_lsp
from lsp_client import CURSOR, SERVER, Buffer
from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient, client_capabilities
from support import gun

from vdesign.base import resources

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

M2 = """gun "M2" {
  tl: 6
  bore: 12.7 mm
  technology: rifled
  barrel: very long
  action: heavy automatic
}
"""
HOUSE = """patch bayonets "Knives on guns" {
  add gun.options { row bayonet, knife { tl: 4 } }
  add gun.cost.bayonet: x 1.1 when bayonet
}
"""
BAYONET = f'import "house.wpn"\nwith bayonets\n{gun(options="bayonet")}'


async def start(client, capabilities):
    result = await client.initialize_session(types.InitializeParams(capabilities))
    client.server = result.capabilities


@pytest_lsp.fixture(config=SERVER, scope="module", loop_scope="module")
async def client(lsp_client: LanguageClient):
    await start(lsp_client, client_capabilities("visual-studio-code"))
    yield
    await lsp_client.shutdown_session()


@pytest_lsp.fixture(config=SERVER, loop_scope="module")
async def plain_client(lsp_client: LanguageClient):
    """Counts in bytes, as Helix does, and knows no Markdown."""
    general = types.GeneralClientCapabilities(position_encodings=["utf-8"])
    await start(lsp_client, types.ClientCapabilities(general=general))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def edit(client, tmp_path):
    """Open a file that is not on disk."""

    async def edit(text, name="ä b.wpn"):
        buffer = Buffer(client, (tmp_path / name).as_uri())
        buffer.problems = await buffer.type(text)
        return buffer

    return edit


def codes(diagnostics):
    return [each.code for each in diagnostics]


def text_at(location):
    line = Path(to_fs_path(location.uri)).read_text("utf-8").split("\n")[location.range.start.line]
    return line.strip()


async def test_diagnostics_follow_the_unsaved_text(edit, write):
    write("ä b.wpn", "not what the editor has")
    buffer = await edit(gun(ammo="solid, APCR"))

    (problem,) = buffer.problems
    assert (problem.code, buffer.at(problem.range)) == ("ammo-bore", "APCR")
    assert "hint: change the bore" in problem.message
    assert [buffer.at(each.location.range) for each in problem.related_information] == ["9 mm"]
    assert await buffer.type(gun(ammo="solid, AP")) == []
    assert await buffer.type("") == []


async def test_a_half_written_design_hides_no_other(edit):
    buffer = await edit(f'gun "New" {{\n  tl: 7\n  bo\n{gun(barrel="lng")}')
    assert {"unclosed-brace", "unknown-value"} <= set(codes(buffer.problems))


async def test_a_file_that_was_never_saved_is_checked_and_closing_clears_it(client):
    buffer = Buffer(client, "untitled:Untitled-1")
    assert codes(await buffer.type(gun(tl=2))) == ["out-of-range"]
    buffer.close()
    assert await buffer.diagnostics() == []


WIDE = '# \f \u2028\r\ngun "🔫 Größe 砲" { description: "😀😀"; barrel: l‸ng }'


async def check_positions(buffer):
    (problem,) = [each for each in await buffer.type(WIDE) if each.code == "unknown-value"]
    assert buffer.at(problem.range) == "lng"
    assert buffer.edited((await buffer.completions())["long"].text_edit).endswith("barrel: long }")
    assert ("barrel", "property") in await buffer.tokens()
    assert "the length of the barrel" in await buffer.hover()


async def test_positions_after_wide_characters_in_utf16(client):
    await check_positions(Buffer(client, "untitled:wide"))


async def test_positions_after_wide_characters_in_utf8(plain_client):
    buffer = Buffer(plain_client, "untitled:wide", "utf-8")
    await check_positions(buffer)
    assert "```" not in await buffer.hover()


async def test_editing_a_house_rule_updates_the_files_that_import_it(edit, write):
    write("house.wpn", HOUSE)
    designs, house = await edit(BAYONET), await edit(HOUSE, "house.wpn")
    assert designs.problems == await designs.diagnostics() == []

    assert await house.type(HOUSE.replace("tl: 4", "tl: 9")) == []
    assert codes(await designs.diagnostics()) == ["option-tl"]

    assert codes(await house.type(HOUSE.replace("1.1", "dear"))) != []
    (problem,) = await designs.diagnostics()
    assert designs.at(problem.range) == '"house.wpn"'
    assert problem.message.startswith("house.wpn:3: ")

    house.close()
    assert await designs.diagnostics() == []


async def test_an_import_that_changes_on_disk_is_read_again(client, edit, write):
    buffer = await edit(BAYONET)
    assert codes(buffer.problems) == ["no-file"]
    assert [each.method for each in client.registrations] == ["workspace/didChangeWatchedFiles"]

    event = types.FileEvent(write("house.wpn", HOUSE).as_uri(), types.FileChangeType.Created)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    assert await buffer.diagnostics() == []


async def test_legal_rounds_come_first(edit):
    """AP and HP are for bores under 20 mm, and APCR for the others (p. VE112)."""
    for bore, legal, illegal in (("9 mm", "HP", "APCR"), ("30 mm", "APCR", "HP")):
        buffer = await edit(gun(bore=bore, ammo="solid, ‸")[:-2], f"{bore}.wpn")
        offers = await buffer.completions(" ")

        objections = [offer.detail is not None for offer in offers.values()]
        assert objections == sorted(objections)
        assert offers[legal].detail is None
        assert "need a bore of" in offers[illegal].detail
        assert "yield" in offers["nuclear"].detail
        assert "solid" not in offers
        assert f"ammo: solid, {legal}\n" in buffer.edited(offers[legal].text_edit)


async def test_missing_inputs_come_first_and_given_ones_not_at_all(edit):
    buffer = await edit('gun "A" {\n  TL: 7\n  caliber: 9 mm\n  ‸\n}')
    assert list(await buffer.completions())[:2] == ["technology", "action"]
    assert not {"tl", "bore"} & (await buffer.completions()).keys()


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("‸", "launcher", "launcher"),
        ("mis‸", "missile", "missile"),
        ("rulebook ‸", "ve2", "rulebook ve2"),
        ("without gatling-rof, dice-‸", "dice-round-down", "without gatling-rof, dice-round-down"),
        ('import "ho‸"', "house.wpn", 'import "house.wpn"'),
        ('gun "B" like "‸"', '"M2"', 'gun "B" like "M2"'),
        ('gun "B" like ‸', '"M2"', 'gun "B" like "M2"'),
        ('gun "B" { tl: 7; bar‸', "barrel", 'gun "B" { tl: 7; barrel: '),
        ('gun "B" { bar‸: long }', "barrel", 'gun "B" { barrel: long }'),
        ('gun "B" { barrel: very l‸ }', "very long", 'gun "B" { barrel: very long }'),
        ('gun "B" { barrel: ‸ }', "long", 'gun "B" { barrel: long }'),
        ('gun "B" { barrel: short or ‸\n}', "long", 'gun "B" { barrel: short or long\n}'),
        ('gun "B" { expect we‸ }', "weight", 'gun "B" { expect weight }'),
        ('gun "B" { expect acc > 1 for ‸}', "AP", 'gun "B" { expect acc > 1 for AP}'),
        (
            "patch p {\n  replace gun.barrel_d‸\n}",
            "barrel_damage",
            "patch p {\n  replace gun.barrel_damage\n}",
        ),
        ("patch p {\n  remove gun.ammo.‸", "HEAT", "patch p {\n  remove gun.ammo.HEAT"),
        ("patch p { replace gun.ss = ‸ }", "bore", "patch p { replace gun.ss = bore }"),
    ],
)
async def test_completion(edit, write, typed, label, result):
    write("house.wpn", HOUSE)
    buffer = await edit(M2 + typed)
    assert buffer.edited((await buffer.completions())[label].text_edit) == M2 + result


async def test_an_input_that_a_patch_removes_is_not_offered(edit):
    text = "patch plain { remove gun.quality }\n" + gun(CURSOR)

    assert "quality" in await (await edit(text, "off.wpn")).completions()
    assert "quality" not in await (await edit(f"with plain\n{text}", "on.wpn")).completions()


async def test_completing_the_end_of_a_range_keeps_its_start(edit):
    buffer = await edit(gun(barrel=f"short..lo{CURSOR}"))

    offer = (await buffer.completions())["long"]

    assert buffer.edited(offer.text_edit) == gun(barrel="short..long")


async def test_a_formula_is_offered_rules_and_inputs_before_rows(edit):
    buffer = await edit(f"patch p {{ add gun.cost.more: x 2 when {CURSOR} }}")

    offered = list(await buffer.completions())

    assert offered.index("weight") < offered.index("bore") < offered.index("AP")


async def test_a_brace_in_a_comment_does_not_open_a_design(edit):
    buffer = await edit(gun().replace(" {", " # {\n{") + CURSOR)

    (hint,) = await buffer.hints()

    assert hint.position == types.Position(1, 1)


async def test_a_design_that_rests_on_a_broken_one_still_gets_offers(edit):
    text = 'missile "M" {}\nlauncher "L" like "Lost" { tl: 7; missile: "M"; action: ‸ }'
    assert "breechloader" in await (await edit(text)).completions()


async def test_a_profile_gets_help_from_its_game(edit):
    buffer = await edit('rulebook altwar\nprofile "A" {\n  attack: ‸\n}')
    assert "shaped charge" in await buffer.completions()
    assert "attack: " in await buffer.hover()

    await buffer.type(buffer.text.replace("attack: ", "attack: explosive; ‸"))
    offers = await buffer.completions()
    assert "damage" in offers and not {"attack", "bore", "minimize"} & offers.keys()


async def test_a_launcher_is_offered_its_kinds_of_round(edit):
    buffer = await edit(f'{M2}missile "Hydra" {{}}\nlauncher "Pod" {{ missile: ‸ }}')
    assert list(await buffer.completions()) == ['"Hydra"']


@pytest.mark.parametrize("typed", [gun("# which ‸"), gun(barrel="long # or ‸"), "# with ‸"])
async def test_nothing_is_offered_in_a_comment(edit, typed):
    assert await (await edit(typed)).completions() == {}


async def test_house_values_are_offered_even_while_the_header_is_broken(edit, write):
    write("house.wpn", HOUSE)
    text = BAYONET.replace("options: bayonet", "options: ‸")
    buffer = await edit(text)
    assert "bayonet" in await buffer.completions()
    await buffer.type(f"without\n{text}")
    assert "bayonet" in await buffer.completions()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (M2.replace("M2", "M‸2"), ["M2", "Malf", "72.6"]),
        (f'{M2}gun "B" like "M‸2" {{ barrel: short }}', ["very long barrel"]),
        (gun("chamb‸ers: 6"), ["a revolver's chambers", "default: 6", "only for revolvers"]),
        (gun(barrel="lo‸ng"), ["range: 0.75", "p. VE101"]),
        (gun("expect co‸st > $1"), ["base_cost × technology.cost", "p. VE108"]),
        ("without gatling-r‸of", ["20 shots a second", "p. VE107"]),
        ("patch p { replace gun.ss = rof_per_‸barrel }", ["400 mm", "patch gatling-rof"]),
    ],
)
async def test_hover(edit, text, shown):
    hover = await (await edit(text)).hover()
    assert [each for each in shown if each not in hover] == []


async def test_users_text_cannot_leave_the_hovers_code_block(edit):
    hover = await (await edit(gun(description="```").replace("Test", "‸Test"))).hover()
    assert hover.startswith("````text\n") and hover.endswith("\n````")


async def test_each_legal_design_has_its_damage_weight_and_cost_beside_it(edit):
    """12.7 × 1.05 dice; 12.7² × 0.25 × 1.2 × 1.5 lb, at $75 × 0.2 a pound (pp. VE104-108)."""
    (hint,) = await (await edit(M2 + gun(tl=2))).hints()
    assert hint.label == "13d+1 · 72.6 lb · $1,089"
    assert hint.position == types.Position(0, len('gun "M2" {'))


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [
        ('import "m2.wpn"\ngun "B" like "‸m2" {}', "m2.wpn", 'gun "M2" {'),
        ('import "m2.‸wpn"', "m2.wpn", 'gun "M2" {'),
        ('import "m2.wpn"\nlauncher "L" { missile: M‸2 }', "m2.wpn", 'gun "M2" {'),
        (BAYONET.replace("with bay", "with ‸bay"), "house.wpn", "patch bayonets"),
        (BAYONET.replace(": bayonet", ": reliable, kn‸ife"), "house.wpn", "add gun.options"),
        (gun(bore="9 mm").replace("bore", "cali‸ber"), "guns.wpn", "input bore"),
        ("patch p { replace gun.early_‸damage = 1 }", "guns.wpn", "rule early_damage"),
        ("patch p { replace gun.barrel.very l‸ong.power = 1 }", "guns.wpn", "| very long"),
        ("patch p { replace gun.ss = barrel.ra‸nge }", "guns.wpn", "column damage, range"),
        ('patch p { add gun { note n: "{bo‸re}" } }', "guns.wpn", "input bore"),
        ("kind sling { use wea‸pon }", "weapon.wpn", "part weapon"),
    ],
)
async def test_definition(edit, write, text, file, line):
    write("m2.wpn", M2), write("house.wpn", HOUSE)
    location = await (await edit(text)).definition()
    assert location.uri.endswith(f"/{file}")
    assert text_at(location).startswith(line)


async def test_a_small_family_is_run_and_a_vast_search_is_only_checked(edit):
    vast = gun("minimize cots", bore="3..900 mm by 0.001", barrel="any").replace("Test", "Vast")
    buffer = await edit(gun(tl="7..9") + vast)
    assert codes(buffer.problems) == ["unknown-stat"]

    assert await buffer.type(buffer.text.replace("cots", "cost")) == []
    assert [hint.label for hint in await buffer.hints()] == ["3 legal"]


async def test_a_family_is_offered_what_its_fixed_inputs_allow(edit):
    offers = await (await edit(gun(tl="3..9", ammo="solid or ‸"))).completions()
    assert offers["AP"].detail is None
    assert "need a bore of" in offers["APCR"].detail


async def test_definition_within_a_patch_that_is_off(edit):
    buffer = await edit(HOUSE.replace("when bay", "when b‸ay"))
    location = await buffer.definition()
    assert (location.uri, location.range.start.line) == (buffer.uri, 1)


async def test_a_shipped_rule_file_opens_clean_and_leads_on(client):
    path = resources.folder("rulebooks") / "guns.wpn"
    buffer = Buffer(client, path.as_uri())
    assert await buffer.type(path.read_text("utf-8").replace("= base_cost", "= base‸_cost")) == []
    assert text_at(await buffer.definition()).startswith("rule base_cost")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("very long", "very lng"),
        ("barrel:", "barel:"),
        ("gun", "gn"),
        ("12.7 mm", "12.7"),
        ("12.7 mm", "12.7 mmm"),
        ("tl: 6", "tl 6"),
        ("expect", "expct"),
        ('like "M2"', 'like "M22"'),
        ("gatling-rof", "gatling-rf"),
        ("lib/house.wpn", "lib/hose.wpn"),
        ("barrel_damage", "barrel_damge"),
    ],
)
async def test_a_quick_fix_mends_the_mistake(edit, write, right, wrong):
    write("lib/house.wpn", HOUSE)
    text = (
        f'import "lib/house.wpn"\nwithout gatling-rof\n{M2}gun "B" like "M2" {{ expect ss > 1 }}\n'
    )
    text += "patch p { replace gun.barrel_damage = 2 }" * (right == "barrel_damage")
    buffer = await edit(text.replace(right, wrong, 1))

    (fix,) = await buffer.fixes(buffer.problems[0].range)

    assert buffer.edited(*fix.edit.changes[buffer.uri]) == text


async def test_formatting(edit):
    buffer = await edit(M2.replace("bore: 12.7 mm", "Caliber:12.7mm") + "\n\n")
    assert buffer.edited(*await buffer.formatting()) == M2
    for text in (M2, M2[:-2]):
        await buffer.type(text)
        assert not await buffer.formatting()


async def test_semantic_tokens_go_on_past_a_mistake(edit):
    buffer = await edit(
        'gun "A" { bore: 9 mm } # one\npatch p {\n  remove ?\n  replace gun.x = 2 yd [VE1]\n}'
    )
    assert await buffer.tokens() == [
        ("gun", "keyword"),
        ('"A"', "class"),
        ("bore", "property"),
        ("9 mm", "number"),
        ("# one", "comment"),
        ("patch", "keyword"),
        ("p", "variable"),
        ("remove", "keyword"),
        ("replace", "keyword"),
        ("gun", "variable"),
        ("x", "variable"),
        ("=", "operator"),
        ("2", "number"),
        ("yd", "type"),
        ("[VE1]", "decorator"),
    ]


async def test_every_request_is_answered_at_any_point_of_typing(edit):
    """A request that fails raises here."""
    text = f"rulebook ve2\n{gun('expect weight < 9 lb # ünï', ammo='solid, AP')}{HOUSE}"
    buffer, chance = await edit(""), random.Random(1)
    for cut in chance.sample(range(len(text)), 60):
        rest = chance.choice(["", text[cut:], re.sub(".*", "", text[cut:], count=1)])
        await buffer.type(text[:cut] + CURSOR + rest)
        for offer in (await buffer.completions()).values():
            replaced = offer.text_edit.range
            assert replaced.start <= buffer.cursor <= replaced.end
            assert replaced.start.line == replaced.end.line
        await buffer.hover(), await buffer.definition(), await buffer.hints()
        await buffer.formatting(), await buffer.tokens()


def loadout(entry):
    return f'{M2}loadout "Jeep" {{\n  tl: 6\n  {entry}\n}}\n'


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        (f"wea{CURSOR}", "weapon", "weapon "),
        (f'weapon "{CURSOR}"', '"M2"', 'weapon "M2"'),
        (f'weapon "M{CURSOR}" {{}}', '"M2"', 'weapon "M2" {}'),
        (f'weapon "M2" {{ {CURSOR} }}', "mounting", 'weapon "M2" { mounting:  }'),
        (f'weapon "M2" {{ mounting: {CURSOR} }}', "door", 'weapon "M2" { mounting: door }'),
    ],
)
async def test_completion_in_a_loadout(edit, typed, label, result):
    buffer = await edit(loadout(typed))

    assert buffer.edited((await buffer.completions())[label].text_edit) == loadout(result)


async def test_a_fitting_before_its_tl_is_offered_last_with_the_reason(edit):
    buffer = await edit(loadout(f'weapon "M2" {{ stabilization: {CURSOR} }}'))

    assert "needs TL7" in (await buffer.completions())["full"].detail


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (f'weapon "M{CURSOR}2" {{}}', "12.7 mm rifled"),
        (f'weapon "M2" {{ mount{CURSOR}ing: door }}', "how it is aimed"),
        (f'wea{CURSOR}pon "M2" {{}}', "with its fittings"),
    ],
)
async def test_hover_in_a_loadout(edit, entry, words):
    assert words in await (await edit(loadout(entry))).hover()
