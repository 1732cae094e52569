//! The wire, user schemas and limits. The helpers at the top serve the dialects' tests too.

use super::PROTOBUF;
use super::message::{Message, Value};
use super::packed::{MAX_EDITED_LEN, pack};
use super::parse::MAX_DEPTH;
use crate::{Chooser, Comparison, Difference, Format, Mutation, Rng, differences};

/// Mutants that one strategy makes of the format's seeds, each with how it differs from its seed.
pub fn mutants(format: &dyn Format, strategy: &str) -> Vec<(Vec<u8>, Vec<Difference>)> {
    let index = format.strategies().iter().position(|it| it.name == strategy).unwrap();
    let (seeds, mut rng) = (format.generate(), Rng::with_seed(9));
    let mutant = |seed: &crate::Seed| {
        let (document, mut out) = (format.parse(&seed.bytes).unwrap(), Vec::new());
        let donor = rng.choice(&seeds).map(|seed| &seed.bytes[..]);
        let mut mutation = Mutation { donor, ..Mutation::new(&mut rng, 1 << 16) };
        document.mutate(&[index], &mut mutation, &mut out).ok()?;
        let changes = differences(&document.fields(), &format.parse(&out).unwrap().fields());
        Some((out, changes))
    };
    seeds.iter().cycle().take(96).filter_map(mutant).collect()
}

/// Each strategy is named with text that some difference it makes must show.
pub fn assert_effects(format: &dyn Format, effects: &[(&str, &str)]) {
    for (name, effect) in effects {
        let mutants = mutants(format, &format!("{}.{name}", format.name()));
        let mut changes = mutants.iter().flat_map(|(_, changes)| changes);
        assert!(changes.any(|change| change.to_string().contains(effect)), "{name}");
    }
}

/// The strategies that a dialect has before the shared ones.
pub fn own_strategies(format: &dyn Format) -> usize {
    format.strategies().iter().take_while(|it| !it.name.ends_with(".number.near")).count()
}

fn field(
    name: &'static str,
    [number, label, kind]: [u64; 3],
    of: &'static str,
) -> Message<'static> {
    Message::of(1, name).with(3, number).with(4, label).with(5, kind).with(6, of)
}

fn descriptor_set(syntax: &'static str, child_label: u64) -> Vec<u8> {
    let colour = Message::of(1, "Colour").with_all(2, [Message::of(2, 0), Message::of(2, 70)]);
    let leaf = Message::of(1, "Leaf").with(2, field("weight", [1, 1, 2], ""));
    let tree = Message::of(1, "Tree").with(3, leaf).with(4, colour).with_all(
        2,
        [
            field("id", [1, 2, 3], ""),
            field("name", [2, 1, 9], ""),
            field("sizes", [3, 3, 5], ""),
            field("colour", [4, 1, 14], ".forest.Tree.Colour"),
            field("leaves", [5, 3, 11], ".forest.Tree.Leaf"),
            field("child", [6, child_label, 11], ".forest.Tree"),
            field("data", [7, 1, 12], ""),
        ],
    );
    let age = field("age", [100, 1, 8], "").with(2, ".forest.Tree");
    Message::of(1, Message::of(2, "forest").with(4, tree).with(7, age).with(12, syntax)).to_bytes()
}

fn forest() -> &'static dyn Format {
    PROTOBUF.with_schema(&descriptor_set("proto3", 1), Some("Tree")).unwrap()
}

fn problems(format: &dyn Format, bytes: &[u8]) -> String {
    format.parse(bytes).unwrap().problems().join("; ")
}

#[test]
fn a_schema_names_fields_and_says_what_is_wrong() {
    let file =
        Message::of(1, u64::MAX).with(3, vec![1, 2]).with(5, Message::of(1, 0.5)).with(100, 1);
    let fields = forest().parse(&file.to_bytes()).unwrap().fields();
    let shown: Vec<_> = fields.iter().map(|it| format!("{}={}", it.path, it.value)).collect();
    assert_eq!(shown, ["id=-1", "sizes[0]=[1, 2]", "leaves[0].weight=0.5", "age=true"]);
    let with_id = || Message::of(1, 1);
    for (file, problem) in [
        (Message::of(2, "x"), "lacks the required field id"),
        (with_id().with(2, vec![0xff]), "is not UTF-8"),
        (with_id().with(3, vec![0x80]), "packed list that is cut short"),
        (with_id().with(4, 0.5), "has wire type 5, not 0"),
    ] {
        assert!(problems(forest(), &file.to_bytes()).contains(problem), "{problem}");
    }
    let proto2 = PROTOBUF.with_schema(&descriptor_set("proto2", 1), Some(".forest.Tree")).unwrap();
    assert_eq!(problems(proto2, &with_id().with(2, vec![0xff]).to_bytes()), "");
}

#[test]
fn a_schema_that_cannot_be_used_says_why() {
    let set = descriptor_set("proto2", 1);
    let orphan = Message::of(1, "A").with(2, field("b", [1, 1, 11], ".B"));
    for (schema, root, why) in [
        (&b"syntax = \"proto3\";"[..], None, "--descriptor_set_out"),
        (&set, None, "forest.Tree, forest.Tree.Leaf"),
        (&set, Some("ree"), "name one root"),
        (&descriptor_set("proto2", 2), Some("Tree"), "nest too deep"),
        (&Message::of(1, Message::of(4, orphan)).to_bytes(), None, "lacks .B"),
    ] {
        assert!(PROTOBUF.with_schema(schema, root).err().unwrap().0.contains(why), "{why}");
    }
}

