//! Changes to a LoRA adapter that keep both matrices of a pair in step.

use super::Edit;
use crate::gguf::adapter::FIRST_SUFFIX;
use crate::gguf::names::LAYER_TENSORS;
use crate::shared::ggml_type::TensorType;
use crate::shared::{one_in, pick};

const OTHER_ROLES: &[&str] =
    &["token_embd", "output", "ffn_gate_exps", "ffn_up_exps", "ffn_down_exps"];
/// Quantized types need rows of 32 or of 256.
const RANKS: &[u64] = &[1, 2, 3, 4, 8, 16, 32, 32, 256, 256];

pub fn add_pair(edit: &mut Edit<'_>) -> Option<()> {
    edit.tree.is_adapter().then_some(())?;
    edit.draw(|edit| {
        let roles = if one_in(edit.rng, 3) { OTHER_ROLES } else { LAYER_TENSORS };
        let role = Some(pick(edit.rng, roles)).filter(|role| !role.contains("norm"))?;
        let layer = edit.rng.u64(..edit.tree.layer_count().unwrap_or(1).max(1));
        edit.tree.add_pair(layer, role, pick(edit.rng, RANKS))
    })
}

fn random_pair(edit: &mut Edit<'_>) -> Option<[usize; 2]> {
    edit.tree.is_adapter().then_some(())?;
    let first = edit.tensor(|tensor| tensor.name.ends_with(FIRST_SUFFIX))?;
    Some([first, edit.tree.partner(first)?])
}

pub fn remove_pair(edit: &mut Edit<'_>) -> Option<()> {
    let [first, second] = random_pair(edit)?;
    edit.tree.tensors.remove(first.max(second));
    edit.tree.tensors.remove(first.min(second));
    Some(())
}

pub fn rank(edit: &mut Edit<'_>) -> Option<()> {
    let [first, second] = random_pair(edit)?;
    let (rank, kind) = (pick(edit.rng, RANKS), TensorType::random(edit.rng));
    let first_axis = usize::from(edit.tree.tensors[first].role() != b"token_embd");
    for (index, axis) in [(first, first_axis), (second, 0)] {
        let tensor = &mut edit.tree.tensors[index];
        let mut shape = tensor.shape.with_rank(tensor.shape.len().max(2));
        shape[axis] = rank;
        tensor.recast(shape, kind);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::super::tests::each_mutant;
    use crate::gguf::tree::Tree;

    /// The rank of each pair, once it is sure that no tensor is alone and that partners agree.
    fn ranks(tree: &Tree<'_>) -> Vec<u64> {
        let rank = |(index, first): (usize, &crate::gguf::tensor::Tensor<'_>)| {
            let rank = tree.tensors[tree.partner(index)?].shape[0];
            assert_eq!(first.shape[usize::from(first.role() != b"token_embd")], rank);
            Some(rank)
        };
        let ranks: Vec<_> = tree.tensors.iter().enumerate().filter_map(rank).collect();
        assert_eq!(2 * ranks.len(), tree.tensors.len());
        ranks
    }

    #[test]
    fn pairs_come_go_and_change_as_a_whole() {
        each_mutant("lora", "gguf.adapter.add_pair", |_, new| assert_eq!(ranks(new).len(), 4));
        each_mutant("lora", "gguf.adapter.remove_pair", |_, new| assert_eq!(ranks(new), [3, 3]));
        each_mutant("lora", "gguf.adapter.rank", |old, new| {
            let retyped = old.tensors.iter().zip(&new.tensors).any(|(a, b)| a.kind != b.kind);
            assert!(ranks(new) != ranks(old) || retyped);
        });
    }
}
