//! NumPy's `.npy`, versions 1 to 3: a header in Python's syntax, then one array.

mod array;
mod dtype;
pub mod generate;
pub mod header;
mod literal;
pub mod strategies;

use std::hash::{Hash, Hasher};

pub use self::array::{Change, Npy};

use self::array::MAGIC;
use self::header::Header;
use self::literal::Literal;
use crate::fields::Fields;
use crate::shared::claim::Claim;
use crate::shared::text::{fingerprint, printable, start_of};
use crate::shared::wire::Sink;
use crate::tree::{Builtin, Held, Parsed, Tree};
use crate::{Action, Comparison, Repair};

pub type Edit<'a> = crate::tree::Edit<'a, Npy<'a>>;

pub static NPY: Builtin = Builtin {
    name: "npy",
    extension: "npy",
    recognizes: |bytes| bytes.starts_with(MAGIC),
    strategies: table::STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&NPY, bytes, Npy::parse(bytes)?)),
};

mod table {
    use super::{Edit, Npy};

    fn run<'a>(edit: &mut Edit<'a>, change: fn(&mut Edit<'a>) -> Option<()>) -> Option<()> {
        change(edit)
    }

    super::strategies::array_strategies! {
        [crate::tree::strategies] run, ["npy" for<'a> Npy<'a>;]
        "crossover.header", super::strategies::crossover, KEEPS, 3,
            "Take another array's type or shape";
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Version,
    Type,
    Dimension(usize),
}

pub enum Cut {
    Shape(Vec<u64>),
    Bytes,
    Padding,
    Data(u64),
}

fn visit_parts<'t>(major: u8, text: &'t [u8], mut visit: impl FnMut(Place, Held<'t>)) {
    visit(Place::Version, Held::Integer(major.into()));
    let Ok(header) = Header::parse(text) else { return };
    if let Literal::Text(code) = header.dtype {
        visit(Place::Type, Held::Bytes(code));
    }
    for (axis, &size) in header.shape.iter().enumerate() {
        visit(Place::Dimension(axis), Held::Integer(size));
    }
}

/// Like [`Tree::visit`], with values that live as long as the bytes.
pub fn visit_file<'t>(bytes: &'t [u8], visit: impl FnMut(Place, Held<'t>)) {
    if let Ok(Npy { version, text: std::borrow::Cow::Borrowed(text), .. }) = Npy::parse(bytes) {
        visit_parts(version[0], text, visit);
    }
}

impl Npy<'_> {
    pub fn fields_under(&self, prefix: &str, fields: &mut Fields) {
        let mut add = |name: &str, value: String| fields.add(format!("{prefix}{name}"), value);
        add("version", format!("{}.{}", self.version[0], self.version[1]));
        if self.header_len != Claim::TRUE {
            add("header length", format!("{:?}", self.header_len));
        }
        match self.header() {
            Some(header) => {
                add("descr", header.dtype.shown());
                add("fortran_order", header.fortran_order.to_string());
                add("shape", Literal::of_numbers(&header.shape).shown());
            }
            None => add("text", printable(self.text.trim_ascii())),
        }
        add("header", format!("{} bytes, {}", self.text.len(), fingerprint(&self.text)));
        add("data", format!("{} bytes, {}", self.stored, start_of(&self.data)));
    }

    /// A size changes with the data, or alone if that would not fit.
    pub fn put(&mut self, place: Place, comparison: Comparison<'_>, max_len: usize) -> Option<()> {
        match (place, comparison) {
            (Place::Version, Comparison::Integers { wanted, .. }) => {
                self.version[0] = wanted as u8;
                Some(())
            }
            (Place::Type, Comparison::Bytes { wanted, .. }) => {
                self.recast(Change::Type(Literal::Text(wanted)), max_len)
            }
            (Place::Dimension(axis), Comparison::Integers { wanted, .. }) => {
                let mut shape = self.header()?.shape;
                shape[axis] = wanted;
                (self.recast(Change::Shape(&shape), max_len / 2))
                    .or_else(|| self.restate(Change::Shape(&shape)).map(drop))
            }
            _ => None,
        }
    }

    fn problem(&self) -> Result<(), String> {
        let [major, minor] = self.version;
        if !(1..=3).contains(&major) || minor != 0 {
            return Err(format!("version {major}.{minor} is unknown"));
        }
        if self.header_len != Claim::TRUE {
            return Err("the header's length is misstated".into());
        }
        if major == 3 && str::from_utf8(&self.text).is_err() {
            return Err("a version 3 header is not UTF-8".into());
        }
        let needed = Header::parse(&self.text)?.data_len()?;
        let short = || format!("the data has {} of its {needed} bytes", self.stored);
        (needed <= self.stored).ok_or_else(short)
    }
}

impl<'a> Tree<'a> for Npy<'a> {
    type Within<'b>
        = Npy<'b>
    where
        'a: 'b;
    type Place = Place;
    type Cut = Cut;

    fn copy<'b>(&self) -> Npy<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.write_file(sink);
    }

    fn problems(&self) -> Vec<String> {
        self.problem().err().into_iter().collect()
    }

    fn fields(&self, fields: &mut Fields) {
        self.fields_under("", fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        (self.version, self.header().map(|header| header.text())).hash(hasher);
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        table::apply(edit, strategy)
    }

    fn visit<'t>(&'t self, visit: impl FnMut(Place, Held<'t>)) {
        visit_parts(self.version[0], &self.text, visit);
    }

    fn substitute(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
        edit.tree.put(place, comparison, edit.max_len)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        (repair.action == Action::ReshapeTensor).then_some(())?;
        edit.tree.recast(Change::Shape(&repair.numbers().collect::<Vec<_>>()), edit.max_len)
    }

    fn cuts(&self) -> Vec<Cut> {
        let mut cuts = vec![Cut::Bytes, Cut::Padding, Cut::Data(0), Cut::Data(self.stored / 2)];
        let shape = self.header().map_or(Vec::new(), |header| header.shape);
        let capped = |most: u64| Cut::Shape(shape.iter().map(|&size| size.min(most)).collect());
        cuts.extend([1, 2, 4, 16, 64].map(capped));
        for axis in 0..shape.len().min(8) {
            let mut halved = shape.clone();
            halved[axis] /= 2;
            cuts.push(Cut::Shape(halved));
        }
        cuts
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        match cut {
            Cut::Shape(shape) => self.recast(Change::Shape(shape), usize::MAX)?,
            Cut::Bytes => self.recast(Change::Type(Literal::Text(b"|u1")), usize::MAX)?,
            Cut::Padding => self.set_text(self.text.trim_ascii_end().into(), 1),
            Cut::Data(len) => self.stored = *len,
        }
        Some(())
    }
}
