//! The memory that Crucible shares with a target. `runtime/protocol.h` has the same layout.
//!
//! The target can scribble on all of it, so every length is clamped before use.

use super::Comparison;
use crate::ProcessError;
use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;
use rustix::fs::{MemfdFlags, SealFlags};
use std::{borrow::Cow, fs::File, io, time::Duration};

pub const MAX_INPUT: usize = 256 << 20;
const MAX_EDGES: usize = 1 << 23;
const FAULT_BYTES: usize = 32 << 10;
const MESSAGE_BYTES: usize = 32 << 10;
const RECENT: usize = 32;
const INTEGER_RECORD: usize = 24;
const COMPARISON_BYTES: usize = 4 << 20;

const FAULT_AT: usize = 4096;
const MESSAGES_AT: usize = FAULT_AT + FAULT_BYTES;
const RECENT_AT: usize = MESSAGES_AT + MESSAGE_BYTES;
const COMPARISONS_AT: usize = RECENT_AT + RECENT * INTEGER_RECORD;
const CEILINGS_AT: usize = COMPARISONS_AT + COMPARISON_BYTES;
const EDGES_AT: usize = CEILINGS_AT + MAX_EDGES;
const INPUT_AT: usize = EDGES_AT + MAX_EDGES * size_of::<Edge>();

/// A fault that the runtime commits instead of calling the entry point, to test a detector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plant {
    ReadPastInput = 1,
    UseAfterFree,
    SignedOverflow,
    Abort,
    Hang,
    HugeAllocation,
    MemoryGrowth,
    Leak,
    /// Opens `../control`, seen from the model's folder.
    OpenOutside,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Use a fresh process, with full reports and a leak check, instead of the persistent one.
    pub replay: bool,
    /// Record comparisons, and report edges even if none passes its ceiling.
    pub trace: bool,
    /// Replace the persistent process first.
    pub fresh: bool,
    pub plant: Option<Plant>,
    pub time: Duration,
    pub memory_bytes: u64,
    /// One allocation above this counts as passing the memory limit.
    pub allocation_bytes: u64,
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Edge(u32);

impl Edge {
    pub fn index(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn hits(self) -> u8 {
        self.0 as u8
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    time_limit_ns: u64,
    memory_limit: u64,
    allocation_limit: u64,
    input_size: u32,
    replay: u32,
    trace: u32,
    plant: u32,
    fresh: u32,
    results: Results,
    edge_total: u32,
    reports_acceptance: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Results {
    structure: u32,
    reached_input: u32,
    stages: u32,
    edge_count: u32,
    fault_bytes: u32,
    message_bytes: u32,
    comparison_bytes: u32,
    recent_count: u32,
    after_abort: u32,
}

pub struct Shared(MmapMut);

impl Shared {
    pub(super) fn new() -> io::Result<(Self, File)> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(rustix::fs::memfd_create("crucible", flags)?);
        file.set_len((INPUT_AT + MAX_INPUT) as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK)?;
        // SAFETY: the seal keeps the mapping valid, and any content is a valid value. The target
        // writes only between a request and its reply, while no reference into it is alive.
        Ok((Self(unsafe { MmapMut::map_mut(&file) }?), file))
    }

    fn header(&self) -> &Header {
        bytemuck::from_bytes(&self.0[..size_of::<Header>()])
    }

    fn region(&self, start: usize, used: u32, capacity: usize) -> &[u8] {
        &self.0[start..][..capacity.min(used as usize)]
    }

    pub(super) fn prepare(&mut self, input: &[u8], request: &Request) -> Result<(), ProcessError> {
        if input.len() > MAX_INPUT {
            return Err(ProcessError::InputTooLarge {
                size: input.len() as u64,
                limit: MAX_INPUT as u64,
            });
        }
        self.0[INPUT_AT..][..input.len()].copy_from_slice(input);
        let header: &mut Header = bytemuck::from_bytes_mut(&mut self.0[..size_of::<Header>()]);
        *header = Header {
            time_limit_ns: request.time.as_nanos() as u64,
            memory_limit: request.memory_bytes,
            allocation_limit: request.allocation_bytes,
            input_size: input.len() as u32,
            replay: request.replay.into(),
            trace: request.trace.into(),
            plant: request.plant.map_or(0, |plant| plant as u32),
            fresh: request.fresh.into(),
            results: Results::zeroed(),
            ..*header
        };
        Ok(())
    }

    pub(super) fn ceilings(&mut self) -> &mut [u8] {
        let total = self.edge_total();
        &mut self.0[CEILINGS_AT..][..total]
    }

    /// How many instrumented edges the target has.
    pub fn edge_total(&self) -> usize {
        MAX_EDGES.min(self.header().edge_total as usize)
    }

    pub fn reached_input(&self) -> bool {
        self.header().results.reached_input != 0
    }

    /// Whether the process had gone on after an earlier input's abort, and so may have been unsound.
    pub fn ran_after_abort(&self) -> bool {
        self.header().results.after_abort != 0
    }

    /// How often the entry point called `crucible_accept`; `None` if it has no such call.
    pub fn stages(&self) -> Option<u32> {
        (self.header().reports_acceptance != 0).then_some(self.header().results.stages)
    }

    /// A hash of what the entry point passed to `crucible_structure`.
    pub fn structure(&self) -> Option<u32> {
        Some(self.header().results.structure).filter(|&hash| hash != 0)
    }

    /// Every edge that ran, or none if no edge passed its ceiling.
    pub fn edges(&self) -> &[Edge] {
        let count = self.edge_total().min(self.header().results.edge_count as usize);
        bytemuck::cast_slice(&self.0[EDGES_AT..][..count * size_of::<Edge>()])
    }

    /// How a persistent process died: the kind on one line, then `module+0xoffset` for each frame,
    /// then Python's own stack if there is one.
    pub fn fault(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.region(
            FAULT_AT,
            self.header().results.fault_bytes,
            FAULT_BYTES,
        ))
    }

    /// What the entry point passed to `crucible_message`.
    pub fn messages(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.region(
            MESSAGES_AT,
            self.header().results.message_bytes,
            MESSAGE_BYTES,
        ))
    }

    /// The last integer comparisons of a traced execution, newest first.
    pub fn last_comparisons(&self) -> impl Iterator<Item = Comparison<'_>> {
        let numbers = (0..self.header().results.recent_count as usize).rev().take(RECENT);
        numbers.filter_map(|number| {
            Comparison::take(
                &mut &self.0[RECENT_AT + number % RECENT * INTEGER_RECORD..][..INTEGER_RECORD],
            )
        })
    }

    /// The distinct comparisons of a traced execution, in the order of their first use.
    pub fn comparisons(&self) -> impl Iterator<Item = Comparison<'_>> {
        let mut log =
            self.region(COMPARISONS_AT, self.header().results.comparison_bytes, COMPARISON_BYTES);
        std::iter::from_fn(move || Comparison::take(&mut log))
    }
}
