//! Small arrays.

use super::Npy;
use super::header::Header;
use super::literal::Literal;
use crate::Seed;
use crate::tree::Tree;

fn seed(name: &'static str, major: u8, dtype: &str, fortran_order: bool, shape: &[u64]) -> Seed {
    let dtype = Literal::parse(dtype.as_bytes()).expect("a seed's type is a literal");
    let header = Header { dtype, fortran_order, shape: shape.into() };
    Seed { name, bytes: Npy::new(major, &header).to_bytes() }
}

pub fn starter_seeds() -> Vec<Seed> {
    vec![
        seed("matrix", 1, "'<f4'", false, &[2, 3]),
        seed("version-2", 2, "'<i8'", true, &[2, 1, 2]),
    ]
}

pub fn other_seeds() -> Vec<Seed> {
    let record = "[('größe', '<f2', (2,)), ('inner', [('flag', '|b1'), ('name', '|S3')])]";
    vec![
        seed("records", 3, record, false, &[3]),
        seed("scalar", 1, "'>c16'", false, &[]),
        seed("empty", 1, "'<M8[s]'", false, &[0, 4]),
    ]
}
