//! SentencePiece's character map: the size of a trie, the trie's 32-bit nodes, and NUL-terminated
//! replacements. From its low end a node has the byte that leads to it, whether a key ends there,
//! and an offset. A child lies at its parent's position XOR that offset XOR the child's byte.

use std::collections::BTreeSet;

use super::wire::{ByteOrder, Sink};
use super::{integers, one_in, pick, text};
use crate::Rng;

const BLOCK: usize = 256;
const KEY_ENDS: u64 = 1 << 8;
const OFFSET_SHIFT: u32 = 10;
const LEAF: u64 = 1 << 31;

fn encode(order: ByteOrder, stated_len: u64, nodes: &[u64], replacements: &[u8]) -> Vec<u8> {
    let mut map = Vec::new();
    map.uint(order, stated_len, 4);
    nodes.iter().for_each(|&node| map.uint(order, node, 4));
    map.put(replacements);
    map
}

/// A map with random nodes, and now and then a wrong size or no terminator.
pub fn scrambled(rng: &mut Rng, order: ByteOrder) -> Vec<u8> {
    // A lookup combines a node's base with an input byte, so only a longer trie survives one.
    let count = pick(rng, &[4, 64, 256, 256]);
    let stated = if one_in(rng, 8) { integers::wrong(rng, count * 4, 4) } else { count * 4 };
    let node = |label| match one_in(rng, 4) {
        true => label | KEY_ENDS | rng.u64(..4) << OFFSET_SHIFT,
        false => 0,
    };
    let nodes: Vec<u64> = (0..count).map(node).collect();
    let mut replacements = text::random_word(rng);
    if !one_in(rng, 8) {
        replacements.push(0);
    }
    encode(order, stated, &nodes, &replacements)
}

/// A little-endian map that replaces each key with its value. `None` if a key is empty or has a
/// NUL, or if the trie needs more than one block.
pub fn compile(rules: &[(&[u8], &[u8])]) -> Option<Vec<u8>> {
    if rules.iter().any(|(key, _)| key.is_empty() || key.contains(&0)) {
        return None;
    }
    let (mut nodes, mut replacements) = ([0; BLOCK], Vec::new());
    let (mut taken, mut bases) = (BTreeSet::from([0]), BTreeSet::new());
    let mut waiting = vec![(0, Vec::new())];
    while let Some((position, prefix)) = waiting.pop() {
        // The byte 0 stands for the end of a key.
        let labels: BTreeSet<usize> = (rules.iter())
            .filter_map(|(key, _)| key.strip_prefix(&prefix[..]))
            .map(|rest| rest.first().map_or(0, |&byte| byte.into()))
            .collect();
        let is_free = |base: &usize| labels.iter().all(|label| !taken.contains(&(base ^ label)));
        let base = (1..BLOCK).filter(is_free).find(|base| !bases.contains(base))?;
        bases.insert(base);
        nodes[position] |= ((position ^ base) as u64) << OFFSET_SHIFT;
        for label in labels {
            taken.insert(base ^ label);
            if label == 0 {
                nodes[position] |= KEY_ENDS;
                nodes[base] = LEAF | replacements.len() as u64;
                replacements.put(rules.iter().find(|(key, _)| *key == prefix)?.1);
                replacements.push(0);
            } else {
                nodes[base ^ label] = label as u64;
                waiting.push((base ^ label, [&prefix[..], &[label as u8]].concat()));
            }
        }
    }
    Some(encode(ByteOrder::Little, BLOCK as u64 * 4, &nodes, &replacements))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn look_up(map: &[u8], key: &[u8]) -> Option<Vec<u8>> {
        let node =
            |at: usize| u32::from_le_bytes(map[4 + 4 * at..][..4].try_into().unwrap()) as usize;
        let (mut base, mut ends) = (node(0) >> OFFSET_SHIFT, false);
        for &byte in key {
            let child = base ^ usize::from(byte);
            (node(child) & (LEAF as usize | 0xff) == usize::from(byte)).then_some(())?;
            (base, ends) =
                (child ^ node(child) >> OFFSET_SHIFT, node(child) as u64 & KEY_ENDS != 0);
        }
        let start = ends.then(|| 4 + 4 * BLOCK + (node(base) ^ LEAF as usize))?;
        map[start..].split(|&byte| byte == 0).next().map(Vec::from)
    }

    #[test]
    fn a_compiled_map_has_its_keys_and_no_others() {
        let rules: [(&[u8], &[u8]); 3] = [(b"a", b"1"), (b"abc", b""), (b"\xffb", b"23")];
        let map = compile(&rules).unwrap();
        assert!(rules.iter().all(|(key, value)| look_up(&map, key).unwrap() == *value));
        assert!([&b"ab"[..], b"b", b"abcd"].iter().all(|key| look_up(&map, key).is_none()));
        assert!(compile(&[(&[b'x'; BLOCK], b"")]).is_none());
    }
}
