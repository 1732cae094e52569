//! The values that a pickle describes, found by following its stack and memo. Nothing is run.

use std::ops::Range;

use foldhash::HashMap;

use super::opcodes::{self as op, Effect, Kind, Op, Takes};

pub const MAX_OPS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Item {
    pub node: usize,
    /// The operation that put it into its container.
    pub added_by: usize,
}

pub struct Node {
    pub kind: Kind,
    pub made_by: usize,
    /// Together they push this value and leave the stack beneath it alone.
    pub ops: Range<usize>,
    pub operands: Vec<usize>,
    /// A dictionary's keys and values come in turn.
    pub items: Vec<Item>,
    pub state: Option<usize>,
}

/// What an operation that repeats a value depends on.
#[derive(Clone, Copy)]
pub struct Link {
    pub source_op: usize,
    pub node: usize,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub bytes: &'a [u8],
    pub ops: Vec<Op<'a>>,
    /// What follows the last operation.
    pub rest: &'a [u8],
    /// Those before the first fault in the stack or the memo, other than one at a `STOP`.
    pub nodes: Vec<Node>,
    /// One for each pickle in the stream.
    pub roots: Vec<usize>,
    pub links: HashMap<usize, Link>,
    /// Runs of operations whose values are thrown away.
    pub discarded: Vec<Range<usize>>,
    pub fault: Option<String>,
}

#[derive(Default)]
struct Machine {
    stack: Vec<usize>,
    /// Each mark's operation, and the height of the stack there.
    marks: Vec<(usize, usize)>,
    memo: HashMap<i64, Link>,
}

type Step<T> = Result<T, &'static str>;

impl Machine {
    fn above_mark(&self) -> usize {
        self.stack.len() - self.marks.last().map_or(0, |&(_, height)| height)
    }

    fn top(&self) -> Step<usize> {
        self.stack.last().copied().filter(|_| self.above_mark() > 0).ok_or("finds no value")
    }

    /// The values, and the operation of the mark beneath them.
    fn take(&mut self, takes: Takes) -> Step<(Vec<usize>, Option<usize>)> {
        let (mark, height) = match takes {
            Takes::Top(count) if count <= self.above_mark() => (None, self.stack.len() - count),
            Takes::Top(_) => return Err("finds too few values"),
            Takes::Marked => {
                self.marks.pop().map(|(at, it)| (Some(at), it)).ok_or("finds no mark")?
            }
        };
        Ok((self.stack.split_off(height), mark))
    }
}

/// Whether a pickle of protocol 2 or later starts here.
pub fn starts_a_pickle(bytes: &[u8]) -> bool {
    matches!(bytes, [op::PROTO, 2..=op::HIGHEST_PROTOCOL, next, ..] if op::meaning(*next).is_some())
}

