//! Replacing runs of operations while the memo and the frames stay right.

use std::ops::Range;

use super::emit;
use super::graph::Graph;
use super::opcodes::{self as op, Effect, Kind};

/// How many aliases deep a value is copied. A value that holds itself never ends.
pub const MAX_ALIAS_DEPTH: usize = 16;

pub enum With {
    /// Operations that leave the memo alone.
    Bytes(Vec<u8>),
    /// A read of what the operation with this index stored.
    Get(usize),
}

pub struct Splice {
    pub ops: Range<usize>,
    pub with: With,
}

impl Splice {
    pub fn replace(ops: Range<usize>, bytes: Vec<u8>) -> Self {
        Self { ops, with: With::Bytes(bytes) }
    }

    pub fn insert(at: usize, bytes: Vec<u8>) -> Self {
        Self::replace(at..at, bytes)
    }

    pub fn over(op: usize, bytes: Vec<u8>) -> Self {
        Self::replace(op..op + 1, bytes)
    }
}

fn memo_op(code: u8, key: usize, long: u8) -> Option<Vec<u8>> {
    match code {
        op::MEMOIZE => Some(vec![code]),
        _ => emit::number_as(code, key as i64).or_else(|| emit::number_as(long, key as i64)),
    }
}

/// Makes the frame whose length lies at `open` end here.
fn close_frame(out: &mut [u8], open: Option<usize>) {
    if let Some(at) = open {
        let len = (out.len() - at - 8) as u64;
        out[at..at + 8].copy_from_slice(&len.to_le_bytes());
    }
}

