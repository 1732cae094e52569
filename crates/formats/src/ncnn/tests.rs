use super::{LANGUAGE, NCNN};
use crate::Format;
use crate::shared::syntax::testing::*;

const NET: &str = "7767517\n3 3\nInput i 0 1 a 0=5\nReLU r 1 1 a b\nTanH t 1 1 b c\n";

#[test]
fn the_grammar_is_sound() {
    assert_grammar_is_sound(&NCNN, &LANGUAGE);
}

#[test]
fn counts_and_blobs_are_checked() {
    assert_problems(
        &NCNN,
        &[
            ("7767517\n1 9\nInput i 0 1 a 0=1,2, 1=word -23302=0", ""),
            ("7767517\n2 1\nInput i 0 1 a", "number of layers"),
            ("7767517\n1 1\nInput i 0 2 a b", "too few blobs"),
            ("7767517\n1 1\nInput i 0 99999999999999999999 a", "another field"),
            ("7767517\n1 1\nInput i 0 1 a -23300=2,1", "another length"),
            ("7767517\n1 1\nInput i 0 1 a 0=2147483648", "32-bit"),
        ],
    );
}

#[test]
fn a_cut_keeps_the_count_of_layers_true() {
    let cut = NCNN.parse(NET.as_bytes()).unwrap().cut_down(NET.len() - 10).unwrap();
    assert_eq!(cut, b"7767517\n2 3\nInput i 0 1 a 0=5\nReLU r 1 1 a b\n");
}

#[test]
fn each_strategy_has_its_effect() {
    assert_effects(
        &NCNN,
        "7767517\n1 1\nDonated d 1 1 x y 0=7\n",
        &[
            ("layer.insert", NET, "4 4\n…Pooling …\nReLU r 1 1 …_"),
            ("layer.branch", NET, "5 6\n…Split … 1 2 …Concat … 2 1 "),
            ("layer.remove", NET, "2 2\n…TanH t 1 1 a c"),
            ("layer.retype", NET, "Convolution r 1 1 a b 0="),
            ("blob.rename", NET, "r 1 1 a …/…t 1 1 …/"),
            ("blob.rewire", NET, "t 1 1 a c"),
            ("parameter.number", NET, "0=6"),
            ("parameter.add", NET, "0=5 31="),
            ("parameter.remove", NET, "i 0 1 a\n"),
            ("layout.change", NET, "\r\n"),
            ("crossover.layer", NET, "Donated … 1 1 b … 0=7\nTanH"),
            ("header.bad_magic", NET, "magic number"),
            ("header.bad_count", NET, "number of layers"),
            ("layer.bad_name", NET, "too long"),
            ("blob.invalid", NET, "given twice"),
            ("parameter.bad_id", NET, "out of range"),
            ("parameter.bad_value", NET, "32-bit"),
            ("syntax.truncate", NET, "another field"),
        ],
    );
}
