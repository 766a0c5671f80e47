//! The generic IR through its public API.

use irloom::builtin::{Comment, Module};
use irloom::io::Input;
use irloom::prelude::*;
use irloom::syntax::{ParseOptions, PrintOptions};
use irloom::{Mapping, Style};
use irloom_tests::odd::{Character, Groups, Namespace, Say, Scene, Twice};
use irloom_tests::toy;

fn parse(text: &str) -> Ir {
    let context = Context::new(irloom_tests::registry());
    Ir::parse(&context, text).unwrap_or_else(|faults| panic!("{}", faults.render(&context)))
}

fn first<T: Operation>(ir: &Ir) -> T {
    ir.root().walk_as(ir).next().unwrap()
}

fn append(ir: &mut Ir) -> Builder<'_> {
    let body = first::<Module>(ir).body.block(ir);
    Builder::at_end(ir, body)
}

#[test]
fn repeated_names_print_apart_and_spare_the_authors_own() {
    let mut ir = parse("");
    for name in ["v", "v", "v_1", "7", "a b"] {
        Twice::build(&mut append(&mut ir), 1).result.value(&ir).set_name(&mut ir, name);
    }
    let names: Vec<_> =
        ir.to_string().lines().filter_map(|line| Some(line.trim().split_once(" = ")?.0.to_owned())).collect();
    assert_eq!(names, ["%v", "%v_2", "%v_1", "%0", "%a_b"]);
}

#[test]
fn three_variadic_groups_of_every_size_survive_text_json_and_clone() {
    for sizes in (0..27).map(|n| [n % 3, n / 3 % 3, n / 9]) {
        let mut ir = parse("");
        let [a, b, c] = [0, 1, 2].map(|group| (0..sizes[group]).map(move |item| group as i64 * 10 + item));
        Groups::builder(&mut append(&mut ir)).third(c.clone()).first(a.clone()).second(b.clone()).build();
        let mut json = Vec::new();
        ir.write_json(&mut json).unwrap();
        let json = Ir::from_json_unverified(
            &ir,
            &Input::from_bytes("json", json).into_text(&ir).unwrap(),
            &ParseOptions::new(),
        )
        .unwrap();
        for copy in [
            json,
            ir.compact(),
            parse(&ir.to_string()),
            parse(&ir.root().to_text(&ir, &PrintOptions::new().with_generic(true))),
        ] {
            let Groups { first, second, third } = first(&copy);
            let read = [first, second, third]
                .map(|group| group.iter(&copy).map(|item| item.constant::<i64>(&copy).unwrap()).collect::<Vec<_>>());
            assert_eq!(read, [&a, &b, &c].map(|items| items.clone().collect::<Vec<_>>()));
        }
    }
}

