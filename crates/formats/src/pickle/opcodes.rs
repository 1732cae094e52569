//! The opcodes of protocols 0 to 5: how each is encoded and what it does to the stack.

use crate::shared::wire::{ByteOrder, Reader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Nothing,
    Fixed(u8),
    /// A length of this width, then that many bytes.
    Counted(u8),
    Lines(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant,
    Integer,
    Float,
    Text,
    Bytes,
    Buffer,
    Tuple,
    List,
    Dict,
    Set,
    Global,
    Call,
    Persistent,
    /// An earlier value, from the memo or the top of the stack.
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Top(usize),
    Marked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Make(Kind, Takes),
    /// Moves values into the one beneath them.
    Fill(Takes),
    Build,
    Discard(Takes),
    Mark,
    Repeat,
    Put,
    Get,
    Protocol,
    Frame,
    Stop,
}

macro_rules! opcodes {
    ($($name:ident = $code:literal, $argument:expr, $effect:expr;)*) => {
        $(pub const $name: u8 = $code;)*

        pub fn meaning(code: u8) -> Option<(Argument, Effect)> {
            use self::{Argument::*, Effect::*, Kind::*, Takes::*};
            match code {
                $($name => Some(($argument, $effect)),)*
                _ => None,
            }
        }
    };
}

opcodes! {
    MARK = b'(', Nothing, Mark;
    STOP = b'.', Nothing, Stop;
    PROTO = 0x80, Fixed(1), Protocol;
    FRAME = 0x95, Fixed(8), Frame;
    POP = b'0', Nothing, Discard(Top(1));
    POP_MARK = b'1', Nothing, Discard(Marked);
    DUP = b'2', Nothing, Repeat;
    PUT = b'p', Lines(1), Put;
    BINPUT = b'q', Fixed(1), Put;
    LONG_BINPUT = b'r', Fixed(4), Put;
    MEMOIZE = 0x94, Nothing, Put;
    GET = b'g', Lines(1), Get;
    BINGET = b'h', Fixed(1), Get;
    LONG_BINGET = b'j', Fixed(4), Get;
    NONE = b'N', Nothing, Make(Constant, Top(0));
    NEWTRUE = 0x88, Nothing, Make(Constant, Top(0));
    NEWFALSE = 0x89, Nothing, Make(Constant, Top(0));
    INT = b'I', Lines(1), Make(Integer, Top(0));
    LONG = b'L', Lines(1), Make(Integer, Top(0));
    BININT1 = b'K', Fixed(1), Make(Integer, Top(0));
    BININT2 = b'M', Fixed(2), Make(Integer, Top(0));
    BININT = b'J', Fixed(4), Make(Integer, Top(0));
    LONG1 = 0x8a, Counted(1), Make(Integer, Top(0));
    LONG4 = 0x8b, Counted(4), Make(Integer, Top(0));
    FLOAT = b'F', Lines(1), Make(Float, Top(0));
    BINFLOAT = b'G', Fixed(8), Make(Float, Top(0));
    STRING = b'S', Lines(1), Make(Text, Top(0));
    SHORT_BINSTRING = b'U', Counted(1), Make(Text, Top(0));
    BINSTRING = b'T', Counted(4), Make(Text, Top(0));
    UNICODE = b'V', Lines(1), Make(Text, Top(0));
    SHORT_BINUNICODE = 0x8c, Counted(1), Make(Text, Top(0));
    BINUNICODE = b'X', Counted(4), Make(Text, Top(0));
    BINUNICODE8 = 0x8d, Counted(8), Make(Text, Top(0));
    SHORT_BINBYTES = b'C', Counted(1), Make(Bytes, Top(0));
    BINBYTES = b'B', Counted(4), Make(Bytes, Top(0));
    BINBYTES8 = 0x8e, Counted(8), Make(Bytes, Top(0));
    BYTEARRAY8 = 0x96, Counted(8), Make(Bytes, Top(0));
    NEXT_BUFFER = 0x97, Nothing, Make(Buffer, Top(0));
    READONLY_BUFFER = 0x98, Nothing, Make(Buffer, Top(1));
    EMPTY_TUPLE = b')', Nothing, Make(Tuple, Top(0));
    TUPLE1 = 0x85, Nothing, Make(Tuple, Top(1));
    TUPLE2 = 0x86, Nothing, Make(Tuple, Top(2));
    TUPLE3 = 0x87, Nothing, Make(Tuple, Top(3));
    TUPLE = b't', Nothing, Make(Tuple, Marked);
    EMPTY_LIST = b']', Nothing, Make(List, Top(0));
    LIST = b'l', Nothing, Make(List, Marked);
    APPEND = b'a', Nothing, Fill(Top(1));
    APPENDS = b'e', Nothing, Fill(Marked);
    EMPTY_DICT = b'}', Nothing, Make(Dict, Top(0));
    DICT = b'd', Nothing, Make(Dict, Marked);
    SETITEM = b's', Nothing, Fill(Top(2));
    SETITEMS = b'u', Nothing, Fill(Marked);
    EMPTY_SET = 0x8f, Nothing, Make(Set, Top(0));
    FROZENSET = 0x91, Nothing, Make(Set, Marked);
    ADDITEMS = 0x90, Nothing, Fill(Marked);
    GLOBAL = b'c', Lines(2), Make(Global, Top(0));
    STACK_GLOBAL = 0x93, Nothing, Make(Global, Top(2));
    EXT1 = 0x82, Fixed(1), Make(Global, Top(0));
    EXT2 = 0x83, Fixed(2), Make(Global, Top(0));
    EXT4 = 0x84, Fixed(4), Make(Global, Top(0));
    REDUCE = b'R', Nothing, Make(Call, Top(2));
    NEWOBJ = 0x81, Nothing, Make(Call, Top(2));
    NEWOBJ_EX = 0x92, Nothing, Make(Call, Top(3));
    INST = b'i', Lines(2), Make(Call, Marked);
    OBJ = b'o', Nothing, Make(Call, Marked);
    BUILD = b'b', Nothing, Build;
    PERSID = b'P', Lines(1), Make(Persistent, Top(0));
    BINPERSID = b'Q', Nothing, Make(Persistent, Top(1));
}

pub const HIGHEST_PROTOCOL: u8 = 5;
/// Longer numbers and names are not interpreted. The memo can repeat one at little cost, and reading
/// it each time would take quadratic time.
pub const MAX_NAME_LEN: usize = 255;

#[derive(Clone, Copy, Debug)]
pub struct Op<'a> {
    pub code: u8,
    pub effect: Effect,
    /// Without its length or its last line feed.
    pub argument: &'a [u8],
    pub bytes: &'a [u8],
}

