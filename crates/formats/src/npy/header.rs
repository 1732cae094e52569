//! What a header says of its array.

use super::dtype::item_size;
use super::literal::{Literal, MAX_DEPTH, Spelling};

pub const KEYS: [&[u8]; 3] = [b"descr", b"fortran_order", b"shape"];
pub const MAX_RANK: usize = 64;
pub const MAX_LEN: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Header<'a> {
    pub dtype: Literal<'a>,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
}

impl<'a> Header<'a> {
    pub fn parse(text: &'a [u8]) -> Result<Self, String> {
        if text.len() > MAX_LEN {
            return Err(format!("the header passes the limit of {MAX_LEN} bytes"));
        }
        let Some(Literal::Dict(items)) = Literal::parse(text) else {
            return Err(format!("the header is no dictionary, or nests over {MAX_DEPTH} deep"));
        };
        let value = |key| Some(&items.chunks(2).find(|pair| pair[0] == Literal::Text(key))?[1]);
        let ([Some(dtype), Some(order), Some(shape)], 6) = (KEYS.map(value), items.len()) else {
            return Err("the header's keys are not descr, fortran_order and shape".into());
        };
        let &Literal::Flag(fortran_order) = order else {
            return Err("fortran_order is neither True nor False".into());
        };
        let shape = shape.numbers().ok_or("the shape is no tuple of sizes")?;
        Ok(Self { dtype: dtype.clone(), fortran_order, shape })
    }

    /// The bytes of data that it calls for.
    pub fn data_len(&self) -> Result<u64, String> {
        let unknown = || format!("the type {} has no fixed size", self.dtype.shown());
        let item_size = item_size(&self.dtype).ok_or_else(unknown)?;
        if self.shape.len() > MAX_RANK {
            return Err(format!("the shape has more than {MAX_RANK} dimensions"));
        }
        // An empty array's other dimensions must not overflow either.
        let mut sizes = self.shape.iter().filter(|&&size| size != 0);
        let len = sizes.try_fold(item_size, |len, &size| len.checked_mul(size));
        let len = len.filter(|&len| i64::try_from(len).is_ok()).ok_or("the shape overflows")?;
        Ok(if self.shape.contains(&0) { 0 } else { len })
    }

    /// Keys and values in turn.
    pub fn items(&self) -> Vec<Literal<'a>> {
        let values = [
            self.dtype.clone(),
            Literal::Flag(self.fortran_order),
            Literal::of_numbers(&self.shape),
        ];
        KEYS.into_iter().zip(values).flat_map(|(key, value)| [Literal::Text(key), value]).collect()
    }

    pub fn text(&self) -> Vec<u8> {
        text_of(self.items(), Spelling::NUMPY)
    }
}

pub fn text_of(items: Vec<Literal<'_>>, spelling: Spelling) -> Vec<u8> {
    let mut text = Vec::new();
    Literal::Dict(items).write(&mut text, spelling);
    text
}
