//! Each strategy has the effect that it claims.

use super::STRATEGIES;
use crate::gguf::GGUF;
use crate::gguf::geometry::{Geometry, standard_terms};
use crate::gguf::names::*;
use crate::gguf::parse::parse;
use crate::gguf::tensor::Tensor;
use crate::gguf::tree::{Entry, Tree};
use crate::gguf::value::{Kind, Value};
use crate::tree::Tree as _;
use crate::{Dictionary, Format, Mutation, Rng};

/// A parent and its mutant, as parsed back from their bytes.
struct Change<'a> {
    old: Tree<'a>,
    new: Tree<'a>,
    problems: String,
}

impl<'a> Change<'a> {
    /// The old and the new value, if exactly one key differs.
    fn value(&self) -> Option<(&Value<'a>, &Value<'a>)> {
        let pairs = self.old.entries.iter().zip(&self.new.entries);
        let changed: Vec<_> = pairs.filter(|(old, new)| old != new).collect();
        let [(old, new)] = changed[..] else { return None };
        (old.key == new.key).then_some((&old.value, &new.value))
    }

    /// The old and the new tensor, if exactly one differs in more than its padding.
    fn tensor(&self) -> Option<(&Tensor<'a>, &Tensor<'a>)> {
        let pairs = self.old.tensors.iter().zip(&self.new.tensors);
        let mut changed = pairs.filter(|(a, b)| {
            (&a.name, a.shape, a.kind, &a.data) != (&b.name, b.shape, b.kind, &b.data)
        });
        changed.next().filter(|_| changed.next().is_none())
    }

    fn added_key(&self) -> Option<&Entry<'a>> {
        self.new.entries.get(self.old.entries.len())
    }

    fn added_tensor(&self) -> Option<&Tensor<'a>> {
        self.new.tensors.get(self.old.tensors.len())
    }

    fn differs(&self, key: &[u8]) -> bool {
        self.old.get(key) != self.new.get(key)
    }

    fn complains(&self, of: &[&str]) -> bool {
        of.iter().any(|text| self.problems.contains(text))
    }

    /// Whether the mutant is a model in which all the sizes agree, and the given one has changed.
    fn resized<T: PartialEq>(&self, size: fn(Geometry) -> T) -> bool {
        size(Geometry::of(&self.old)) != size(Geometry::of(&self.new)) && is_coherent(&self.new)
    }
}

fn is_coherent(tree: &Tree<'_>) -> bool {
    let geometry = Geometry::of(tree);
    let follows_geometry = |tensor: &Tensor<'_>| {
        let [input, output] = standard_terms(tensor.role())
            .map(|term| term.map_or(geometry.embedding, |term| term(&geometry)));
        [&[output][..], &[input, output], &[input, output, geometry.experts]]
            .contains(&&*tensor.shape)
    };
    let arrays = [SCORES, TOKEN_TYPES].into_iter().filter_map(|key| tree.get(key)?.array());
    let layers = tree.tensors.iter().filter(|tensor| tensor.role() == b"attn_norm").count();
    tree.tensors.iter().all(follows_geometry)
        && arrays.into_iter().all(|array| array.len as u64 == geometry.vocabulary)
        && tree.layer_count() == Some(layers as u64)
}

fn len(value: &Value<'_>) -> Option<usize> {
    Some(value.array()?.len)
}