impl Graph<'_> {
    /// How many bytes of operations one edit may copy, so that aliases cannot multiply them.
    fn allowance(&self) -> usize {
        8 * (self.bytes.len() - self.rest.len()) + 4096
    }

    fn copy_into(
        &self,
        node: usize,
        depth: usize,
        allowance: &mut usize,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        (depth <= MAX_ALIAS_DEPTH).then_some(())?;
        for at in self.nodes[node].ops.clone() {
            *allowance = allowance.checked_sub(self.ops[at].bytes.len())?;
            match self.ops[at].effect {
                Effect::Put | Effect::Frame => {}
                Effect::Get | Effect::Repeat => {
                    self.copy_into(self.links[&at].node, depth + 1, allowance, out)?
                }
                _ => out.extend(self.ops[at].bytes),
            }
        }
        Some(())
    }

    /// Operations that push the same value anywhere: aliases are spelt out.
    pub fn copy(&self, node: usize) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        self.copy_into(node, 0, &mut self.allowance(), &mut out).map(|()| out)
    }

    /// The file after splices that do not overlap. Memo keys are numbered anew, and a value whose
    /// first appearance is gone is spelt out where it was repeated.
    pub fn spliced(&self, splices: impl IntoIterator<Item = Splice>) -> Option<Vec<u8>> {
        self.respelt(splices, None)
    }

    /// `memo` has the opcodes with which to store and read, in place of those that are there.
    pub fn respelt(
        &self,
        splices: impl IntoIterator<Item = Splice>,
        memo: Option<(u8, u8)>,
    ) -> Option<Vec<u8>> {
        let mut splices: Vec<_> = splices.into_iter().collect();
        splices.sort_by_key(|splice| (splice.ops.start, splice.ops.end));
        let mut splices = splices.into_iter().peekable();
        let mut out = Vec::with_capacity(self.bytes.len() + 64);
        // For each operation that is kept, how many keys were stored before it.
        let mut keys = vec![None; self.ops.len()];
        let (mut at, mut stored, mut frame, mut allowance) = (0, 0, None, self.allowance());
        loop {
            if let Some(splice) = splices.next_if(|splice| splice.ops.start <= at) {
                (splice.ops.start == at).then_some(())?;
                out.extend(match splice.with {
                    With::Bytes(bytes) => bytes,
                    With::Get(put) => memo_op(op::BINGET, keys[put]?, op::LONG_BINGET)?,
                });
                at = splice.ops.end;
                continue;
            }
            let Some(next) = self.ops.get(at) else { break };
            keys[at] = Some(stored);
            let (put, get) = memo.unwrap_or((next.code, next.code));
            let link = matches!(next.effect, Effect::Get | Effect::Repeat)
                .then(|| self.links.get(&at).map(|link| (link.node, keys[link.source_op])));
            match (next.effect, link.flatten()) {
                (_, Some((node, None))) => self.copy_into(node, 0, &mut allowance, &mut out)?,
                (Effect::Get, Some((_, Some(key)))) => {
                    out.extend(memo_op(get, key, op::LONG_BINGET)?)
                }
                (Effect::Put, _) => {
                    out.extend(memo_op(put, stored, op::LONG_BINPUT)?);
                    stored += 1;
                }
                (Effect::Frame, _) => {
                    let previous = frame.replace(out.len() + 1);
                    close_frame(&mut out, previous);
                    out.extend(next.bytes);
                }
                (Effect::Stop, _) => {
                    out.push(op::STOP);
                    close_frame(&mut out, frame.take());
                    stored = 0;
                }
                _ => out.extend(next.bytes),
            }
            at += 1;
        }
        out.extend(self.rest);
        Some(out)
    }

    pub fn replacing(&self, node: usize, value: Vec<u8>) -> Splice {
        Splice::replace(self.nodes[node].ops.clone(), value)
    }

    /// How many items make one entry of the container.
    pub fn entry_len(&self, node: usize) -> usize {
        let first = self.nodes[node].items.first().map(|item| self.ops[item.added_by].code);
        if self.is_dict(node) || matches!(first, Some(op::SETITEM | op::SETITEMS)) { 2 } else { 1 }
    }

    pub fn entries(&self, node: usize) -> usize {
        self.nodes[node].items.len() / self.entry_len(node)
    }

    pub fn without(&self, node: usize, entries: Range<usize>) -> Option<Vec<u8>> {
        let (container, width) = (&self.nodes[node], self.entry_len(node));
        let items = container.items.get(entries.start * width..entries.end * width)?;
        let mut splices = Vec::new();
        for entry in items.chunks(width) {
            splices.extend(entry.iter().map(|item| self.replacing(item.node, Vec::new())));
            if matches!(self.ops[entry[0].added_by].code, op::APPEND | op::SETITEM) {
                splices.push(Splice::over(entry[0].added_by, Vec::new()));
            }
        }
        if emit::SHORT_TUPLES.contains(&self.ops[container.made_by].code) {
            let code = emit::SHORT_TUPLES.get(container.items.len() - items.len())?;
            splices.push(Splice::over(container.made_by, vec![*code]));
        }
        self.spliced(splices)
    }

    /// The file with one more entry at the end of the container, added alone or after a mark.
    pub fn with_entry(&self, node: usize, entry: Vec<u8>, marked: bool) -> Option<Vec<u8>> {
        let container = &self.nodes[node];
        let (alone, batch) = match (container.kind, self.ops[container.made_by].code) {
            (_, op::TUPLE | op::FROZENSET) => {
                return self.spliced([Splice::insert(container.made_by, entry)]);
            }
            (Kind::Tuple, _) => {
                let mark = Splice::insert(container.ops.start, vec![op::MARK]);
                let close = Splice::over(container.made_by, [entry, vec![op::TUPLE]].concat());
                return self.spliced([mark, close]);
            }
            (Kind::Set, _) => (None, op::ADDITEMS),
            (Kind::List, _) => (Some(op::APPEND), op::APPENDS),
            _ => self.is_dict(node).then_some((Some(op::SETITEM), op::SETITEMS))?,
        };
        let added = match alone.filter(|_| !marked) {
            Some(code) => [entry, vec![code]].concat(),
            None => emit::marked(&[entry], batch),
        };
        self.spliced([Splice::insert(container.ops.end, added)])
    }
}