impl<'a> Op<'a> {
    /// The whole operation that `bytes` start with.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&code, rest) = bytes.split_first()?;
        let (encoding, effect) = meaning(code)?;
        let mut reader = Reader { rest, order: ByteOrder::Little };
        let argument = match encoding {
            Argument::Nothing => &[],
            Argument::Fixed(width) => reader.take(width.into())?,
            Argument::Counted(width) => reader.uint(width).and_then(|len| reader.take(len))?,
            Argument::Lines(count) => {
                let mut ends = (0..rest.len()).filter(|&at| rest[at] == b'\n');
                let end = ends.nth(usize::from(count) - 1)?;
                &reader.take(end as u64 + 1)?[..end]
            }
        };
        Some(Self { code, effect, argument, bytes: &bytes[..bytes.len() - reader.rest.len()] })
    }

    /// The argument as a number, if it is one that fits.
    pub fn number(&self) -> Option<i64> {
        (self.argument.len() <= MAX_NAME_LEN).then_some(())?;
        if matches!(self.code, INT | LONG | PUT | GET) {
            let digits = self.argument.strip_suffix(b"L").unwrap_or(self.argument);
            return str::from_utf8(digits).ok()?.parse().ok();
        }
        let is_negative = matches!(self.code, BININT | LONG1 | LONG4)
            && self.argument.last().is_some_and(|&byte| byte >= 0x80);
        let mut word = [if is_negative { 0xff } else { 0 }; 8];
        word.get_mut(..self.argument.len())?.copy_from_slice(self.argument);
        Some(i64::from_le_bytes(word))
    }

    /// The argument as a string, with any escapes left in.
    pub fn text(&self) -> &'a [u8] {
        match (self.code, self.argument) {
            (STRING, [_, text @ .., _]) => text,
            _ => self.argument,
        }
    }

    pub fn is_well_formed(&self) -> bool {
        let is_integer = |text: &[u8]| {
            let digits = text.strip_prefix(b"-").unwrap_or(text);
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        };
        let argument = self.argument;
        match self.code {
            PROTO => argument[0] <= HIGHEST_PROTOCOL,
            INT | LONG => is_integer(argument.strip_suffix(b"L").unwrap_or(argument)),
            FLOAT => str::from_utf8(argument).is_ok_and(|text| text.parse::<f64>().is_ok()),
            STRING => matches!(argument, [b'\'', .., b'\''] | [b'"', .., b'"']),
            SHORT_BINUNICODE | BINUNICODE | BINUNICODE8 => str::from_utf8(argument).is_ok(),
            _ => true,
        }
    }
}
