//! Small checkpoints and modules.

use super::records::filled;
use super::tensor::{Tensor, without_gradient};
use crate::Seed;
use crate::pickle::generate::memoized;
use crate::pickle::opcodes as op;
use crate::pickle::{Inert, emit};
use crate::shared::elements::FILLER;
use crate::shared::shape::Shape;
use crate::zip::{Descriptor, Member, Style, Zip};

const SAVED: Style = Style { descriptor: Descriptor::Signed, aligned: true, ..Style::PLAIN };

type Record = (String, Vec<u8>);

fn dense(kind: Inert, key: usize, size: &[u64]) -> Tensor {
    Tensor::dense(kind, key.to_string(), Shape::new(size))
}

fn data_of(tensor: &Tensor) -> Vec<u8> {
    filled(FILLER, tensor.storage.len().unwrap_or(0))
}

/// A pickle of the value, and the storages of these tensors.
fn sheet(name: &str, value: &[u8], tensors: &[Tensor]) -> Vec<Record> {
    let storage = |tensor: &Tensor| {
        (format!("{name}/{}", tensor.storage.key.escape_ascii()), data_of(tensor))
    };
    let pickle = (format!("{name}.pkl"), memoized(&emit::pickle(value)));
    [pickle].into_iter().chain(tensors.iter().map(storage)).collect()
}

fn seed(name: &'static str, style: Style, mut records: Vec<Record>) -> Seed {
    records.extend([("byteorder".into(), b"little".into()), ("version".into(), b"3\n".into())]);
    let member =
        |(name, content): Record| Member::new(format!("m/{name}").as_bytes(), content, style);
    Seed { name, bytes: Zip::new(records.into_iter().filter_map(member), style.aligned).to_bytes() }
}

fn state_dict(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    emit::filled(emit::call(Inert::ORDERED_DICT, &[]), entries)
}

fn linear() -> [Tensor; 2] {
    [dense(Inert::FLOATS, 0, &[2, 3]), dense(Inert::FLOATS, 1, &[2])]
}

fn linear_weights(emit: fn(&Tensor) -> Vec<u8>) -> Vec<u8> {
    let [weight, bias] = linear().each_ref().map(emit);
    state_dict(&[("fc.weight", weight), ("fc.bias", bias)])
}

pub fn starter_checkpoints() -> Vec<Seed> {
    let half = dense(Inert::HALVES, 0, &[2, 1, 2, 2]);
    let weights = state_dict(&[("conv.weight", half.emit())]);
    let nested = emit::dict(&[("epoch", emit::integer(3)), ("state_dict", weights)]);
    vec![
        seed("state-dict", SAVED, sheet("data", &linear_weights(Tensor::emit), &linear())),
        seed("deflated", Style::DEFLATED, sheet("data", &nested, &[half])),
    ]
}

pub fn other_checkpoints() -> Vec<Seed> {
    let typed: Vec<_> = Inert::STORAGES
        .iter()
        .enumerate()
        .map(|(key, (kind, _))| dense(*kind, key, &[2]))
        .collect();
    let list = emit::tuple(&typed.iter().map(Tensor::emit).collect::<Vec<_>>());
    let base = dense(Inert::FLOATS, 0, &[2, 3]);
    let view = |offset, size: &[u64], stride: &[u64]| {
        Tensor { offset, size: Shape::new(size), stride: Shape::new(stride), ..base.clone() }.emit()
    };
    let [gradient, hooks] = without_gradient();
    let views = emit::dict(&[
        ("parameter", emit::call(Inert::PARAMETER, &[base.emit(), gradient, hooks])),
        ("transposed", view(0, &[3, 2], &[1, 3])),
        ("row", view(3, &[3], &[1])),
        ("expanded", view(0, &[4, 3], &[0, 1])),
        ("scalar", view(5, &[], &[])),
    ]);
    vec![
        seed("storage-types", SAVED, sheet("data", &list, &typed)),
        seed("views", Style { zip64: true, ..SAVED }, sheet("data", &views, &[base])),
    ]
}

/// What PyTorch wrote before it took to zip: five pickles, then each storage after its length.
pub fn legacy_checkpoint() -> Vec<u8> {
    const MAGIC_NUMBER: u128 = 0x1950_a86a_20f9_469c_fc6c;
    const VERSION: i64 = 1001;
    let magic = emit::operation(op::LONG1, &MAGIC_NUMBER.to_le_bytes()[..10]).unwrap_or_default();
    let system =
        [("protocol_version", emit::integer(VERSION)), ("little_endian", emit::flag(true))];
    // Its ids have a sixth part, for views of storages.
    let weights =
        linear_weights(|it| it.emit_with(&[it.storage.id(), vec![vec![op::NONE]]].concat()));
    let keys = linear().map(|tensor| emit::string(&tensor.storage.key));
    let keys = [vec![op::EMPTY_LIST], emit::marked(&keys, op::APPENDS)].concat();
    let values = [magic, emit::integer(VERSION), emit::dict(&system), weights, keys];
    let storages =
        linear().map(|it| [it.storage.elements.to_le_bytes().into(), data_of(&it)].concat());
    [values.map(|value| memoized(&emit::pickle(&value))).concat(), storages.concat()].concat()
}

/// A module with one parameter, one constant and this body for `forward`.
fn module(name: &'static str, style: Style, body: &str) -> Seed {
    const CLASS: &str = "class Tiny(Module):
  __parameters__ = [\"weight\", ]
  __buffers__ = []
  weight : Tensor
  training : bool
  def forward(self: __torch__.Tiny,
    x: Tensor) -> Tensor:
    weight = self.weight
";
    let (weight, constant) = (dense(Inert::FLOATS, 0, &[2, 2]), dense(Inert::FLOATS, 0, &[2]));
    let state = emit::dict(&[("weight", weight.emit()), ("training", emit::flag(false))]);
    // The class is the one in the archive's own code, so nothing is imported.
    let object = [b"c__torch__\nTiny\n", &[op::EMPTY_TUPLE, op::NEWOBJ][..], &state, &[op::BUILD]];
    let mut records = sheet("data", &object.concat(), &[weight]);
    records.push(("code/__torch__.py".into(), format!("{CLASS}{body}").into()));
    records.extend(sheet("constants", &emit::tuple(&[constant.emit()]), &[constant]));
    seed(name, style, records)
}

pub fn starter_modules() -> Vec<Seed> {
    let body = "    return torch.add(torch.matmul(x, weight), CONSTANTS.c0)\n";
    vec![module("linear", SAVED, body)]
}

pub fn other_modules() -> Vec<Seed> {
    let body = "    y = x
    for _0 in range(2):
      if torch.gt(torch.dim(y), 1):
        y = torch.relu(torch.mul(y, weight))
      else:
        y = torch.neg(y)
    return torch.sub(y, CONSTANTS.c0)
";
    vec![module("control-flow", Style::DEFLATED, body)]
}
