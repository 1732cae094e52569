use super::node::MAX_DEPTH;
use super::source::MAX_EXPANSION;
use super::substitute::SEARCHED;
use super::*;
use crate::shared::wire::{ByteOrder, Sink};
use crate::{Chooser, Comparison, Field, Mutation, differences};

fn typed(schema: &str) -> &'static dyn Format {
    FLATBUFFERS.with_schema(schema.as_bytes(), None).unwrap()
}

fn sample() -> &'static dyn Format {
    typed(include_str!("sample.fbs"))
}

fn fields(format: &dyn Format, bytes: &[u8]) -> Vec<Field> {
    format.parse(bytes).unwrap().fields()
}

fn problems(format: &dyn Format, bytes: &[u8]) -> String {
    format.parse(bytes).unwrap().problems().join("\n")
}

fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The mutants that one strategy makes of a file.
pub fn mutants(format: &dyn Format, name: &str, parent: &[u8], donor: &[u8]) -> Vec<Vec<u8>> {
    let index = format.strategies().iter().position(|it| it.name == name).unwrap();
    let (document, mut rng) = (format.parse(parent).unwrap(), Rng::with_seed(1));
    let mutant = |_| {
        let mut mutation = Mutation { donor: Some(donor), ..Mutation::new(&mut rng, 1 << 20) };
        let mut out = Vec::new();
        document.mutate(&[index], &mut mutation, &mut out).ok().map(|_| out)
    };
    (0..40).filter_map(mutant).collect()
}

#[test]
fn each_strategy_with_a_schema_has_its_effect() {
    let (format, seeds) = (sample(), sample().generate());
    let parent = &seeds[0].bytes;
    for (name, complaint) in [
        ("offset.wild", "its offset"),
        ("offset.cycle", "points backwards"),
        ("offset.misalign", "not aligned"),
        ("vector.bad_length", "passes the end"),
        ("string.unterminated", "end with a zero"),
        ("table.bad_vtable", "its vtable"),
        ("table.bad_field", "outside the file or not aligned"),
        ("field.drop_required", "required field is missing"),
        ("table.nest", "too deep"),
    ] {
        let mutants = mutants(format, &format!("flatbuffers.{name}"), parent, &[]);
        assert!(mutants.len() > 30, "{name}");
        assert!(mutants.iter().all(|it| problems(format, it).contains(complaint)), "{name}");
    }
    for strategy in format.strategies().iter().filter(|it| it.keeps_valid) {
        let mutants = mutants(format, strategy.name, parent, &seeds[1].bytes);
        assert!(mutants.iter().all(|it| problems(format, it).is_empty()), "{}", strategy.name);
        let differs = |mutant: &Vec<u8>| fields(format, mutant) != fields(format, parent);
        assert!(mutants.iter().any(differs), "{}", strategy.name);
    }
}

#[test]
fn chains_of_mutants_under_a_schema_stay_valid_unless_damaged() {
    let (format, mut rng) = (sample(), Rng::with_seed(2));
    let seeds = format.generate();
    for (seed, keeps_valid) in seeds.iter().flat_map(|seed| [(seed, true), (seed, false)]) {
        let (chooser, mut parent) = (Chooser::new(format, keeps_valid), seed.bytes.clone());
        for _ in 0..100 {
            let donor = Some(&seeds[1].bytes[..]);
            let (mut mutation, mut mutant) =
                (Mutation { donor, ..Mutation::new(&mut rng, 20_000) }, Vec::new());
            let made = chooser.mutate(&*format.parse(&parent).unwrap(), &mut mutation, &mut mutant);
            assert!(!keeps_valid || made.is_ok() && problems(format, &mutant).is_empty());
            parent = if made.is_ok() { mutant } else { seed.bytes.clone() };
        }
    }
}

#[test]
fn a_number_changes_in_place_even_without_a_schema() {
    let parent = &FLATBUFFERS.generate()[0].bytes;
    for mutant in mutants(&FLATBUFFERS, "flatbuffers.number.boundary", parent, &[]) {
        let changed: Vec<_> = (0..parent.len()).filter(|&at| parent[at] != mutant[at]).collect();
        assert!(mutant.len() == parent.len() && changed[changed.len() - 1] - changed[0] < 8);
    }
}

