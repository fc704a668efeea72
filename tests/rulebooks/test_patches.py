"""Every shipped patch has an effect of its own, and can be switched alone.

The figures are worked from the book's formulas and Lloyd's text.
"""

from pathlib import Path
from typing import NamedTuple

import pytest
from support import SPECS, gun

import vdesign
from vdesign import api
from vdesign.base.names import key
from vdesign.compiler.library import library_of
from vdesign.compiler.rulebook import Shelf

pytestmark = pytest.mark.slow

LIBRARY = library_of(())
PATCHES = {patch.name.text: patch for patch in LIBRARY.patches.values()}
REFUSED = "refused"


class Figure(NamedTuple):
    source: str
    stat: str
    off: object
    on: object

    def seen_in(self, weapon):
        return weapon.lines[0].get(self.stat)


class Words(NamedTuple):
    """Words that appear among the notes."""

    source: str
    words: str
    off: object = False
    on: object = True

    def seen_in(self, weapon):
        return any(self.words in note.text for note in weapon.notes)


def of(kind, inputs):
    return f'{kind} "Test" {{ {inputs} }}'


def beam(name, more="", tl=10, output=900):
    return of("beam", f"tl: {tl}; beam: {name}; output: {output} kJ; {more}")


def missile(more, tl=10):
    return of("missile", f"tl: {tl}; diameter: 100 mm; warhead: HE; motor_weight: 40 lb; {more}")


def mine(more):
    return of("mine", f"tl: 8; diameter: 100 mm; warhead: HE; {more}")


def thrower(projectile, more):
    return of("thrower", f"tl: 3; projectile: {projectile}; {more}")


def coilgun(technology="electromag", **inputs):
    """Its round weighs 0.05 lb, and it fires one a second."""
    return gun(tl=12, bore="10 mm", technology=technology, action="slow autoloader", **inputs)


