//! Each strategy has the effect that it claims, and each limit holds.

use super::WHISPER;
use super::generate::TINY;
use super::header::{Half, Header};
use super::layout::{AUDIO_TENSOR, MOST_LAYERS, layout};
use super::model::{Model, Tensor};
use super::parse::parse;
use crate::tree::Tree as _;
use crate::{Action, Comparison, Format, Mutation, ParseError, Repair, Rng};

fn tiny() -> Vec<u8> {
    WHISPER.starter_seeds().remove(0).bytes
}

fn records<'t>(tensors: &'t [Tensor<'_>]) -> Vec<(&'t [u8], &'t [u64], u32)> {
    tensors.iter().map(|tensor| (&*tensor.name, &*tensor.shape, tensor.kind.0)).collect()
}

/// Whether a loader would find every tensor that it expects, or none, and could run the model.
fn is_coherent(model: &Model<'_>) -> bool {
    let Header { audio, text, mels, .. } = model.header;
    let expected = layout(&model.header).unwrap();
    (model.tensors.is_empty() || records(&model.tensors) == records(&expected))
        && model.filters.shape[1] == u64::from(mels)
        && audio.state == text.state
        && [audio, text].iter().all(|half| half.state.is_multiple_of(half.heads))
}

fn shows_effect(name: &str, old: &Model<'_>, new: &Model<'_>) -> bool {
    let complains = |of: &[&str]| of.iter().any(|text| new.problems().concat().contains(text));
    let pairs = || {
        let filters = [(&old.filters, &new.filters)];
        old.tensors.iter().zip(&new.tensors).chain(filters).filter(|(a, b)| a != b)
    };
    let one = |differs: fn(&Tensor<'_>, &Tensor<'_>) -> bool| {
        pairs().count() == 1 && pairs().all(|(a, b)| differs(a, b))
    };
    let (was, is) = (old.header, new.header);
    match name {
        "header.near" | "header.boundary" => was != is && pairs().count() == 0,
        "header.bad_file_type" => complains(&["ftype"]),
        "coupled.resize" | "coupled.heads" | "crossover.half" => was != is && is_coherent(new),
        "coupled.layers" => is.audio.layers + is.text.layers != 2 && is_coherent(new),
        "coupled.quantize" => was.file_type != is.file_type && is_coherent(new),
        "coupled.conform" => old.tensors.is_empty() && new.tensors.len() == 50 && is_coherent(new),
        "coupled.no_tensors" => new.tensors.is_empty(),
        "filters.resize" => old.filters.shape != new.filters.shape,
        "vocabulary.add" => new.tokens.len() == old.tokens.len() + 1,
        "vocabulary.edit" => new.tokens.len() == old.tokens.len() && new.tokens != old.tokens,
        "vocabulary.remove" => new.tokens.len() < old.tokens.len(),
        "vocabulary.bad_count" | "vocabulary.bad_length" | "tensor.bad_name" => {
            old.file_len() == new.file_len() && !new.problems().is_empty()
        }
        "tensor.remove" => new.tensors.len() + 1 == old.tensors.len(),
        "tensor.rename" => one(|a, b| a.name != b.name),
        "tensor.reshape" => one(|a, b| a.shape != b.shape && a.data == b.data),
        "tensor.retype" => one(|a, b| a.kind != b.kind && a.shape == b.shape),
        "tensor.reorder" => pairs().count() == 2 && pairs().all(|(a, _)| new.tensors.contains(a)),
        "tensor.duplicate" => complains(&["more than once"]) && new.tensors.len() == 50,
        "tensor.shape_overflow" => pairs().any(|(_, b)| b.shape.elements().unwrap() >= 1 << 31),
        "tensor.bad_rank" => complains(&["dimensions", "cannot be read"]),
        "tensor.bad_type" => complains(&["unknown type", "not whole"]),
        "data.special_floats" | "data.random" | "crossover.data" => {
            one(|a, b| a.data != b.data && a.shape == b.shape)
        }
        "data.waveform" => one(|_, b| *b.name == *AUDIO_TENSOR.as_bytes()),
        "data.trailing" => !new.tail.is_empty() && complains(&["cannot be read"]),
        "data.truncate" => new.file_len() < old.file_len(),
        "crossover.tokens" => new.tokens.starts_with(&old.tokens) && new.tokens != old.tokens,
        _ => panic!("{name} has no test"),
    }
}