/// Whether a mutant shows the strategy's effect. `None` counts as no.
fn shows_effect(name: &str, c: &Change<'_>) -> Option<bool> {
    let (old, new) = (&c.old, &c.new);
    let is_extreme = |value: &Value<'_>| match value.integer() {
        Some(n) => {
            n == 0 || [n.wrapping_sub(1), n, n.wrapping_add(1)].iter().any(|n| n.is_power_of_two())
        }
        None => value.number().is_some_and(|n| !(1e-37..1e38).contains(&n.float().abs())),
    };
    Some(match name {
        "header.version" => new.version == 2,
        "header.bad_version" => c.complains(&["neither 2 nor 3"]),
        "header.count" => {
            let stated = |t: &Tree<'_>| {
                (
                    t.key_count.stated(t.entries.len() as u64),
                    t.tensor_count.stated(t.tensors.len() as u64),
                )
            };
            stated(old) != stated(new)
        }
        "metadata.near" => {
            c.value().map(|(a, b)| a.kind() == b.kind() && b.integer().is_none_or(|n| n <= 256))?
        }
        "metadata.boundary" => is_extreme(c.value()?.1),
        "metadata.copy" => {
            let copied = c.value()?.1;
            old.entries.iter().any(|entry| entry.value == *copied)
                || old.dimensions().contains(&copied.integer()?)
        }
        "metadata.retype" => {
            let kinds =
                |value: &Value<'_>| (value.kind(), value.array().map(|array| array.element));
            c.value().map(|(a, b)| kinds(a) != kinds(b))?
        }
        "metadata.per_layer" => {
            c.value().map(|(a, b)| a.number().is_some() && len(b) == Some(2))?
        }
        "metadata.array_element" => {
            let (a, b) = c.value()?;
            a.array()?.iter().zip(b.array()?.iter()).filter(|(a, b)| a != b).count() == 1
        }
        "metadata.array_length" => c.value().map(|(a, b)| len(a) != len(b))?,
        "metadata.string" => c.value()?.1.kind() == Kind::String,
        "metadata.add_known" => {
            let key = &c.added_key()?.key;
            is_among(key, COMMON_KEYS) || is_among(key.strip_prefix(b"llama.")?, MODEL_KEYS)
        }
        "metadata.add_learnt" => c.added_key()?.key.ends_with(b".learnt_count"),
        "metadata.remove" => new.entries.len() + 1 == old.entries.len(),
        "metadata.rename" => {
            new.entries.iter().filter(|entry| old.get(&entry.key).is_none()).count() == 1
        }
        "metadata.architecture" => {
            new.architecture()? == b"learnt" && new.model_keys().eq(old.model_keys())
        }
        "metadata.duplicate" => c.complains(&["appears more than once"]),
        "metadata.bad_length" | "metadata.bad_type" => {
            old.file_len() == new.file_len() && old.entries != new.entries
        }
        "metadata.nest" => c.complains(&["nest deeper"]) || c.value()?.1.is_nested(),
        "split.keys" => new.get(SPLIT_COUNT)?.kind() == Kind::U16 && c.differs(SPLIT_TENSORS),
        "tensor.add_companion" => {
            let added = c.added_tensor()?;
            let weight = old.tensor(&added.sibling_name("weight"))?;
            *added.shape == [if added.name.ends_with(b"bias") { *weight.shape.last()? } else { 1 }]
        }
        "tensor.add_known" => [MODEL_TENSORS, LAYER_TENSORS]
            .iter()
            .any(|list| c.added_tensor().is_some_and(|t| is_among(t.role(), list))),
        "tensor.add_learnt" => {
            c.added_tensor()?.layer().map(|(layer, rest)| layer < 2 && rest == b"learnt.weight")?
        }
        "tensor.remove" => new.tensors.len() + 1 == old.tensors.len(),
        "tensor.rename" => c.tensor().map(|(a, b)| a.name != b.name && a.data == b.data)?,
        "tensor.reshape" => c.tensor().map(|(a, b)| a.shape != b.shape)?,
        "tensor.retype" => c.tensor().map(|(a, b)| a.kind != b.kind && a.shape == b.shape)?,
        "tensor.reorder" => {
            old.tensors != new.tensors && old.tensors.iter().all(|t| new.tensors.contains(t))
        }
        "tensor.shape_overflow" => {
            new.tensors.iter().any(|t| t.size().is_none_or(|size| size >= 1 << 31))
        }
        "tensor.bad_dimension" => {
            !c.problems.is_empty()
                && old.tensors.iter().zip(&new.tensors).any(|(a, b)| a.shape != b.shape)
        }
        "tensor.bad_rank" => c.complains(&["dimensions"]),
        "tensor.bad_offset" => c.complains(&["is at offset"]),
        "tensor.bad_type" => c.complains(&["unknown type", "whole number"]),
        "tensor.bad_name" => {
            !c.problems.is_empty() && !old.tensors.iter().all(|t| new.tensor(&t.name).is_some())
        }
        "alignment.change" => new.get(ALIGNMENT).is_some() && new.file_len() % new.alignment() == 0,
        "alignment.invalid" => c.complains(&["general.alignment"]),
        "data.special_floats" => {
            let (floats, _) = c.tensor()?.1.data.as_chunks();
            floats.iter().any(|&bytes| is_extreme(&Value::f32(f32::from_le_bytes(bytes).into())))
        }
        "data.random" => c.tensor().map(|(a, b)| a.data != b.data && a.shape == b.shape)?,
        "data.trailing" => !new.tail.is_empty(),
        "data.truncate" => new.file_len() < old.file_len() && !c.problems.is_empty(),
        "tokenizer.kind" => c.differs(TOKENIZER) && is_coherent(new),
        "tokenizer.pre" => c.differs(PRE_TOKENIZER) && new.get(MERGES).is_some(),
        "tokenizer.add_token" => c.resized(|g| g.vocabulary),
        "tokenizer.edit_token" => c.differs(TOKENS) && is_coherent(new),
        "tokenizer.token_type" => c.differs(TOKEN_TYPES) && is_coherent(new),
        "tokenizer.special_id" => {
            new.entries.iter().any(|entry| is_token_id(&entry.key) && c.differs(&entry.key))
        }
        "tokenizer.merge" => {
            let merge = new.get(MERGES)?.array()?.get(0)?;
            let joined: Vec<_> =
                merge.string()?.iter().copied().filter(|&byte| byte != b' ').collect();
            new.token_id(&joined).is_some() && is_coherent(new)
        }
        "tokenizer.charsmap" => {
            len(new.get(CHARSMAP)?)? > 8 && new.get(TOKENIZER)?.string()? == b"t5"
        }
        "coupled.resize" | "coupled.heads" => c.resized(|g| g),
        "coupled.dimension" => {
            let gone: Vec<_> = old
                .dimensions()
                .into_iter()
                .filter(|size| !new.dimensions().contains(size))
                .collect();
            gone.len() == 1
                && new.entries.iter().all(|entry| entry.value.integer() != Some(gone[0]))
        }
        "coupled.add_layer" => new.layer_count()? > 2 && is_coherent(new),
        "coupled.remove_layer" => new.layer_count()? < 2 && is_coherent(new),
        "coupled.mix_layers" => {
            let sizes = new.entries[new.model_position(KV_HEAD_COUNT)?].value.array()?;
            let zeros = sizes.iter().filter(|size| size.integer() == Some(0)).count();
            new.layer_count()? == sizes.len as u64 && 2 * zeros == sizes.len
        }
        "coupled.quantize" => {
            is_coherent(new) && old.tensors.iter().zip(&new.tensors).any(|(a, b)| a.kind != b.kind)
        }
        "coupled.experts" => {
            c.resized(|g| g.experts) && new.tensor(b"blk.1.ffn_up_exps.weight").is_some()
        }
        "coupled.fuse_attention" => new.tensors.len() + 2 == old.tensors.len() && is_coherent(new),
        "crossover.keys" => old.entries != new.entries && old.tensors == new.tensors,
        "crossover.tensors" => old.tensors != new.tensors && is_coherent(new),
        "crossover.tokenizer" => {
            new.get(TOKENIZER)?.string()? == b"gpt2" && c.resized(|g| g.vocabulary)
        }
        _ => panic!("{name} has no test"),
    })
}

