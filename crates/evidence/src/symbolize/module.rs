//! One mapped ELF file: its symbol table and its debug information.

use super::dwarf;
use crate::{Frame, names};
use gimli::{CloneStableDeref, EndianReader, RunTimeEndian, StableDeref};
use memmap2::Mmap;
use object::{CompressionFormat, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::{collections::HashMap, fs::File, ops::Deref, path::Path, sync::Arc};

pub type Reader = EndianReader<RunTimeEndian, Mapping>;

#[derive(Clone, Debug)]
pub struct Mapping(Arc<Mmap>);

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

// SAFETY: the bytes belong to the mapping, which stays in place when its handle moves.
unsafe impl StableDeref for Mapping {}
// SAFETY: clones share one mapping.
unsafe impl CloneStableDeref for Mapping {}

struct Symbol {
    start: u64,
    size: u64,
    name: Box<str>,
}

pub struct Module {
    path: String,
    build_id: Option<String>,
    /// Sorted by address.
    symbols: Vec<Symbol>,
    debug: Option<addr2line::Context<Reader>>,
    known: HashMap<u64, Arc<[Frame]>>,
}

impl Module {
    pub fn open(path: &Path) -> Option<Self> {
        // Opening a pipe or a device could block, or do something.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        // SAFETY: the mapping is only read. Linkers replace a binary rather than write into it.
        let mapping = Mapping(Arc::new(unsafe { Mmap::map(&file) }.ok()?));
        let elf = object::File::parse(&*mapping).ok()?;
        Some(Self {
            path: path.display().to_string(),
            build_id: elf.build_id().ok().flatten().map(hex::encode),
            symbols: symbols(&elf),
            debug: debug_information(&elf, &mapping),
            known: HashMap::new(),
        })
    }

    pub fn has_build_id(&self, id: &str) -> bool {
        self.build_id.as_deref() == Some(id)
    }

    pub fn frames(&mut self, offset: u64) -> Arc<[Frame]> {
        if let Some(frames) = self.known.get(&offset) {
            return frames.clone();
        }
        let frames: Arc<[Frame]> = self.look_up(offset).into();
        self.known.insert(offset, frames.clone());
        frames
    }

    fn look_up(&self, offset: u64) -> Vec<Frame> {
        let symbol = self.symbol_at(offset);
        let described = self.debug.as_ref().and_then(|debug| dwarf::frames(debug, offset, symbol));
        let mut frames = described.unwrap_or_else(|| {
            vec![Frame { function: symbol.map(names::demangle), ..Frame::default() }]
        });
        for frame in &mut frames {
            let function = frame.function.as_deref().map(names::normalize);
            frame.function = function.filter(|name| !name.is_empty());
            (frame.module, frame.offset) = (Some(self.path.clone()), Some(offset));
        }
        frames
    }

    /// A stripped library keeps only its exports, so the nearest symbol may be another function.
    fn symbol_at(&self, offset: u64) -> Option<&str> {
        let after = self.symbols.partition_point(|symbol| symbol.start <= offset);
        let symbol = self.symbols[..after].last()?;
        (offset - symbol.start < symbol.size).then_some(&symbol.name)
    }
}

fn symbols(elf: &object::File) -> Vec<Symbol> {
    let mut symbols: Vec<_> = (elf.symbols().chain(elf.dynamic_symbols()))
        .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
        .filter_map(|symbol| {
            let name = symbol.name().ok()?.into();
            Some(Symbol { start: symbol.address(), size: symbol.size(), name })
        })
        .collect();
    // Of several names for one address the last is used, and an interceptor's says what it is.
    symbols.sort_by_cached_key(|symbol| (symbol.start, symbol.name.starts_with("__interceptor_")));
    symbols
}

fn debug_information(elf: &object::File, mapping: &Mapping) -> Option<addr2line::Context<Reader>> {
    let endian = if elf.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let whole = Reader::new(mapping.clone(), endian);
    let section = |id: gimli::SectionId| {
        let Some(section) = elf.section_by_name(id.name()) else { return Ok(whole.range(0..0)) };
        let place = section.compressed_file_range().map_err(drop)?;
        let end = place.offset.saturating_add(place.compressed_size);
        let readable = place.format == CompressionFormat::None && end <= mapping.len() as u64;
        readable.then(|| whole.range(place.offset as usize..end as usize)).ok_or(())
    };
    addr2line::Context::from_dwarf(gimli::Dwarf::load(section).ok()?).ok()
}
