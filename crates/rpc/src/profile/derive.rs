//! From an ELF file to a profile. Only names are known here: every number comes from the build.

use super::{
    Address, Command, Field, Layout, Profile, Reply, Tail,
    dwarf::{Declarations, Member, Reader},
};
use crucible_evidence::Sha256;
use object::{CompressionFormat, Object, ObjectSection};
use std::collections::BTreeMap;

const SOURCE: &str = "ggml-rpc.cpp";
const TENSOR: &str = "rpc_tensor";
const SERVER: &str = "rpc_server";
const ADVICE: &str = "build ggml-rpc.cpp with -g, and do not strip it";

pub fn profile(bytes: &[u8]) -> Result<Profile, String> {
    let elf = object::File::parse(bytes).map_err(|_| "it is no ELF file")?;
    let info = elf.section_by_name(".debug_info");
    let info = info.ok_or(format!("it is stripped or has no debug information; {ADVICE}"))?;
    if info.compressed_file_range().is_ok_and(|range| range.format != CompressionFormat::None) {
        return Err("its debug information is compressed; link it without -gz".into());
    }
    let section = |name: &str| {
        elf.section_by_name(name).and_then(|section| section.data().ok()).unwrap_or_default()
    };
    let damaged = |cause: gimli::Error| format!("its debug information is damaged: {cause}");
    let debug = gimli::Dwarf::load(|id| Ok(Reader::new(section(id.name()), gimli::LittleEndian)));
    let debug = debug.map_err(damaged)?;
    let mut headers = debug.units();
    while let Some(header) = headers.next().map_err(damaged)? {
        let unit = debug.unit(header).map_err(damaged)?;
        if !unit.name.is_some_and(|name| name.ends_with(SOURCE.as_bytes())) {
            continue;
        }
        let source = Declarations::of(unit.unit_ref(&debug)).map_err(damaged)?;
        let graph_count = local(&source, "graph_compute", "n_nodes");
        return Ok(Profile {
            binary: Sha256::of(bytes),
            version: [".debug_str", ".debug_macinfo"].map(section).into_iter().find_map(version),
            commands: commands(&source)?,
            tensor: layout(&source, TENSOR)?,
            graph_count_width: graph_count?.width,
            operations: constants(&source, "ggml_op", "GGML_OP_")?,
            types: constants(&source, "ggml_type", "GGML_TYPE_")?,
        });
    }
    Err(format!("its debug information does not cover {SOURCE}; {ADVICE}"))
}

fn missing(what: &str) -> String {
    format!("its debug information does not describe {what}; {ADVICE}")
}

/// Each macro's definition is one string.
fn version(strings: &[u8]) -> Option<String> {
    let part = |name: &str| {
        let start = format!("RPC_PROTO_{name}_VERSION ");
        let value = &strings[memchr::memmem::find(strings, start.as_bytes())? + start.len()..];
        str::from_utf8(&value[..memchr::memchr(0, value)?]).ok()?.parse::<u8>().ok()
    };
    Some(format!("{}.{}.{}", part("MAJOR")?, part("MINOR")?, part("PATCH")?))
}

fn constants(
    source: &Declarations<'_>,
    name: &str,
    prefix: &str,
) -> Result<BTreeMap<String, u64>, String> {
    let all = source.constants(name).ok_or_else(|| missing(&format!("enum {name}")))?;
    let short = all.iter().filter_map(|(name, &value)| Some((name.strip_prefix(prefix)?, value)));
    let real = short.filter(|&(name, _)| name != "COUNT");
    Ok(real.map(|(name, value)| (name.to_ascii_lowercase(), value)).collect())
}

fn local(source: &Declarations<'_>, method: &str, variable: &str) -> Result<Member, String> {
    let found = source.local(SERVER, method, variable);
    found.ok_or_else(|| missing(&format!("{variable} in {SERVER}::{method}")))
}

fn commands(source: &Declarations<'_>) -> Result<Vec<Command>, String> {
    let mut commands = Vec::new();
    for (name, number) in constants(source, "rpc_cmd", "RPC_CMD_")? {
        // The client's own placeholder, which is never sent.
        if name == "none" {
            continue;
        }
        let message = |side: &str| {
            let name = format!("rpc_msg_{name}_{side}");
            source.has(&name).then(|| layout(source, &name)).transpose()
        };
        // Two requests have no struct. The server reads their fields into local variables.
        let (request, tail) = match name.as_str() {
            "set_tensor" => {
                let size = layout(source, TENSOR)?.size;
                let start =
                    Layout { size, fields: Vec::new(), tensors: vec![("tensor".into(), 0)] };
                let flag = local(source, &name, "cache_flag").ok();
                let members = flag.into_iter().chain([local(source, &name, "offset")?]);
                (members.fold(start, appended), Tail::Data)
            }
            "graph_compute" => {
                let device = local(source, &name, "device").ok();
                (device.into_iter().fold(Layout::default(), appended), Tail::Graph)
            }
            _ => (message("req")?.unwrap_or_default(), Tail::None),
        };
        let reply = match message("rsp")? {
            Some(layout) => Reply::Fixed(layout),
            None if name == "get_tensor" => Reply::Data,
            None => Reply::None,
        };
        let number = number.try_into().map_err(|_| format!("{name} does not fit in a byte"))?;
        commands.push(Command { name, number, request, tail, reply });
    }
    commands.sort_by_key(|command| command.number);
    Ok(commands)
}

fn appended(mut layout: Layout, member: Member) -> Layout {
    let offset = layout.size;
    layout.size += member.width;
    layout.fields.push(field(Member { offset, ..member }));
    layout
}

fn layout(source: &Declarations<'_>, name: &str) -> Result<Layout, String> {
    let (size, members) = source.structure(name).ok_or_else(|| missing(name))?;
    let mut layout = Layout { size, ..Layout::default() };
    for member in members {
        match (member.structure.as_deref(), member.count) {
            (None, _) => layout.fields.push(field(member)),
            (Some(TENSOR), None) => layout.tensors.push((member.name, member.offset)),
            (Some(TENSOR), Some(count)) => layout.tensors.extend((0..count).map(|index| {
                (format!("{}[{index}]", member.name), member.offset + index * member.width)
            })),
            (Some(other), _) => return Err(format!("{name} holds a {other}, which is new")),
        }
    }
    Ok(layout)
}

fn field(Member { name, offset, width, count, .. }: Member) -> Field {
    // They are plain integers in the source, so only their names tell them apart.
    let address = match name.as_str() {
        "buffer" | "remote_ptr" => Some(Address::Buffer),
        "data" | "base_ptr" => Some(Address::Data),
        "id" | "src" | "view_src" => Some(Address::Tensor),
        _ => None,
    };
    Field { name, offset, width, count: count.unwrap_or(1), address }
}