/// A two-layer model, and a donor that differs from it in tokenizer, types and sizes.
fn parent_and_donor() -> (Vec<u8>, Vec<u8>) {
    let seeds = GGUF.starter_seeds();
    let [mut parent, mut donor] = [0, 1].map(|index| parse(&seeds[index].bytes).unwrap());
    parent.set_layer_count(2, usize::MAX).unwrap();
    let old = Geometry::of(&donor);
    donor
        .set_geometry(&old, &Geometry { vocabulary: 13, feed_forward: 5, ..old }, usize::MAX)
        .unwrap();
    (parent.to_bytes(), donor.to_bytes())
}

#[test]
fn every_mutant_shows_the_effect_of_its_strategy() {
    let (parent, donor) = parent_and_donor();
    let document = GGUF.parse(&parent).unwrap();
    let dictionary = Dictionary::from_iter(["learnt", "other.learnt_count", "blk.7.learnt.weight"]);
    let mut rng = Rng::with_seed(1);
    let mut mutation =
        Mutation { rng: &mut rng, max_len: 1 << 17, donor: Some(&donor), dictionary: &dictionary };
    let mut mutant = Vec::new();
    for (index, strategy) in STRATEGIES.iter().enumerate() {
        let name = strategy.name.strip_prefix("gguf.").unwrap();
        if name.starts_with("adapter.") || name.starts_with("projector.") {
            // Their effects are tested beside them. A model gives them nothing to work on.
            assert!(document.mutate(&[index], &mut mutation, &mut mutant).is_err(), "{name}");
            continue;
        }
        let mut applied = 0;
        for _ in 0..60 {
            if document.mutate(&[index], &mut mutation, &mut mutant).is_err() {
                continue;
            }
            applied += 1;
            let problems = GGUF.parse(&mutant).unwrap().problems().join("\n");
            assert!(!strategy.keeps_valid || problems.is_empty(), "{name}: {problems}");
            let change =
                Change { old: parse(&parent).unwrap(), new: parse(&mutant).unwrap(), problems };
            assert_eq!(
                shows_effect(name, &change),
                Some(true),
                "{name}: {:#?}",
                crate::differences(&document.fields(), &GGUF.parse(&mutant).unwrap().fields())
            );
        }
        assert!(applied >= 5, "{name} applied only {applied} times");
    }
}

/// Shows `check` a generated seed and each of its mutants by one strategy, which are all valid.
pub fn each_mutant(seed: &str, strategy: &str, check: impl Fn(&Tree<'_>, &Tree<'_>)) {
    let seed = GGUF.generate().into_iter().find(|it| it.name == seed).unwrap().bytes;
    let index = STRATEGIES.iter().position(|it| it.name == strategy).unwrap();
    let (document, mut rng, mut mutant) = (GGUF.parse(&seed).unwrap(), Rng::with_seed(1), vec![]);
    let mut applied = 0;
    for _ in 0..60 {
        if document.mutate(&[index], &mut Mutation::new(&mut rng, 1 << 17), &mut mutant).is_ok() {
            assert_eq!(GGUF.parse(&mutant).unwrap().problems(), [""; 0]);
            check(&parse(&seed).unwrap(), &parse(&mutant).unwrap());
            applied += 1;
        }
    }
    assert!(applied >= 20, "{strategy} applied only {applied} times");
}
