"""Dice, damage, divisors, rates of fire and prose as values of the rule language."""

from itertools import product

import pytest
from support import design, gun, problem

import vdesign
from vdesign.runtime.values import Damage, Dice, Prose, Quantity, Rate, converted, phrases, pieces


def toy(body):
    return f'kind toy {{ input size: number = 3\n{body} }}\ntoy "Toy" {{}}'


def value_of(weapon, stat, line=0):
    return weapon.outcomes[line].stats[weapon.program.places[stat]]


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        (": dice = 2d + 1", "2d+1"),
        (": dice = 1d-4", "1d-4"),
        (": dice = roll(size) - 1", "3d-1"),
        (": dice = 6d × (size * 1,000)", "6d×3,000"),
        (": damage = attack(6d * 11, 2, 21d + 1, 6d)", "6d×11(2) + 21d+1 [6d]"),
        (': damage = attack(6d * 1,200, 1, none, attack(3d, none, none, none, "cut"), "cr ex")',
         "6dx1200 cr ex [3d cut]"),
        (': damage = attack("{size}d", "(∞)")', "3d(∞)"),
        (': damage = if size > 5 then 2d else "Spcl."', "Spcl."),
        ("= attack(6d * 7, 5).divisor * (2d + 1).most", 65),
        ('= "3d x 10 (0.5 or 2) burn".average + attack(2d, "(0.5 or 2)").divisor', 107),
        ("= attack(2d, none, 4d).followup.average + (1d - 4).average", 14.5),
        (": flag = 6d * 7 >= 40d and 6d * 6 < 40d and 2d + 1 is \"2d+1\"", True),
        (": rof = singly(size)", "3~"),
        (": rof = burst(1 / size)", "1/3"),
        (": rof = burst(size, 9, yes)", "3x9!"),
        (": rof = volley(2, 1 minute)", "2:60"),
        (": rof = volley(4, none)", "4:1NR"),
        ("= volley(2, 5 s).per_second", 0.2),
        (': text = join(" at ", 2d, singly(3))', "2d at 3~"),
    ],
)  # fmt: skip
def test_values_print_as_the_book_does(declaration, value):
    assert design(toy(f"stat result{declaration}")).lines[0]["result"] == value


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (": dice = (2d + 1) * 3", "is damage, which `*` cannot change"),
        (": dice = 2", "expected damage, but `2` is a plain number"),
        ("= (2d).avrage", "damage has no `avrage`"),
        (": damage = attack(2d, size - 3)", "has no real result"),
        (": rof = burst(size - 3)", "divides by zero"),
    ],
)
def test_a_misused_value_is_reported(declaration, message):
    assert message in problem(toy(f"stat result{declaration}")).message


@pytest.mark.parametrize(("count", "adds"), [*product(range(1, 5), range(-7, 3))])
def test_the_average_counts_a_roll_below_zero_as_zero(count, adds):
    rolls = [max(0, sum(faces) + adds) for faces in product(range(1, 7), repeat=count)]
    assert Dice(count, adds).average == pytest.approx(sum(rolls) / len(rolls))


def test_a_gun_keeps_the_parts_of_its_damage():
    """The Flak 88's APEX round does 6d×11(2) + 21d+1 [6d]."""
    flak = design(gun(tl=6, bore="88 mm", ammo="APEX", action="fast autoloader"))
    assert value_of(flak, "damage") == Damage(
        Dice(6, 0, 11), (2, None), Damage(Dice(21, 1)), Damage(Dice(6))
    )
    assert value_of(flak, "rof") == Rate(1 / 2, separate=True)


@pytest.mark.parametrize(
    ("change", "stat", "printed"),
    [
        ('replace gun.damage = "{dice(damage_dice)} and more"', "damage", "7d-1 and more"),
        ('replace gun { stat damage: text = join("/", dice(2), dice(3)) }', "damage", "2d/3d"),
        ('replace weapon.dice = "{round(count)}D6"', "damage", "7D6"),
        ('replace gun.ammo.solid.divisor = "(3)"', "damage", "7d-1(3)"),
        ('replace gun.ammo.solid.damage = "2d x 10"', "damage", "2d x 10"),
        ('replace gun.rof = "slow"', "rof", "slow"),
        ('add gun { stat both: text = "{damage} at {rof}" }', "both", "7d-1 at 1/3"),
        ('add gun { stat odd: flag = damage is "Spcl." or rof is "1/3" }', "odd", True),
        ("add gun { rule roll(n) = n + 1; stat next = roll(2) }", "next", 3),
    ],
)
@pytest.mark.slow
def test_a_house_rule_may_treat_them_as_text(change, stat, printed):
    assert design(f"with p\npatch p {{ {change} }}\n" + gun()).lines[0][stat] == printed


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("damage >= 36d", True),
        ("damage >= 40d", False),
        ("damage < 6dx7", True),
        ('damage > "6d×5(10)"', True),
        ("damage = 36d", False),
        ("damage = 6d x 6", True),
    ],
)
def test_damage_is_ordered_by_its_printed_roll(condition, holds):
    """54 mm × 0.75 is 40.5 dice, which print as 6d×6."""
    assert vdesign.build(gun(f"expect {condition}", bore="54 mm")).ok is holds


def test_damage_with_no_roll_meets_no_bound():
    assert "is Spcl." in problem(gun("expect damage < 40d", bore="40 mm", ammo="CHEM")).message


def test_a_bound_on_damage_must_be_dice():
    found = problem(gun("expect damage >= 40"))
    assert (found.code, found.hint) == ("bad-value", "did you mean `40d`?")


@pytest.mark.parametrize("step", ["2", "0.002"], ids=["one by one", "over arrays"])
@pytest.mark.parametrize("stat", ["damage", "damage_4e"])
@pytest.mark.slow
def test_a_search_compares_damage(stat, step):
    """6d×7 takes 42 dice, which at 0.75 a millimetre is 56 mm."""
    header, bores = "with fourth-edition\n", f"20..60 mm by {step}"
    least = design(header + gun(f"where {stat} >= 40d; minimize bore", bore=bores))
    most = design(header + gun(f"maximize {stat}", bore=bores))
    assert least.inputs["bore"] == most.inputs["bore"] == 56


def test_a_note_keeps_its_quantities():
    body = 'note n: "{size * 1 lb} flies 1,000 yards, or {size} miles, at TL{size}."'
    (note,) = design(toy(body)).outcomes[0].notes
    found = [(each.number, each.unit) for each in pieces(note) if isinstance(each, Quantity)]
    assert found == [(3, "lb"), (1000, "yd"), (3, "mile"), (3, "")]
    assert str(note) == "3 lb flies 1,000 yards, or 3 miles, at TL3."
    hidden = converted(note, lambda each: each._replace(text="?") if each.unit else each)
    assert str(hidden) == "? flies ?, or ?, at TL3."


def test_a_summary_keeps_its_phrases():
    summary = value_of(design(gun(grip="stock")), "summary")
    assert isinstance(summary, Prose)
    assert [*map(str, phrases(summary))] == [
        "TL7 9 mm rifled breechloader",
        "medium barrel",
        "stock",
    ]