#[test]
fn a_new_layout_without_the_schema_keeps_what_the_schema_reads() {
    let (mut total, mut changed) = (0, 0);
    for format in [sample(), &crate::tflite::TFLITE] {
        for seed in format.generate() {
            let mut buffer = Buffer::parse(&UNTYPED, None, &seed.bytes);
            buffer.root_mut();
            let (before, bytes) = (fields(format, &seed.bytes), buffer.to_bytes());
            assert_eq!(problems(format, &bytes), "", "{}", seed.name);
            total += before.len();
            changed += differences(&before, &fields(format, &bytes)).len();
        }
    }
    println!("{changed} of {total} fields changed");
    assert!(changed * 50 <= total, "{changed} of {total}");
}

#[test]
fn a_long_with_padding_after_it_stays_aligned_without_the_schema() {
    let format = typed("table T { a: int; b: int; c: long; } root_type T;");
    let bytes = words([20, 10 | 16 << 16, 0, 4, 0, 16, 7, 0, 0]);
    let mut buffer = Buffer::parse(&UNTYPED, None, &bytes);
    buffer.root_mut();
    assert_eq!(fields(format, &buffer.to_bytes()), [Field { path: "c".into(), value: "7".into() }]);
}

#[test]
fn damage_survives_a_new_layout() {
    let format = sample();
    for name in ["offset.wild", "string.unterminated", "table.bad_vtable"] {
        let parent = &format.generate()[1].bytes;
        for mutant in mutants(format, &format!("flatbuffers.{name}"), parent, &[]) {
            let mut buffer = Buffer::parse(&TYPED, Some(&SAMPLE), &mutant);
            buffer.root_mut();
            assert_ne!(problems(format, &buffer.to_bytes()), "", "{name}");
        }
    }
}

/// Tables whose two fields both point to the next one, or only the first if they are not `shared`.
fn ladder(levels: usize, shared: bool) -> Vec<u8> {
    let second = if shared { 8 } else { 0 };
    let mut bytes = words([16, 8 | 12 << 16, 4 | second << 16, 4 | 4 << 16]);
    for _ in 1..levels {
        bytes.extend(words([bytes.len() as u32 - 4, 8, second / 2]));
    }
    bytes.uint(ByteOrder::Little, bytes.len() as u64 - 12, 4);
    bytes
}

#[test]
fn nesting_and_sharing_stop_at_their_limits() {
    for format in [typed("table T { a: T; b: T; } root_type T;"), &FLATBUFFERS] {
        assert_eq!(problems(format, &ladder(MAX_DEPTH, false)), "");
        assert!(problems(format, &ladder(MAX_DEPTH + 1, false)).contains("too deep"));
        assert!(problems(format, &ladder(100_000, false)).contains("too deep"));
        assert_eq!(problems(format, &ladder(8, true)), "");
        let bomb = ladder(60, true);
        assert!(problems(format, &bomb).contains("expand past the limit"));
        assert!(fields(format, &bomb).len() < MAX_EXPANSION * bomb.len() + (1 << 16));
    }
}

#[test]
fn a_size_prefix_is_kept_right() {
    let root =
        Generator::new(&mut Rng::with_seed(1), &SAMPLE, 100, 1).value(Type::Table(SAMPLE.root), 0);
    let mut buffer = Buffer::new(&TYPED, &SAMPLE, root.unwrap());
    buffer.has_size_prefix = true;
    for format in [sample(), &FLATBUFFERS] {
        let mutants = mutants(format, "flatbuffers.field.remove", &buffer.to_bytes(), &[]);
        assert!(!mutants.is_empty());
        for mutant in mutants {
            assert_eq!(mutant[..4], words([mutant.len() as u32 - 4]));
            assert!(format.recognizes(&mutant) && problems(format, &mutant).is_empty());
        }
    }
}

