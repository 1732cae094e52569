use super::SAFETENSORS;
use crate::json::tests::{check_effects, problems, substituted};
use crate::shared::text::contains;
use crate::{Action, Comparison, Format, Mutation, Repair, Rng};

const HEADER: &str = concat!(
    r#"{"__metadata__":{"k":"v"},"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},"#,
    r#""b":{"dtype":"U8","shape":[2,3],"data_offsets":[8,14]}}"#
);

fn file(header: &str, data: &str) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data.as_bytes()].concat()
}

fn parent() -> Vec<u8> {
    file(HEADER, "AAAAaaaaBBBbbb")
}

fn repaired(bytes: &[u8], action: Action, name: &str, value: &str) -> Vec<u8> {
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let repairs = [Repair { action, name: name.into(), value: value.into() }];
    let document = SAFETENSORS.parse(bytes).unwrap();
    document.repair(&repairs, &mut Mutation::new(&mut rng, 1 << 16), &mut out).unwrap();
    out
}

#[test]
fn each_strategy_has_its_effect() {
    let rows = [
        ("header.padding", "}}   AAAA"),
        ("header.bad_length", "is too long"),
        ("header.bad_value", "is not an object of strings"),
        ("header.missing", "$.a lacks"),
        ("header.duplicate", "$.b comes twice"),
        ("metadata.set", r#""learnt":"#),
        ("metadata.remove", r#""__metadata__":null"#),
        ("tensor.add", "$.learnt.weight.dtype: (absent)"),
        ("tensor.add_many", "$.69.3.dtype: (absent)"),
        ("tensor.remove", "$.b.data_offsets: [8, 14] → [0, 6]"),
        ("tensor.rename", r#""a.bias":{"dtype":"F32","shape":[2]"#),
        ("tensor.reshape", r#""shape":[3],"data_offsets":[0,12]"#),
        ("tensor.empty", r#""shape":[0,2],"data_offsets":[0,0]"#),
        ("tensor.retype", r#""F6_E2M3","shape":[2,4],"data_offsets":[8,14]"#),
        ("tensor.reorder", "BBBbbbAAAAaaaa"),
        ("tensor.extra_field", r#""stride":"#),
        ("tensor.shape_overflow", "overflows"),
        ("tensor.bad_dimension", "$.a takes 12 bytes, not 0 to 8"),
        ("tensor.bad_offset", "$.b starts at 4"),
        ("tensor.bad_type", "lacks a known dtype"),
        ("tensor.huge", "the tensors end at 1048584, and the data at 14"),
        ("coupled.dimension", r#"[1,3],"data_offsets":[4,7]"#),
        ("coupled.retype", r#""F16","shape":[2,3],"data_offsets":[4,16]"#),
        ("data.special_floats", "data of a: #"),
        ("data.random", "data of b: #"),
        ("data.trailing", "and the data at 15"),
        ("data.truncate", "and the data at 13"),
        ("spelling.order", r#"{"shape":[2],"dtype""#),
        ("spelling.space", "\r\n"),
        ("spelling.escapes", r"\u0046"),
        ("syntax.word", "is no value"),
        ("syntax.string", "control character"),
        ("syntax.punctuation", "is missing"),
        ("syntax.nest", "nests more than"),
        ("syntax.trailing", "is followed by"),
        ("syntax.truncate", "is not closed"),
        ("crossover.tensors", "bbbtheirs"),
    ];
    let donor = file(r#"{"c":{"dtype":"I8","shape":[6],"data_offsets":[0,6]}}"#, "theirs");
    check_effects(&SAFETENSORS, &parent(), &donor, &rows);
}

#[test]
fn a_wrong_offset_stays_wrong_while_the_rest_changes() {
    let gap = file(&HEADER.replace("[8,14]", "[9,15]"), "AAAAaaaaBBBbbb");
    let grown = repaired(&gap, Action::ReshapeTensor, "a", "4");
    assert!(contains(&grown, "[17,23]") && grown.ends_with(b"AAAAaaaaAAAAaaaaBBBbbb"));
}

#[test]
fn repairs_keep_the_file_valid() {
    for (action, name, value, effect) in [
        (Action::SetKey, "k", "w", r#"{"k":"w"}"#),
        (Action::RemoveKey, "k", "", r#"__":{}"#),
        (Action::AddTensor, "c", "", "[14,18]"),
        (Action::ReshapeTensor, "b", "1, 2", r#"[1,2],"data_offsets":[8,10]"#),
        (Action::RemoveTensor, "a", "", "[0,6]"),
    ] {
        let mutant = repaired(&parent(), action, name, value);
        assert!(
            contains(&mutant, effect) && problems(&SAFETENSORS, &mutant).is_empty(),
            "{effect}"
        );
    }
}

#[test]
fn compared_names_types_and_dimensions_bring_their_data() {
    for (comparison, effect) in [
        (Comparison::Bytes { observed: b"a", wanted: b"c" }, r#""c":{"dtype":"F32""#),
        (Comparison::Bytes { observed: b"U8", wanted: b"I16" }, "[8,20]"),
        (Comparison::Integers { observed: 3, wanted: 50, width: 4 }, "[8,108]"),
    ] {
        let mutant = substituted(&SAFETENSORS, &parent(), comparison);
        assert!(
            contains(&mutant, effect) && problems(&SAFETENSORS, &mutant).is_empty(),
            "{effect}"
        );
    }
}

#[test]
fn a_large_file_is_cut_down_with_all_its_names() {
    let large = repaired(&parent(), Action::ReshapeTensor, "b", "200, 300");
    let cut = SAFETENSORS.parse(&large).unwrap().cut_down(500).unwrap();
    assert!(contains(&cut, r#""b":{"dtype":"U8","shape":[16,16]"#));
    assert_eq!(problems(&SAFETENSORS, cut), "");
}

#[test]
fn a_header_past_the_limit_is_neither_valid_nor_detected() {
    let mut bytes = parent();
    bytes[..8].copy_from_slice(&100_000_001u64.to_le_bytes());
    assert_eq!(problems(&SAFETENSORS, &bytes), "a header of 100000001 bytes is too long");
    assert!(!SAFETENSORS.recognizes(&bytes) && SAFETENSORS.recognizes(&parent()));
}

#[test]
fn only_the_start_of_a_tensor_is_read_for_its_field() {
    let header = r#"{"a":{"dtype":"U8","shape":[4097],"data_offsets":[0,4097]}}"#;
    let fields =
        |end: &str| SAFETENSORS.parse(&file(header, &("a".repeat(4095) + end))).unwrap().fields();
    assert!(fields("aa") != fields("ba") && fields("aa") == fields("ab"));
}
