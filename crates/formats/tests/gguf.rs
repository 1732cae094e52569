//! GGUF through the public interface.

use std::ops::ControlFlow::{Break, Continue};

use crucible_formats::{
    Comparison, CutError, Declined, Document, Format, Mutation, ParseError, Rng, by_name,
    differences, shrink,
};

fn gguf() -> &'static dyn Format {
    by_name("gguf").unwrap()
}

fn parse(bytes: &[u8]) -> Box<dyn Document + '_> {
    gguf().parse(bytes).unwrap()
}

fn seed(name: &str) -> Vec<u8> {
    gguf().generate().into_iter().find(|seed| seed.name == name).unwrap().bytes
}

fn field(bytes: &[u8], path: &str) -> Option<String> {
    let fields = gguf().parse(bytes).ok()?.fields();
    fields.into_iter().find(|field| field.path == path).map(|field| field.value)
}

fn substitute(bytes: &[u8], comparison: Comparison<'_>) -> Result<Vec<u8>, Declined> {
    let (mut rng, mut out) = (Rng::with_seed(2), Vec::new());
    parse(bytes)
        .substitute(comparison, &mut Mutation::new(&mut rng, 1 << 26), &mut out)
        .map(|()| out)
}

/// The mutant in which the field at `path`, among those that hold `observed`, became `wanted`.
fn with_value(bytes: &[u8], path: &str, observed: u64, wanted: u64) -> Vec<u8> {
    let (document, mut rng) = (parse(bytes), Rng::with_seed(1));
    let mut attempt = || {
        let (comparison, mut out) =
            (Comparison::Integers { observed, wanted, width: 4 }, Vec::new());
        document.substitute(comparison, &mut Mutation::new(&mut rng, 1 << 26), &mut out).ok()?;
        field(&out, path)?.starts_with(&wanted.to_string()).then_some(out)
    };
    (0..200).find_map(|_| attempt()).unwrap()
}