#[test]
fn seeds_and_valid_mutants_meet_the_schema() {
    let (format, mut rng) = (forest(), Rng::with_seed(2));
    let (chooser, seeds) = (Chooser::new(format, true), format.generate());
    assert_eq!(seeds.len(), 4);
    for seed in seeds.iter().cycle().take(60) {
        let mut parent = seed.bytes.clone();
        for _ in 0..30 {
            assert_eq!(problems(format, &parent), "");
            let mut mutation =
                Mutation { donor: Some(&seeds[3].bytes), ..Mutation::new(&mut rng, 1 << 14) };
            let mut mutant = Vec::new();
            chooser.mutate(&*format.parse(&parent).unwrap(), &mut mutation, &mut mutant).unwrap();
            parent = mutant;
        }
    }
}

#[test]
fn each_strategy_has_its_effect() {
    let effects = [
        ("number.near", "→ 70"),
        ("number.boundary", "NaN"),
        ("string.edit", "name: "),
        ("bytes.edit", "data: "),
        ("field.copy", "id: "),
        ("field.add", "weight: (absent) →"),
        ("field.add_unknown", "2047"),
        ("field.remove", "→ (absent)"),
        ("field.repeat", "[30]"),
        ("field.swap", "sizes[0]: "),
        ("field.pack", "→ ["),
        ("field.pad", "(padded widths)"),
        ("crossover.field", "name: "),
    ];
    assert_effects(forest(), &effects);
    assert_eq!(effects.len(), PROTOBUF.strategies().iter().filter(|it| it.keeps_valid).count());
}

#[test]
fn whatever_is_broken_on_purpose_is_reported() {
    for format in [&PROTOBUF, forest(), &crate::onnx::ONNX] {
        for strategy in format.strategies().iter().filter(|it| !it.keeps_valid) {
            for (mutant, _) in mutants(format, strategy.name) {
                assert_ne!(problems(format, &mutant), "", "{}", strategy.name);
            }
        }
    }
}

#[test]
fn an_edit_keeps_the_padding_and_wrong_lengths_around_it() {
    let file = [0x88, 0x00, 0x85, 0x80, 0x00, 0x10, 0x07, 0x1a, 0x09, b'a'];
    let comparison = Comparison::Integers { observed: 7, wanted: 300, width: 4 };
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let document = PROTOBUF.parse(&file).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 64), &mut out).unwrap();
    assert_eq!(out, [&file[..6], &[0xac, 0x02], &file[7..]].concat());
}

#[test]
fn a_compared_value_is_found_in_a_packed_list() {
    let file = |middle: u64| Message::of(3, pack(0, [1, middle, 3])).to_bytes();
    let comparison = Comparison::Integers { observed: 2, wanted: u32::MAX.into(), width: 4 };
    let (before, mut rng, mut out) = (file(2), Rng::with_seed(1), Vec::new());
    let document = forest().parse(&before).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 64), &mut out).unwrap();
    assert_eq!(out, file(u64::MAX));
}

#[test]
fn a_long_list_is_not_searched() {
    let is_found = |len| {
        let file = Message::of(3, vec![7; len]).to_bytes();
        forest().parse(&file).unwrap().operands().holds_integer(7, 8)
    };
    assert!(is_found(MAX_EDITED_LEN) && !is_found(MAX_EDITED_LEN + 1));
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth, wrap: fn(Message<'static>) -> Value<'static>| {
        (0..depth)
            .fold(Message::of(1, 1), |inner, _| Message::of(1, 1).with(6, wrap(inner)))
            .to_bytes()
    };
    for (format, wrap) in [(forest(), Value::Message as fn(_) -> _), (&PROTOBUF, Value::Group)] {
        assert_eq!(problems(format, &nested(MAX_DEPTH, wrap)), "");
        assert!(problems(format, &nested(MAX_DEPTH + 1, wrap)).contains("over 100 deep"));
    }
    assert!(problems(&PROTOBUF, &vec![0x0b; 1 << 20]).contains("over 100 deep"));
}

#[test]
fn only_a_message_with_some_structure_is_detected() {
    assert!(PROTOBUF.recognizes(&PROTOBUF.generate()[0].bytes));
    let mut rng = Rng::with_seed(4);
    for len in (1..64).cycle().take(20_000) {
        let noise: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
        let formats =
            [&PROTOBUF, &crate::onnx::ONNX as &dyn Format, &crate::sentencepiece::SENTENCEPIECE];
        assert!(!formats.iter().any(|format| format.recognizes(&noise)), "{noise:?}");
    }
}

#[test]
fn a_listing_of_countless_fields_ends_and_says_so() {
    let fields = PROTOBUF.parse(&[8, 1].repeat(200_000)).unwrap().fields();
    assert_eq!((fields.len(), &*fields.last().unwrap().path), ((1 << 17) + 1, "(further fields)"));
}
