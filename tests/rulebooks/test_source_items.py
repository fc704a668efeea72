"""Every item of Lloyd's document is a patch, an erratum or an editorial remark in the rulebooks."""

import re
from collections import Counter

import pytest
from support import ROOT

from vdesign.base.source import Source
from vdesign.syntax import declarations as d
from vdesign.syntax.files import parse_file
from vdesign.syntax.reader import read_declarations

SOURCE = ROOT.parent / "shared/sources/lloyd-weaponry-additions.txt"

# The items in the document's order: the page, with * where it marks official errata, and what
# accounts for the item.
LEDGER = """
    97 dice-round-down | 98 thrower-range | 99 thrower-snap-shot | 99* erratum
    100 counterweight-shot | 100 stone-volume | 100 thrower-crew | 101 editorial
    102* erratum | 102* erratum | 103 liquid-propellant-malf | 104 early-gun-damage
    105 early-gun-range | 105 chem-doses | 105 editorial | 106* erratum
    107 long-muzzleloaders | 107* erratum | 107 gatling-rof | 107 starshell | 107* erratum
    108 electromag-wps | 108 custom-rounds | 108* erratum | 108 electromag-cps
    109 power-barrel-length | 109 gravitic-power
    111 editorial | 111 electrothermal-rounds | 111* erratum
    112 impaling-rounds | 112 editorial | 112 aphd | 112* erratum | 112* erratum
    112 orbital-missiles | 113* erratum | 113* erratum | 113* erratum
    114* erratum | 114 erratum | 114 gravity-ripple-guidance | 114* erratum | 114 bombing
    115 gravity-ripple-guidance | 115 dense-minefields | 116 magnetic-mines
    117* erratum contragrav-missile-speed | 117 bus-warheads | 117* erratum | 117 editorial
    117 smart-mines | 118* erratum | 118 editorial | 119* erratum | 120* erratum
    121 light-launchers | 122 ftl-beam-cost | 122 ftl-beam-range
    123 laser-autofire | 123 sonic-environment | 123 paralysis-conductive-armor
    123 gas-guns minimum-stock-weight
    124 disintegrator-ignores-armor | 124 hand-empty-weight hand-crossbow-weight | 124 hand-max-acc
    125* erratum | 125* erratum | 125* erratum | 125* erratum | 125 realistic-xray-range
    126* erratum | 126 laser-rof-weight | 126 flamer-snap-shot | 126* erratum
    126 recoil-technology | 126 beam-recoil | 127* erratum | 127 rainbow-cost

    99a one-shot-railguns | 103a ammunition-malf | 107a greek-fire | 108a nuclear-weapons
    109a momentum-per-shot
    110 other-ammunition aphp-half-damage weak-expanding-bullets realistic-plasma-lance
    110a multiple-projectiles | 110a bomb-pumped-lasers | 112a asat-pellets
    113a ref-explosives cinematic-explosives
    114a guided-shells gravity-homing radionavigation-guidance | 115a bombing
    118a liquid-projectors | 118a liquid-projectors | 118a liquid-projectors
    119a missile-endurance editorial
    123a contact-range plasma-fans nauseators neural-blasters tuned-lasers dazzle-lasers \
        radiation-projectors emp-generators
    123a paralysis-figures | 123a chemical-lasers | 123a flash-generators | 123a reaction-jets
    124a neural-weapons | 127a tsunami-cannon | 127a electrostun
"""
ITEMS = [item.split() for item in re.split(r"[|\n]", LEDGER) if item.strip()]
REMARKS = "erratum", "editorial"

PREAMBLE = "editorial", "VE97"  # it has no page of its own
FROM_ELSEWHERE = {"allow-overrides", "round-volume", "fourth-edition"}
# These are from his chapter on armaments.
FROM_ELSEWHERE |= {"enclosed-engines", "roomy-bays", "shared-links", "universal-cyberslave"}

DEFINITIONS = [
    definition
    for path in (ROOT / "rulebooks").glob("*.wpn")
    for definition in read_declarations(parse_file(Source(path.name, path.read_text("utf-8"))))
]


@pytest.mark.skipif(not SOURCE.exists(), reason="Lloyd's document is not beside the project")
def test_the_ledger_has_every_item_of_the_document():
    changes, _, additions = SOURCE.read_text("utf-8").partition("Weaponry p99a")
    # An item starts with its page and a capital, as a reference such as "on p124 should" does not.
    pages = re.findall(r" p(\d+\*?) ?[A-Z]", changes)
    pages += ["99a", *re.findall(r"_ Weaponry p(\d+a?) ", additions)]

    assert [page for page, *_ in ITEMS] == pages


def test_an_official_correction_is_an_erratum():
    assert [item for item in ITEMS if "*" in item[0] and "erratum" not in item] == []


def test_the_rulebooks_have_each_remark_at_its_page():
    wanted = [
        (name, f"VE{page.rstrip('*')}")
        for page, *names in ITEMS
        for name in names
        if name in REMARKS
    ]
    remarks = [each for each in DEFINITIONS if isinstance(each, d.Remark)]

    found = Counter((remark.name.text, remark.origin.page) for remark in remarks)
    assert found == Counter([PREAMBLE, *wanted])


def test_the_rulebooks_have_each_patch_at_its_page():
    patches = {each.name.text: each for each in DEFINITIONS if isinstance(each, d.PatchDecl)}
    cited = {(name, f"VE{page.rstrip('*')}") for page, *names in ITEMS for name in names}

    assert {name for name, _ in cited} - {*REMARKS} == patches.keys() - FROM_ELSEWHERE
    for name in patches.keys() - FROM_ELSEWHERE:
        assert (name, patches[name].origin.page) in cited