#[test]
fn editing_one_group_leaves_the_others_and_the_use_lists_right() {
    let mut ir = parse("%x = odd.twice 1 : i8\nodd.groups (%x) (%x, %x) also %x");
    let (groups, x) = (first::<Groups>(&ir), first::<Twice>(&ir).result.value(&ir));
    groups.second.set(&mut ir, [Attribute::TRUE]);
    groups.first.push(&mut ir, x);
    (0..5).for_each(|_| groups.third.push(&mut ir, x));
    assert!(ir.to_string().contains("odd.groups (%x, %x) (true) also %x, %x, %x, %x, %x, %x\n"));
    let mut indices: Vec<_> = x.uses(&ir).map(|found| found.index).collect();
    indices.sort_unstable();
    assert_eq!(indices, [0, 1, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_say_is_built_from_plain_rust_values() {
    let mut ir = parse("odd.namespace name(@n) characters {\nodd.character @ann\n}");
    let (ann, lines, mut line) =
        (first::<Character>(&ir), first::<Namespace>(&ir).lines.block(&ir), Text::from("Hi, "));
    line.push("you", Style::PLAIN.with_italic(true));
    let say = Say::builder(&mut Builder::at_end(&mut ir, lines), [line]).who(ann).delay(Decimal::new(30, 2)).build();
    assert!(ir.to_string().contains(r#"odd.say @ann: text<"Hi, ", italic "you"> wait 0.30"#));
    assert_eq!(say.who.get(&ir).unwrap().resolve(&ir, *say).map(|found| *found), Some(*ann));
}

#[test]
fn a_clone_keeps_early_uses_and_forward_branches_inside_itself() {
    let mut ir = parse(
        "toy.func @f(%a: num) {\ntoy.jump ^late\n^early:\ntoy.return %b\n^late:\n%b = toy.add %a, %a\ntoy.jump ^early\n}",
    );
    let original = first::<toy::Func>(&ir);
    let copy = original.duplicate(&mut append(&mut ir));
    assert!(original.is_structurally_equal(&ir, *copy, &ir));
    original.erase(&mut ir);
    assert!(ir.verify().is_ok());
    let mut other = parse("");
    let imported = copy.import(&ir, &mut append(&mut other));
    assert_eq!(other.to_string(), ir.to_string());
    let add = first::<toy::Add>(&other);
    let one = toy::Literal { value: 1 }.to_attribute(&other);
    add.rhs.set(&mut other, one);
    assert!(!copy.is_structurally_equal(&ir, *imported, &other));
}

#[test]
fn replacing_a_value_by_itself_changes_nothing() {
    let mut ir = parse("%x = odd.twice 1 : i8\nodd.groups (%x, %x) ()");
    let (x, before) = (first::<Twice>(&ir).result.value(&ir), (ir.revision(), ir.to_string()));
    x.replace_all_uses(&mut ir, x);
    assert_eq!((ir.revision(), ir.to_string(), x.uses(&ir).count()), (before.0, before.1, 2));
}

#[test]
fn symbol_tables_follow_renaming_and_erasing() {
    let mut ir = parse(
        "odd.namespace name(@n) characters {\nodd.character @x\nodd.character @taken\n} scenes {\nodd.scene name(@x) exits(@x)\n} lines {\nodd.say @x: \"hi\"\n}",
    );
    let (namespace, character, [x, y, taken]) =
        (first::<Namespace>(&ir), first::<Character>(&ir), ["x", "y", "taken"].map(|name| ir.name(name)));
    assert!(character.rename_symbol(&mut ir, taken).is_err());
    character.rename_symbol(&mut ir, y).unwrap();
    assert!(ir.to_string().contains("odd.say @y:") && ir.to_string().contains("name(@x) exits(@x)"));
    assert_eq!([x, y].map(|name| namespace.characters.lookup(&ir, name)), [None, Some(*character)]);
    assert_eq!(namespace.scenes.lookup(&ir, x), Some(*first::<Scene>(&ir)));
    character.erase(&mut ir);
    assert_eq!(namespace.characters.lookup(&ir, y), None);
    assert_eq!(ir.verify().unwrap_err()[0].message, "invalid `odd.say`: there is no `odd.character` called `@y`");
}

#[test]
fn order_holds_through_crowded_insertions() {
    let (mut ir, mut random) = (parse("comment \"\""), fastrand::Rng::with_seed(1));
    let mut model = vec![*first::<Comment>(&ir)];
    for step in 0..6000 {
        let position = [0, model.len() / 2, model.len() - 1, random.usize(..model.len())][step / 500 % 4];
        let new = Comment::build(&mut Builder::before(&mut ir, model[position]), "");
        model.insert(position, *new);
    }
    assert!(model.windows(2).all(|pair| pair[0].is_before(&ir, pair[1]) && pair[0].next(&ir) == Some(pair[1])));
}

#[test]
fn a_walk_survives_erasing_the_current_op_and_its_neighbour() {
    let (mut ir, mut seen) = (parse("module {\ncomment \"inner\"\n}\ncomment \"next\"\ncomment \"last\""), Vec::new());
    let mut cursor = ir.root().cursor();
    while let Some(op) = cursor.next(&ir) {
        seen.extend(op.cast::<Comment>(&ir).map(|comment| comment.text.get(&ir)));
        if op.is::<Module>(&ir) && op != ir.root() {
            let next = op.next(&ir).unwrap();
            op.erase(&mut ir);
            next.erase(&mut ir);
        }
    }
    assert_eq!(seen, ["last"]);
}

#[test]
fn an_invalid_op_is_refused_by_a_checked_builder_and_prints_in_the_generic_form() {
    let mut ir = parse("");
    let fault = append(&mut ir).checked(|b| Twice::build(b, 0.5)).unwrap_err();
    assert_eq!(
        (fault.message.as_str(), ir.to_string().as_str()),
        ("invalid `odd.twice`: `input` must be an integer, not `f64`", "module {\n}\n")
    );
    Twice::build(&mut append(&mut ir), 0.5);
    assert!(ir.to_string().contains("%0 = \"odd.twice\"(0.5) : (f64) -> f64"));
}

#[test]
#[should_panic(expected = "the op `odd.twice` is used after it was erased at tests/tests/framework/graph.rs:")]
fn an_erased_op_says_who_erased_it() {
    let mut ir = parse("%x = odd.twice 1 : i8");
    let twice = first::<Twice>(&ir);
    twice.erase(&mut ir);
    twice.input.get(&ir);
}

#[test]
#[should_panic(expected = "an op of another `Ir`")]
fn a_handle_of_another_ir_is_refused() {
    parse("").root().name(&parse(""));
}

#[test]
#[should_panic(expected = "`odd.twice` is erased while `odd.groups` still uses its value")]
fn a_used_op_cannot_be_erased() {
    let mut ir = parse("%x = odd.twice 1 : i8\nodd.groups (%x) ()");
    first::<Twice>(&ir).erase(&mut ir);
}

#[test]
#[should_panic(expected = "put it in the `Mapping`")]
fn an_import_needs_its_outside_values() {
    let ir = parse("%x = odd.twice 1 : i8\nodd.groups (%x) ()");
    Ir::new(&ir).import(&ir, *first::<Groups>(&ir), &mut Mapping::new());
}

#[test]
fn a_phis_predecessor_can_be_replaced_and_an_extra_attribute_removed() {
    let text = "toy.func @f(%a: num) {\n^entry:\ntoy.jump ^exit\n^side:\ntoy.return %a\n^exit:\n%p = phi [%a, ^entry] : num attributes {hot}\ntoy.return %p\n}";
    let mut ir = Ir::parse(&Context::new(irloom_tests::registry()), text).unwrap();
    let phi = *ir.root().walk_as::<irloom::builtin::Phi>(&ir).next().unwrap();
    let (side, hot) = (phi.block(&ir).unwrap().previous(&ir).unwrap(), ir.name("hot"));
    phi.set_incoming_block(&mut ir, 0, side);
    phi.remove_extra_attribute(&mut ir, hot);
    assert_eq!(Vec::from_iter(phi.incoming(&ir).map(|(_, from)| from)), [side]);
    assert_eq!(phi.extra_attributes(&ir).count(), 0);
    assert!(ir.verify().is_err());
}
