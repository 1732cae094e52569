//! The objects of a buffer. Copies share their children until one is changed.

use std::rc::Rc;

use super::data::{Data, Element, Form};
use super::schema::Kind;

/// How deep tables nest before the verifier gives up.
pub const MAX_DEPTH: usize = 64;

/// Something that is written wrongly, on purpose or because it was read so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// The offset to the object is this number.
    Offset(u32),
    /// The offset wraps around to the root table.
    Cycle,
    /// The offset is this many bytes too large.
    Skew(u8),
    Length(u32),
    /// The length is the least that passes the end of the file.
    Overrun,
    Unterminated,
    /// The distance to the table's vtable is this number.
    Vtable(u32),
    VtableLength(u16),
    /// The vtable puts the field this far into its table.
    Place(u16),
}

#[derive(Clone, Debug)]
pub enum Body<'a> {
    Data(Data<'a>),
    /// Its fields in order of their slots. Without a schema it has no kind.
    Table(Option<Kind>, Rc<Vec<Node<'a>>>),
    /// A vector of tables or of strings.
    List(Rc<Vec<Node<'a>>>),
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    /// Its number among its table's fields.
    pub slot: u16,
    /// Where the source has the value, or the offset to it. Of no use once the layout is new.
    pub at: usize,
    pub fault: Option<Fault>,
    pub body: Body<'a>,
}

impl<'a> From<Body<'a>> for Node<'a> {
    fn from(body: Body<'a>) -> Self {
        Self { slot: 0, at: 0, fault: None, body }
    }
}

impl<'a> From<Data<'a>> for Node<'a> {
    fn from(data: Data<'a>) -> Self {
        Body::Data(data).into()
    }
}

impl<'a> Node<'a> {
    pub fn table(kind: Option<Kind>, fields: Vec<Self>) -> Self {
        Body::Table(kind, fields.into()).into()
    }

    pub fn list(items: Vec<Self>) -> Self {
        Body::List(items.into()).into()
    }

    /// Stands in for an object that cannot be read.
    pub fn broken(fault: Fault) -> Self {
        let empty = match fault {
            Fault::Vtable(_) | Fault::VtableLength(_) => Self::table(None, Vec::new()),
            _ => Data::from_cells(Form::Vector, Element::BYTE, []).into(),
        };
        Self { fault: Some(fault), ..empty }
    }

    pub fn placed(self, slot: usize, at: usize) -> Self {
        Self { slot: slot as u16, at, ..self }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.body, Body::Table(..))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.body, Body::List(_))
    }

    pub fn has_form(&self, form: Form) -> bool {
        self.data().is_some_and(|data| data.form == form)
    }

    pub fn kind(&self) -> Option<Kind> {
        if let Body::Table(kind, _) = self.body { kind } else { None }
    }

    pub fn data(&self) -> Option<&Data<'a>> {
        if let Body::Data(data) = &self.body { Some(data) } else { None }
    }

    pub fn data_mut(&mut self) -> Option<&mut Data<'a>> {
        if let Body::Data(data) = &mut self.body { Some(data) } else { None }
    }

    pub fn children(&self) -> &[Self] {
        match &self.body {
            Body::Data(_) => &[],
            Body::Table(_, children) | Body::List(children) => children,
        }
    }

    pub fn children_mut(&mut self) -> Option<&mut Vec<Self>> {
        match &mut self.body {
            Body::Data(_) => None,
            Body::Table(_, children) | Body::List(children) => Some(Rc::make_mut(children)),
        }
    }

    /// The length that a vector or a string states.
    pub fn length(&self) -> Option<usize> {
        match &self.body {
            Body::Data(data) if data.form != Form::Inline => Some(data.elements()),
            Body::List(items) => Some(items.len()),
            _ => None,
        }
    }

    pub fn position_of(&self, slot: usize) -> Result<usize, usize> {
        self.children().binary_search_by_key(&slot, |field| field.slot.into())
    }

    pub fn field(&self, slot: usize) -> Option<&Self> {
        self.position_of(slot).ok().map(|index| &self.children()[index])
    }

    /// Adds or replaces a table's field.
    pub fn put(&mut self, slot: usize, value: Self) -> Option<&mut Self> {
        let (position, value) = (self.position_of(slot), value.placed(slot, 0));
        let fields = self.children_mut()?;
        match position {
            Ok(index) => fields[index] = value,
            Err(index) => fields.insert(index, value),
        }
        fields.get_mut(position.unwrap_or_else(|index| index))
    }

    /// How many levels of tables and lists it has.
    pub fn height(&self) -> usize {
        let below = self.children().iter().map(Self::height).max().unwrap_or(0);
        below + usize::from(self.data().is_none())
    }

    /// The fewest bytes that it takes in a file.
    pub fn least_len(&self) -> usize {
        match self.data() {
            Some(data) => data.bytes.len(),
            None => self.children().iter().map(Self::least_len).sum::<usize>() + 8,
        }
    }

    /// The node that these children's indices lead to.
    pub fn descend(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |node, &index| node.children().get(index))
    }

    pub fn descend_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        path.iter().try_fold(self, |node, &index| node.children_mut()?.get_mut(index))
    }
}
