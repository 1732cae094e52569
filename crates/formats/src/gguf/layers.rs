//! The number of layers, in the key, the per-layer arrays and the `blk.N.` tensors.

use super::names::BLOCK_COUNT;
use super::tensor::{MAX_NAME_LEN, Tensor, layer_name};
use super::tree::Tree;

impl<'a> Tree<'a> {
    pub fn layer_count(&self) -> Option<u64> {
        self.entries[self.model_position(BLOCK_COUNT)?].value.integer()
    }

    /// Drops the last layers, or repeats the last one. Declines, with the tree untouched, if the
    /// new layers alone would pass `max_len`.
    pub fn set_layer_count(&mut self, count: u64, max_len: usize) -> Option<()> {
        let old = self.layer_count().filter(|&old| old != count)?;
        let copies = self.copies_of_last_layer(old, count, max_len)?;
        // Tensors of layers that the old count left out would clash with the copies.
        let kept = count.min(old);
        self.tensors.retain(|tensor| tensor.layer().is_none_or(|(layer, _)| layer < kept));
        self.tensors.extend(copies);

        for index in self.model_keys().map(|(index, _)| index).collect::<Vec<_>>() {
            let array = self.entries[index].value.array_mut();
            if let Some(array) = array.filter(|array| array.len as u64 == old) {
                array.resize(count as usize, max_len);
            }
        }
        let index = self.model_position(BLOCK_COUNT)?;
        self.entries[index].value.replace_integer(old, count);
        Some(())
    }

    fn copies_of_last_layer(
        &self,
        old: u64,
        count: u64,
        max_len: usize,
    ) -> Option<Vec<Tensor<'a>>> {
        if count < old {
            return Some(Vec::new());
        }
        let last: Vec<_> = (self.tensors.iter())
            .filter_map(|tensor| Some((tensor, tensor.layer()?)))
            .filter(|(_, (layer, _))| Some(*layer) == old.checked_sub(1))
            .map(|(tensor, (_, rest))| (tensor, rest))
            .collect();
        // A row of the table takes at least 32 bytes, and so does an empty layer by this count.
        let sizes = last.iter().map(|(tensor, _)| tensor.stored.saturating_add(32));
        let layer_len = sizes.fold(32, u64::saturating_add);
        if layer_len.checked_mul(count - old)? > max_len as u64 {
            return None;
        }
        let copy = |layer, &(tensor, rest): &(&Tensor<'a>, &[u8])| {
            let name = layer_name(layer, rest);
            (name.len() <= MAX_NAME_LEN).then(|| Tensor { name: name.into(), ..tensor.clone() })
        };
        (old..count).flat_map(|layer| last.iter().map(move |item| copy(layer, item))).collect()
    }
}
