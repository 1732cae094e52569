//! The generated seeds get through every stage of the harnesses that they are made for.

use crucible_harness::{Replayer, Selection, Target};

fn seeds_pass_stages(harness: &str, expected: &[(&str, u32)]) {
    let selection = Selection { harness: harness.into(), ..Selection::default() };
    let target = Target::open(&selection, &|_| {}).unwrap();
    let format = crucible_formats::by_name(target.settings.format.as_ref().unwrap()).unwrap();
    let (seeds, mut replayer) = (format.generate(), Replayer::new(&target));
    let passed = expected.iter().map(|&(name, _)| {
        let seed = seeds.iter().find(|seed| seed.name == name).unwrap();
        let run = replayer.screen(&seed.bytes, None).unwrap().unwrap();
        assert!(run.survived, "{harness} died on {name}");
        (name, run.stages.unwrap())
    });
    assert_eq!(passed.collect::<Vec<_>>(), expected, "{harness}");
}

#[test]
fn adapters_are_loaded_and_applied() {
    seeds_pass_stages("llama/lora", &[("lora", 2), ("lora-experts", 2)]);
}

#[test]
fn vocabularies_spell_all_three_texts() {
    let seeds = ["vocabulary", "vocabulary-bpe", "vocabulary-wordpiece", "vocabulary-unigram"];
    seeds_pass_stages("llama/tokenizer", &seeds.map(|name| (name, 4)));
}

#[test]
fn a_model_that_names_a_file_type_is_quantized() {
    seeds_pass_stages("llama/quantize", &[("wide", 2), ("quantized", 1), ("tensor-types", 1)]);
}

#[test]
#[ignore = "builds mtmd"]
fn projectors_encode() {
    seeds_pass_stages("llama/projector", &[("projector-vision", 2), ("projector-audio", 2)]);
}

#[test]
#[ignore = "builds whisper.cpp"]
fn whisper_models_encode_and_decode() {
    let seeds = ["tiny", "no-tensors", "bfloat16", "quantized"];
    seeds_pass_stages("whisper/model", &seeds.map(|name| (name, 1)));
    seeds_pass_stages("whisper/audio", &seeds.map(|name| (name, 3)));
}