#[test]
fn every_mutant_shows_the_effect_of_its_strategy() {
    let (seeds, mut rng, mut mutant) = (WHISPER.generate(), Rng::with_seed(1), Vec::new());
    let mut donor = parse(&seeds[3].bytes).unwrap();
    donor.tensors.iter_mut().for_each(|tensor| tensor.data = b"donor".into());
    let donor = donor.to_bytes();
    let mut mutation = Mutation { donor: Some(&donor), ..Mutation::new(&mut rng, 1 << 16) };
    for (index, strategy) in WHISPER.strategies().iter().enumerate() {
        let name = strategy.name.strip_prefix("whisper.").unwrap();
        let parent = &seeds[usize::from(name == "coupled.conform")].bytes;
        let (document, old) = (WHISPER.parse(parent).unwrap(), parse(parent).unwrap());
        let mut applied = 0;
        for _ in 0..60 {
            if document.mutate(&[index], &mut mutation, &mut mutant).is_ok() {
                let new = parse(&mutant).unwrap();
                assert!(!strategy.keeps_valid || new.problems().is_empty(), "{name}");
                assert!(shows_effect(name, &old, &new), "{name}: {:?}", new.header);
                applied += 1;
            }
        }
        assert!(applied >= 10, "{name} applied only {applied} times");
    }
}

#[test]
fn a_file_that_was_put_together_by_hand_is_read() {
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let file = [
        &words(&[0x6767_6d6c, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1007, 1, 2, 0, 0, 1, 2])[..],
        b"hi",
        &words(&[2, 1, 1, 3, 1]),
        b"w123456",
    ]
    .concat();
    let document = WHISPER.parse(&file).unwrap();
    assert_eq!(document.problems(), [""; 0]);
    let fields: Vec<_> =
        document.fields().iter().map(|it| format!("{}: {}", it.path, it.value)).collect();
    for start in
        ["n_text_ctx: 6", "mel filters: f32 [2, 1]", "token 0: \"hi\"", "tensor w: f16 [3, 1]"]
    {
        assert!(fields.iter().any(|field| field.starts_with(start)), "{start}: {fields:?}");
    }
    assert!(matches!(parse(&file[..55]), Err(ParseError::TooShort { needed: 56, .. })));
    assert!(matches!(parse(&file[1..]), Err(ParseError::WrongMagic { .. })));
}

fn substituted(observed: u64, wanted: u64) -> Vec<u8> {
    let (parent, mut rng, mut out) = (tiny(), Rng::with_seed(1), Vec::new());
    let comparison = Comparison::Integers { observed, wanted, width: 4 };
    let document = WHISPER.parse(&parent).unwrap();
    document.substitute(comparison, &mut Mutation::new(&mut rng, 1 << 16), &mut out).unwrap();
    out
}

#[test]
fn a_compared_size_takes_the_tensors_along_or_sheds_them() {
    for (wanted, tensors) in [(20, 50), (51865, 0)] {
        let mutant = substituted(TINY.vocabulary.into(), wanted.into());
        let model = parse(&mutant).unwrap();
        assert_eq!((model.header.vocabulary, model.tensors.len()), (wanted, tensors));
        assert!(is_coherent(&model));
    }
}

#[test]
fn tensors_are_laid_out_up_to_the_stated_depth() {
    let deep = |layers| layout(&Header { text: Half { layers, ..TINY.text }, ..TINY });
    assert_eq!(deep(MOST_LAYERS).unwrap().len(), 11 + 15 + 24 * 64);
    assert!(deep(MOST_LAYERS + 1).is_none() && deep(u32::MAX).is_none());
}

#[test]
fn complaints_are_answered() {
    let repaired = |bytes: &[u8], action, name: &str, value: &str| {
        let (repair, mut out) = (Repair { action, name: name.into(), value: value.into() }, vec![]);
        let mut rng = Rng::with_seed(1);
        let document = WHISPER.parse(bytes).unwrap();
        document.repair(&[repair], &mut Mutation::new(&mut rng, 1 << 16), &mut out).unwrap();
        out
    };
    let without = repaired(&tiny(), Action::RemoveTensor, AUDIO_TENSOR, "");
    assert!(!is_coherent(&parse(&without).unwrap()));
    assert!(is_coherent(&parse(&repaired(&without, Action::AddTensor, AUDIO_TENSOR, "")).unwrap()));
    let reshaped = repaired(&tiny(), Action::ReshapeTensor, AUDIO_TENSOR, "[4, 9]");
    assert_eq!(*parse(&reshaped).unwrap().tensors[49].shape, [4, 9]);
    let wider = repaired(&tiny(), Action::SetKey, "n_text_state", "6");
    assert!(parse(&wider).is_ok_and(|model| model.header.audio.state == 6 && is_coherent(&model)));
}

#[test]
fn a_large_model_is_cut_down_with_its_tensors() {
    let seed = tiny();
    let mut large = parse(&seed).unwrap();
    let deep = Header { vocabulary: 5000, audio: Half { layers: 4, ..TINY.audio }, ..TINY };
    large.set_header(deep.with_state(64).unwrap()).unwrap();
    let cut = WHISPER.parse(&large.to_bytes()).unwrap().cut_down(1 << 14).unwrap();
    let small = parse(&cut).unwrap();
    assert!(!large.fits(1 << 20) && cut.len() <= 1 << 14);
    assert!(small.tensors.len() == 50 && is_coherent(&small));
}