LONG_RIFLE = gun(tl=5, bore="12 mm", barrel="long", action="muzzleloader", power="low")
HEAT_GUN = gun(bore="90 mm", ammo="HEAT")
TANK_GUN = gun(bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS")
CATAPULT = thrower("stone", "strength: 35")
TREBUCHET = thrower("stone", "mechanism: counterweight; strength: 250")

EFFECTS = {
    # Guns
    "dice-round-down": Figure(HEAT_GUN, "damage", "6d×6(10)", "6d×5(10)"),
    "one-shot-railguns": Figure(
        gun(tl=9, bore="30 mm", technology="electromag", options="one shot"),
        "damage_dice",
        REFUSED,
        270,
    ),
    "liquid-propellant-malf": Figure(gun(tl=8, propellant="liquid"), "malf", "Ver.", "Crit."),
    "ammunition-malf": Figure(gun(tl=6, ammo="HP"), "malf", "Crit.", "16"),
    "early-gun-damage": Figure(LONG_RIFLE, "damage_dice", 3.5964, 4.05),
    "early-gun-range": Figure(
        gun(tl=4, bore="140 mm", technology="smoothbore", barrel="short"), "half_damage", 730, 980
    ),
    "long-muzzleloaders": Figure(LONG_RIFLE, "rof", "1/10", "1/20"),
    "gatling-rof": Figure(gun(action="electric gatling"), "rof", "100", "120"),
    "electromag-wps": Figure(coilgun(power="low"), "wps", 0.025, 0.05),
    "electromag-cps": Figure(coilgun(), "cps", 0.05 * 8, 0.05 * 3),
    "power-barrel-length": Figure(coilgun(barrel="very long"), "power_draw", 250, 275),
    "gravitic-power": Figure(coilgun("gravitic"), "power_draw", 15, 150),
    "momentum-per-shot": Figure(TANK_GUN, "mps", None, 5875.2),
    "electrothermal-rounds": Figure(
        gun(tl=9, propellant="electrothermal"), "wps", 0.091125 / 2.5, 0.091125 / 2
    ),
    "round-volume": Figure(TANK_GUN, "vps", 0.4896, 0.7344),
    "gas-guns": Figure(gun(technology="gas"), "damage_dice", REFUSED, 9 * 0.75 * 0.75),
    "custom-rounds": Figure(
        gun(barrel="long", round="short"), "damage_dice", REFUSED, 9 * (0.9 + 0.6) / 2
    ),
    # Rounds and warheads
    "impaling-rounds": Figure(HEAT_GUN, "type", "Exp.", "Imp."),
    "aphd": Figure(gun(tl=11, ammo="APHD"), "damage", REFUSED, "9d(5)"),
    "multiple-projectiles": Figure(gun(bore="90 mm", ammo="canister"), "acc", 6, 11),
    "asat-pellets": Figure(
        gun(bore="100 mm", ammo="pellets"), "pellet_factor", REFUSED, 7.5 / 50_000
    ),
    "chem-doses": Figure(gun(bore="81 mm", ammo="CHEM"), "doses", 200, 1800),
    "starshell": Figure(gun(bore="81 mm", ammo="starshell"), "light_radius", 1476.225, 492.075),
    "greek-fire": Figure(
        gun(tl=5, bore="150 mm", ammo="greek fire"), "burst_radius", REFUSED, 8.4375
    ),
    "nuclear-weapons": Figure(
        gun("yield: 2 kT", bore="155 mm", ammo="nuclear"), "damage", REFUSED, "12d×4,000,000"
    ),
    "other-ammunition": Figure(gun(tl=12, bore="40 mm", ammo="plasma"), "damage_dice", REFUSED, 36),
    "aphp-half-damage": Words(gun(tl=8, ammo="APHP"), "1/2 of the damage"),
    "weak-expanding-bullets": Words(gun(ammo="HP"), "blow-through"),
    "realistic-plasma-lance": Figure(
        gun(tl=11, bore="20 mm", ammo="plasma lance", cell_ratio=4), "damage_dice", REFUSED, 600
    ),
    "ref-explosives": Figure(
        gun(bore="40 mm", ammo="HE", explosive="RDX"), "damage_dice", REFUSED, 4 * 0.75 * 1.4
    ),
    "cinematic-explosives": Figure(
        gun(bore="40 mm", ammo="HE", explosive="cyclonite"), "damage_dice", REFUSED, 4 * 0.75 * 10
    ),
    "guided-shells": Figure(
        gun(tl=10, bore="155 mm", ammo="HE", guidance="ARH"), "acc", REFUSED, 18
    ),
    # In the hand
    "hand-crossbow-weight": Figure(thrower("bolt", "strength: 10; grip: stock"), "weight", 12, 6),
    "hand-max-acc": Figure(gun(bore="40 mm", barrel="very long", grip="bipod"), "acc", 16, 15),
    "recoil-technology": Figure(
        gun(
            tl=8,
            bore="7.62 mm",
            barrel="long",
            action="light automatic",
            propellant="liquid",
            grip="stock",
            shots=30,
        ),
        "rcl",
        -2,
        -1,
    ),
    "beam-recoil": Figure(beam("flamer", "grip: stock"), "rcl", 0, -1),
    "minimum-stock-weight": Figure(
        gun(barrel="extremely short", grip="stock"), "weight", 1.215 * 1.2, 1.215 + 0.5
    ),
    # Ordnance and launchers
    "radionavigation-guidance": Figure(
        missile("speed: 300 yd/s; guidance: RNG"), "wps", REFUSED, 8 + 1 + 40
    ),
    "gravity-homing": Figure(missile("speed: 300 yd/s; guidance: GDH"), "skill", REFUSED, 17),
    "gravity-ripple-guidance": Figure(
        missile("speed: 300 yd/s; guidance: GCG"), "wps", REFUSED, 8 + 0.25 + 40
    ),
    "bus-warheads": Figure(
        missile("speed: 300 yd/s; warheads: 4; warhead_diameter: 50 mm"), "wps", REFUSED, 4 + 40
    ),
    "contragrav-missile-speed": Figure(missile("speed: 10 yd/s", tl=12), "speed", REFUSED, 10),
    "orbital-missiles": Words(missile("options: space; acceleration: 10 G"), "escape velocity"),
    "missile-endurance": Figure(
        missile("speed: 100 yd/s"), "endurance", 40 / 48 * 4 * 360, 40 / 8 * 540 / 0.18
    ),
    "bombing": Figure(
        of("bomb", "tl: 6; diameter: 100 mm; warhead: HE; speed: 20 yd/s"), "speed", REFUSED, 20
    ),
    "magnetic-mines": Words(mine("trigger: proximity; options: magnetic"), "MAD", off=REFUSED),
    "smart-mines": Figure(mine("trigger: smart"), "skill", None, 16),
    "dense-minefields": Words(mine("trigger: contact"), "doubling"),
    "light-launchers": Figure(
        of("launcher", "tl: 7; action: breechloader; diameter: 15 mm; max_load: 0.09 lb"),
        "weight",
        0.18,
        0.6,
    ),
    # Beams
    "ftl-beam-cost": Figure(
        beam("flamer", "options: FTL", tl=9), "cost", 37.5 * 300 * 2, 37.5 * 300 * 10
    ),
    "ftl-beam-range": Figure(
        beam("laser", "options: FTL", tl=9, output=1600), "ftl_half_damage", None, 88_000 / 1760
    ),
    "laser-autofire": Words(beam("laser", "rof: 4"), "not added together"),
    "sonic-environment": Words(beam("screamer"), "useless in vacuum"),
    "paralysis-conductive-armor": Words(beam("paralysis beam"), "Conductive armor"),
    "disintegrator-ignores-armor": Figure(
        beam("disintegrator", tl=15, output=2500), "damage", "18d(100)", "18d"
    ),
    "realistic-xray-range": Figure(beam("x-ray laser", output=1600), "half_damage", 3000, 120),
    "laser-rof-weight": Figure(beam("laser", "rof: 8"), "weight", 18.75 * 4, 18.75 * 3),
    "flamer-snap-shot": Figure(beam("flamer"), "ss", 10, 15),
    "rainbow-cost": Figure(beam("rainbow laser", tl=9, output=1600), "cost", 7500 * 0.666, 7500),
    "paralysis-figures": Figure(
        beam("paralysis beam", tl=11, output=2500), "damage", "HT-15", "HT-28"
    ),
    "contact-range": Figure(beam("laser", "range: contact"), "weight", REFUSED, 18.75 * 0.4),
    "plasma-fans": Figure(
        beam("flamer", "range: close; options: fan", tl=9), "half_damage", REFUSED, 12
    ),
    "nauseators": Figure(beam("nauseator", tl=9), "damage", REFUSED, "HT-11"),
    "neural-blasters": Figure(beam("neural blaster"), "damage_dice", REFUSED, 27 * 1.6 * 1.2857),
    "tuned-lasers": Figure(beam("laser", "options: tuned", tl=8), "cost", REFUSED, 18.75 * 300),
    "dazzle-lasers": Figure(beam("dazzle laser", tl=7, output=60), "damage", REFUSED, "HT-4"),
    "radiation-projectors": Figure(
        beam("radiation projector", tl=8, output=60), "rads", REFUSED, 3600
    ),
    "emp-generators": Figure(beam("EMP generator", tl=8, output=6400), "max_range", REFUSED, 960),
    "chemical-lasers": Figure(
        beam("laser", "options: chemical"), "fuel_per_shot", REFUSED, 1800 / 20_000
    ),
    "neural-weapons": Figure(beam("nerve gun", output=200), "damage", REFUSED, "HT-3"),
    "flash-generators": Figure(
        of("beam", "tl: 7; beam: flash generator; radius: 3 yd"), "weight", REFUSED, 90
    ),
    "reaction-jets": Figure(
        of("beam", "tl: 9; beam: reaction jet; thrust: 1,600 lb"), "damage", REFUSED, "20d"
    ),
    "tsunami-cannon": Figure(of("beam", "tl: 9; beam: tsunami cannon"), "damage", REFUSED, "8d×50"),
    "electrostun": Figure(
        of("beam", "tl: 9; beam: electrostun; weight_multiplier: 5"), "cost", REFUSED, 1000
    ),
    "bomb-pumped-lasers": Figure(
        of("beam", "tl: 8; beam: bomb-pumped laser; yield: 25 kT"), "weight", REFUSED, 3008.25
    ),
    # Throwers and projectors
    "thrower-range": Figure(CATAPULT, "half_damage", 210, 70),
    "thrower-snap-shot": Figure(CATAPULT, "ss", 25, 20),
    "stone-volume": Figure(CATAPULT, "vps", 0.07, 0.035),
    "counterweight-shot": Figure(TREBUCHET, "wps", 25, 100),
    "thrower-crew": Figure(TREBUCHET, "loaders", 12, 6),
    "liquid-projectors": Figure(
        of(
            "projector",
            "tl: 7; projector: flamethrower; size: medium; shots: 28; flow: 2 gal/s; range: 25 yd",
        ),
        "weight",
        114,
        93.75,
    ),
    # A ST 40 bolt thrower weighs 160 lb, and so takes 8 cf concealed.
    "enclosed-engines": Figure(
        of("loadout", 'tl: 3; weapon "T" {}')
        + 'thrower "T" { tl: 3; projectile: bolt; strength: 40; mount: concealed }',
        "volume",
        8,
        160,
    ),
    # 100 mm of warhead weighs 8 lb.
    "roomy-bays": Figure(
        of("loadout", 'tl: 7; stores "B" { on: bay }')
        + 'bomb "B" { tl: 7; diameter: 100 mm; warhead: HE }',
        "volume",
        0.24,
        0.4,
    ),
    # Two guns at $625, in two links.
    "shared-links": Figure(
        'loadout "Test" { tl: 7; weapon "G" { count: 2 }\n'
        'link "A" { weapons: G }; link "B" { weapons: G } }'
        + gun(bore="10 mm").replace("Test", "G"),
        "cost",
        1450,
        1350,
    ),
    "universal-cyberslave": Words(
        of("loadout", 'tl: 8; weapon "G" { options: cyberslave }') + gun().replace("Test", "G"),
        "casemate or universal",
    ),
    # A conversion; its own tests have the figures.
    "fourth-edition": Figure(CATAPULT, "damage_4e", None, "6d+7 cr"),
}

# The book's second set of multipliers is in no source, so `ve2` already does what this one says.
WITHOUT_EFFECT = "hand-empty-weight"


def needs(patch):
    return sorted(LIBRARY.patches[name].name.text for name in LIBRARY.needed_by(PATCHES[patch]))


def observe(effect, patches):
    result = vdesign.build(effect.source, rulebook="ve2", with_patches=patches)
    assert "formula-fault" not in [problem.code for problem in result.diagnostics]
    return effect.seen_in(result.designs[0]) if result.ok else REFUSED


def test_no_patch_is_left_without_a_test():
    assert sorted(PATCHES) == sorted([*EFFECTS, WITHOUT_EFFECT, "allow-overrides"])


@pytest.mark.parametrize("patch", EFFECTS)
def test_a_patch_alone_has_its_effect(patch):
    effect = EFFECTS[patch]

    off, on = observe(effect, needs(patch)), observe(effect, [*needs(patch), patch])

    assert off != on
    assert (off, on) == pytest.approx((effect.off, effect.on))


def test_the_patch_without_effect_says_so():
    pistol = Figure(gun(barrel="extremely short", grip="pistol"), "weight", 1.215, 1.215)

    assert [observe(pistol, []), observe(pistol, [WITHOUT_EFFECT])] == pytest.approx([1.215] * 2)
    assert "changes no figure" in PATCHES[WITHOUT_EFFECT].about


@pytest.fixture(scope="module")
def parts_of():
    rules = Shelf(()).rulebook("lloyd")
    return {kind: rules.members(kind).parts for kind in rules.kinds}


@pytest.mark.parametrize("patch", [name for name, patch in PATCHES.items() if patch.changes])
def test_the_specs_build_with_a_patch_switched_alone(patch, parts_of):
    """A design may then be illegal or miss an `expect`, but the rules must hold together.

    Compiling is slow, so this leaves out the kinds that the patch does not touch.
    """
    touched = {key(change.path[0].text) for change in PATCHES[patch].changes}
    switch = "without_patches" if patch in Shelf(()).rulebook("lloyd").patches else "with_patches"
    folders = SPECS / "armory", SPECS / "arsenal", SPECS / "published", SPECS / "vehicles"
    catalog = api.load(folders, rulebook="lloyd", **{switch: [patch]})
    drafts = [draft for module in catalog.roots for draft in module.file.drafts]

    built = [catalog.design(draft) for draft in drafts if touched & parts_of[draft.kind]]

    assert any(built)
    for problem in catalog.diagnostics:
        assert problem.code != "formula-fault", problem.message
        assert Path(problem.span.source.path).is_relative_to(SPECS), problem.message