#[test]
fn comparisons_reach_numbers_lengths_and_strings() {
    let schema = Schema::read(b"table T { v: [int]; s: string; } root_type T;", None).unwrap();
    let schema: &'static Schema = Box::leak(Box::new(schema));
    let mut root = Node::table(Some(schema.root_kind()), Vec::new());
    root.set_ints("v", 1000..1040).and(root.set_bytes("s", &b"old"[..])).unwrap();
    let bytes = Buffer::new(&TYPED, schema, root).to_bytes();
    let document = Parsed::boxed(&FLATBUFFERS, &bytes, Buffer::parse(&TYPED, Some(schema), &bytes));
    let after = |comparison| {
        let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
        document.substitute(comparison, &mut Mutation::new(&mut rng, 1000), &mut out).ok()?;
        let buffer = Buffer::parse(&TYPED, Some(schema), &out);
        Some((
            buffer.root().ints("v").take(3).collect::<Vec<_>>(),
            buffer.root().bytes("s").to_vec(),
        ))
    };
    let integers = |observed, wanted| after(Comparison::Integers { observed, wanted, width: 4 });
    assert_eq!(integers(1001, 0xffff_fffe).unwrap().0, [1000, -2, 1002]);
    assert_eq!(integers(40, 2).unwrap().0, [1000, 1001]);
    assert_eq!((integers(40, 1 << 30), integers(1000 + SEARCHED as u64, 1)), (None, None));
    assert_eq!(
        after(Comparison::Bytes { observed: b"old", wanted: b"newer" }).unwrap().1,
        b"newer"
    );
}

#[test]
fn schema_text_gives_slots_sizes_and_names() {
    let text = "\u{feff}// A comment\r\nnamespace a.b; attribute \"x\"; /* another */\r\n\
        enum Flags : ubyte (bit_flags) { One, Four = 2 }\
        struct Pair (force_align: 16) { small: byte; wide: [double:2]; }\
        union Any { Alias: a.Leaf = 0x5, Text: string }\
        table Root { any: Any (id: 3); old: int (deprecated, id: 1); pair: Pair (id: 4);\
        flags: [Flags] = [] (id: 0, force_align: 8, x: \"y)\"); }\
        rpc_service S { Call(Root): Root; } namespace a; table Leaf {}";
    let schema = Schema::read(text.as_bytes(), Some("Root")).unwrap();
    let slots = Box::leak(Box::new(schema)).root_kind();
    let (schema, slots) = (slots.schema, slots.slots());
    let names: Vec<_> = slots.iter().map(|slot| slot.name.as_str()).collect();
    assert_eq!(names, ["flags", "", "any_type", "any", "pair"]);
    let (Type::Vector(flags), Type::Union(any)) = (slots[0].holds, slots[3].holds) else {
        panic!()
    };
    let values = |names| schema.members(names).iter().map(|it| it.value).collect::<Vec<_>>();
    assert_eq!(
        (flags.align, values(flags.names.unwrap()), values(any)),
        (8, vec![1, 4], vec![5, 6])
    );
    assert_eq!(slots[4].holds.inline().map(|pair| (pair.size, pair.align)), Some((32, 16)));
}

#[test]
fn a_schema_that_cannot_be_used_is_refused_with_the_reason() {
    for (text, reason) in [
        ("table T {}", "no root_type"),
        ("table T {}\nroot_type U;", "no table U"),
        ("table T {\n a int; }", "line 2: expected `:`"),
        ("table T { a: int (", "expected `)`"),
        ("include \"o.fbs\"; table T { a: O; } root_type T;", "includes are not followed"),
        ("struct S { s: S; } table T { s: S; } root_type T;", "nests too deep"),
        ("table T { a: int (id: 0); b: int (id: 0); } root_type T;", "is taken"),
        ("table T { a: int (id: 70000); } root_type T;", "out of range"),
        ("union U { T } table T { u: [U]; } root_type T;", "vectors of unions"),
        ("table T { a: T (required); b: T (required); } root_type T;", "have no end"),
        ("\0\0\0\0BFBS", "malformed"),
    ] {
        let error = FLATBUFFERS.with_schema(text.as_bytes(), None).err().unwrap();
        assert!(error.0.contains(reason), "{text}: {error}");
    }
    let text = include_bytes!("sample.fbs");
    assert!((0..text.len() / 2).all(|len| Schema::read(&text[..len], None).is_err()));
}