impl<'a> Graph<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut graph = Self { bytes, rest: bytes, ..Self::default() };
        graph.ops.reserve(bytes.len().min(1024) / 3);
        let (mut machine, mut frame_left) = (Some(Machine::default()), 0u64);
        loop {
            let at = bytes.len() - graph.rest.len();
            let Some(next) = Op::parse(graph.rest).filter(|_| graph.ops.len() < MAX_OPS) else {
                graph.fault.get_or_insert_with(|| match graph.rest.first() {
                    _ if graph.ops.len() == MAX_OPS => format!("more than {MAX_OPS} operations"),
                    Some(code) => {
                        format!("opcode {code:#04x} at byte {at} is unknown or cut short")
                    }
                    None => "the pickle ends without STOP".into(),
                });
                return graph;
            };
            graph.rest = &graph.rest[next.bytes.len()..];
            graph.ops.push(next);
            let mut outcome = machine.as_mut().map_or(Ok(()), |machine| graph.step(machine, next));
            if outcome.is_err() {
                // Python overlooks what a pickle leaves on the stack, and goes on to the next.
                machine = machine.filter(|_| next.effect == Effect::Stop);
            } else if !next.is_well_formed() {
                outcome = Err("has a malformed argument");
            } else if (1..next.bytes.len() as u64).contains(&frame_left) {
                outcome = Err("straddles the end of a frame");
            }
            frame_left = match next.effect {
                Effect::Frame => next.number().unwrap_or(0) as u64,
                _ => frame_left.saturating_sub(next.bytes.len() as u64),
            };
            if next.effect == Effect::Stop && frame_left > 0 {
                outcome = Err("ends the pickle before its frame");
            }
            if let (Err(fault), None) = (outcome, &graph.fault) {
                graph.fault = Some(format!("opcode {:#04x} at byte {at} {fault}", next.code));
            }
            if next.effect == Effect::Stop && !starts_a_pickle(graph.rest) {
                return graph;
            }
        }
    }

    fn push(&mut self, machine: &mut Machine, kind: Kind, start: usize) -> &mut Node {
        let made_by = self.ops.len() - 1;
        let (ops, operands, items) = (start..made_by + 1, Vec::new(), Vec::new());
        machine.stack.push(self.nodes.len());
        self.nodes.push_mut(Node { kind, made_by, ops, operands, items, state: None })
    }

    /// The value on top, with the latest operation made a part of it.
    fn extend(&mut self, machine: &Machine) -> Step<&mut Node> {
        let node = &mut self.nodes[machine.top()?];
        node.ops.end = self.ops.len();
        Ok(node)
    }

    /// Takes the values that an operation works on, and finds where the first of them starts.
    fn operands(&self, machine: &mut Machine, takes: Takes) -> Step<(Vec<usize>, usize)> {
        let (values, mark) = machine.take(takes)?;
        let start = mark.or_else(|| Some(self.nodes[*values.first()?].ops.start));
        Ok((values, start.unwrap_or(self.ops.len() - 1)))
    }

    fn step(&mut self, machine: &mut Machine, next: Op<'_>) -> Step<()> {
        let at = self.ops.len() - 1;
        let as_items = |values: Vec<usize>| match next.code {
            op::DICT | op::SETITEMS if values.len() % 2 == 1 => Err("finds a key without a value"),
            _ => Ok(values.into_iter().map(move |node| Item { node, added_by: at })),
        };
        match next.effect {
            Effect::Make(kind, takes) => {
                let (values, start) = self.operands(machine, takes)?;
                let node = self.push(machine, kind, start);
                match kind {
                    Kind::Tuple | Kind::List | Kind::Dict | Kind::Set => {
                        node.items.extend(as_items(values)?)
                    }
                    _ => node.operands = values,
                }
            }
            Effect::Fill(takes) => {
                let items = as_items(machine.take(takes)?.0)?;
                self.extend(machine)?.items.extend(items);
            }
            Effect::Build => {
                let state = machine.take(Takes::Top(1))?.0.pop();
                self.extend(machine)?.state = state;
            }
            Effect::Discard(takes) => {
                // With nothing above it, POP takes the mark.
                let takes = if machine.above_mark() == 0 { Takes::Marked } else { takes };
                let (_, start) = self.operands(machine, takes)?;
                self.discarded.push(start..at + 1);
            }
            Effect::Mark => machine.marks.push((at, machine.stack.len())),
            Effect::Put => {
                let count = machine.memo.len() as i64;
                let key = if next.code == op::MEMOIZE { Some(count) } else { next.number() };
                let link = Link { source_op: at, node: self.resolve(machine.top()?) };
                machine.memo.insert(key.filter(|&key| key >= 0).ok_or("has no memo key")?, link);
                self.extend(machine)?;
            }
            Effect::Get | Effect::Repeat => {
                let link = if next.effect == Effect::Get {
                    let held = next.number().and_then(|key| machine.memo.get(&key));
                    *held.ok_or("reads a memo key that was not set")?
                } else {
                    let top = machine.top()?;
                    Link { source_op: self.nodes[top].made_by, node: self.resolve(top) }
                };
                self.links.insert(at, link);
                self.push(machine, Kind::Alias, at);
            }
            Effect::Stop => {
                let ended = std::mem::take(machine);
                self.roots.push(ended.top()?);
                if ended.stack.len() > 1 || !ended.marks.is_empty() {
                    return Err("leaves values or marks on the stack");
                }
            }
            Effect::Protocol | Effect::Frame => {}
        }
        Ok(())
    }

    /// The value itself, if the node is an alias of one.
    pub fn resolve(&self, node: usize) -> usize {
        match &self.nodes[node] {
            Node { kind: Kind::Alias, made_by, .. } => self.links[made_by].node,
            _ => node,
        }
    }

    pub fn value(&self, node: usize) -> &Node {
        &self.nodes[self.resolve(node)]
    }

    pub fn maker(&self, node: usize) -> Op<'a> {
        self.ops[self.value(node).made_by]
    }

    pub fn integer(&self, node: usize) -> Option<i64> {
        (self.value(node).kind == Kind::Integer).then(|| self.maker(node).number())?
    }

    /// A string that is short enough to be a name.
    pub fn name(&self, node: usize) -> Option<&'a [u8]> {
        let text = self.maker(node).text();
        (self.value(node).kind == Kind::Text && text.len() <= op::MAX_NAME_LEN).then_some(text)
    }

    pub fn tuple(&self, node: usize) -> Option<&[Item]> {
        Some(self.value(node)).filter(|it| it.kind == Kind::Tuple).map(|it| &it.items[..])
    }
}