fn changes(before: &[u8], after: &[u8]) -> Vec<String> {
    differences(&parse(before).fields(), &parse(after).fields())
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// A file with the one key `k`, assembled without the writer.
fn one_key_file(value: &[u8]) -> Vec<u8> {
    let one = 1u64.to_le_bytes();
    [&b"GGUF\x03\0\0\0"[..], &[0; 8], &one, &one, b"k", value].concat()
}

#[test]
fn only_a_missing_magic_or_header_is_an_error() {
    assert!(matches!(gguf().parse(b"PK\x03\x04").err(), Some(ParseError::WrongMagic { .. })));
    assert!(matches!(
        gguf().parse(b"GGUF\x03").err(),
        Some(ParseError::TooShort { len: 5, needed: 24, .. })
    ));
    let wild_counts = [&b"GGUF\x03\0\0\0"[..], &[0xff; 16]].concat();
    assert!(parse(&wild_counts).problems()[0].contains("key 0 of 18446744073709551615"));
}

#[test]
fn values_are_decoded_in_both_byte_orders() {
    assert_eq!(field(&one_key_file(b"\x03\0\0\0\xfe\xff"), "k").unwrap(), "-2 (i16)");
    assert!(seed("big-endian").starts_with(b"GGUF\0\0\0\x03"));
    assert_eq!(
        changes(&seed("version-2"), &seed("big-endian")),
        ["version: 2 → 3", "byte order: little → big"]
    );
    assert_eq!(field(&seed("value-types"), "many.array").unwrap(), "3 × array [[], [0], [0, 1]]");
}

#[test]
fn arrays_nest_to_the_stated_limit() {
    let nested = |depth: usize| {
        let holds_one_array = [&[9, 0, 0, 0][..], &1u64.to_le_bytes()].concat();
        one_key_file(&[&[9, 0, 0, 0][..], &holds_one_array.repeat(depth - 1), &[0; 12]].concat())
    };
    assert!(parse(&nested(16)).problems().is_empty());
    for depth in [17, 100_000] {
        assert!(parse(&nested(depth)).problems()[0].contains("limit of 16"));
    }
}

#[test]
fn a_description_summarizes_long_arrays() {
    let description = parse(&seed("vocabulary")).describe();
    let metadata = description["metadata"].as_array().unwrap();
    let tokens =
        &metadata.iter().find(|entry| entry["key"] == "tokenizer.ggml.tokens").unwrap()["value"];
    assert_eq!(tokens["length"], 265);
    assert_eq!(tokens["first"].as_array().unwrap().len(), 8);
}

#[test]
fn a_compared_size_changes_with_its_dependants() {
    let parent = seed("tiny-llama");
    assert_eq!(
        changes(&parent, &with_value(&parent, "llama.feed_forward_length", 6, 20)),
        [
            "llama.feed_forward_length: 6 → 20",
            "tensor blk.0.ffn_gate.weight: f32 [8, 6] → f32 [8, 20]",
            "tensor blk.0.ffn_up.weight: f32 [8, 6] → f32 [8, 20]",
            "tensor blk.0.ffn_down.weight: f32 [6, 8] → f32 [20, 8]",
        ]
    );
    let emptied = changes(&parent, &with_value(&parent, "llama.block_count", 1, 0));
    assert_eq!(
        emptied[..2],
        ["llama.block_count: 1 → 0", "tensor blk.0.attn_norm.weight: f32 [8] → (absent)"]
    );
    // Too large to carry the tensors along, so the key changes alone.
    assert_eq!(changes(&parent, &with_value(&parent, "llama.block_count", 1, 1 << 30)).len(), 1);
}

#[test]
fn a_compared_string_changes_wherever_it_is_held() {
    let parent = seed("tiny-gpt2");
    let replace = |observed: &str, wanted: &str| {
        let comparison =
            Comparison::Bytes { observed: observed.as_bytes(), wanted: wanted.as_bytes() };
        let mutant = substitute(&parent, comparison);
        assert_eq!(parse(&parent).operands().holds(comparison), mutant.is_ok());
        mutant.inspect(|mutant| assert!(parse(mutant).problems().is_empty()))
    };
    for (observed, wanted, path, shown) in [
        ("llama", "gemma", "gemma.block_count", "1"),
        ("gpt-2", "qwen2", "tokenizer.ggml.pre", "\"qwen2\""),
        ("h i", "hi !", "tokenizer.ggml.merges", "1 × string [\"hi !\"]"),
        // A name that is compared with a field's name was looked up: it is added, and the field stays.
        ("llama.context_length", "llama.x", "llama.context_length", "48"),
        ("output_norm.weight", "output_norm.bias", "tensor output_norm.bias", "f32 [8]"),
    ] {
        assert_eq!(field(&replace(observed, wanted).unwrap(), path).unwrap(), shown);
    }
    assert!(field(&replace("llama.context_length", "llama.x").unwrap(), "llama.x").is_some());
    assert_eq!(replace("absent", "x"), Err(Declined::NoSuchField));
}

#[test]
fn operands_are_matched_at_the_compared_width() {
    let file = one_key_file(b"\x03\0\0\0\xfe\xff");
    let document = parse(&file);
    let operands = document.operands();
    assert!(operands.holds_integer(0xfe, 1) && operands.holds_integer(0xffff_fffe, 4));
    assert!(!operands.holds_integer(0xfe, 2));
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let parent = seed("tiny-llama");
    let fails = |bytes: &[u8]| {
        field(bytes, "llama.context_length").is_some() && parse(bytes).problems().is_empty()
    };
    let shrunk = shrink::<()>(Some(gguf()), &parent, |bytes| Continue(fails(bytes)));
    assert_eq!((shrunk.bytes.len(), shrunk.stopped), (24 + 8 + 20 + 4 + 4, None));
}

#[test]
fn shrinking_carries_a_malformation_along() {
    let mut parent = seed("tiny-llama");
    parent[8..16].copy_from_slice(&(1u64 << 63).to_le_bytes());
    let document = parse(&parent);
    let candidates: Vec<_> = document.smaller().collect();
    assert!(candidates.len() > 20 && candidates.is_sorted_by_key(Vec::len));
    assert!(candidates.iter().all(|candidate| candidate[8..16] == parent[8..16]));
}

#[test]
fn shrinking_works_without_a_format_and_can_be_stopped() {
    let found = shrink::<()>(None, b"a needle in hay", |bytes| Continue(bytes.contains(&b'd')));
    assert_eq!(found.bytes, b"d");
    let stopped = shrink(None, b"abc", |_| Break("deadline"));
    assert_eq!((&stopped.bytes[..], stopped.stopped), (&b"abc"[..], Some("deadline")));
}

#[test]
fn a_large_model_is_cut_down_or_refused_with_the_reason() {
    let large = with_value(&seed("quantized"), "tokenizer.ggml.tokens", 10, 3000);
    let large = with_value(&large, "llama.embedding_length", 32, 512);
    let large = with_value(&large, "llama.block_count", 1, 6);
    let cut = parse(&large).cut_down(1 << 16).unwrap();
    assert!(large.len() > 1 << 22 && cut.len() <= 1 << 16 && parse(&cut).problems().is_empty());
    assert_eq!(field(&cut, "llama.block_count").unwrap(), "2");
    assert_eq!(field(&cut, "tensor token_embd.weight").unwrap(), "q8_0 [32, 288]");

    assert!(matches!(
        parse(&large).cut_down(100),
        Err(CutError::StillTooLarge { max_len: 100, .. })
    ));
    assert!(matches!(parse(&large[..5000]).cut_down(100), Err(CutError::Malformed(_))));
}

#[test]
fn a_repair_can_call_for_a_strategy() {
    let format = crucible_formats::by_name("gguf").unwrap();
    let seed = format.starter_seeds().remove(0).bytes;
    let (document, mut rng, mut out) =
        (format.parse(&seed).unwrap(), Rng::with_seed(1), Vec::new());
    let mut repair = |name: &str, out: &mut Vec<u8>| {
        let action = crucible_formats::Action::Mutate;
        let repair = crucible_formats::Repair { action, name: name.into(), value: String::new() };
        document.repair(&[repair], &mut Mutation::new(&mut rng, 1 << 20), out)
    };
    assert!(repair("gguf.no.such", &mut out).is_err());
    repair("gguf.coupled.add_layer", &mut out).unwrap();
    let fields = format.parse(&out).unwrap().fields();
    assert!(fields.iter().any(|field| field.path.starts_with("tensor blk.1.")));
}
