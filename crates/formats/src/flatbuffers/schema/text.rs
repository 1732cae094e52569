//! Reading a schema in the `.fbs` language.

use super::{Declaration, Declarations, Entry, Sort};
use crate::shared::text::printable;

pub fn read(bytes: &[u8]) -> Result<Declarations, String> {
    let text = String::from_utf8_lossy(bytes);
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}'), namespace: String::new() };
    let mut declared = Declarations::default();
    while !parser.peek().is_empty() {
        parser.statement(&mut declared).map_err(|why| {
            let line = text[..text.len() - parser.rest.len()].matches('\n').count() + 1;
            format!("line {line}: {why}")
        })?;
    }
    Ok(declared)
}

struct Parser<'t> {
    rest: &'t str,
    /// With a dot at its end, unless it is empty.
    namespace: String,
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.+-".contains(c)
}

fn unexpected<T>(wanted: &str, found: &str) -> Result<T, String> {
    Err(format!("expected {wanted}, found `{}`", printable(found.as_bytes())))
}

impl<'t> Parser<'t> {
    /// The next word, quoted string or sign. It is empty at the end.
    fn peek(&mut self) -> &'t str {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => break,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
        let rest = self.rest;
        let len = match rest.chars().next() {
            Some('"') => rest[1..].find('"').map_or(rest.len(), |quote| quote + 2),
            Some(c) if is_in_word(c) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            other => other.map_or(0, char::len_utf8),
        };
        &rest[..len]
    }

    fn token(&mut self) -> &'t str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        self.peek() == token && self.token() == token
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.accept(token) { Ok(()) } else { unexpected(&format!("`{token}`"), self.peek()) }
    }

    fn name(&mut self) -> Result<String, String> {
        const MAX_LEN: usize = 256;
        let token = self.token();
        let is_name = token.starts_with(is_in_word) && token.len() <= MAX_LEN;
        if is_name { Ok(token.into()) } else { unexpected("a name", token) }
    }

    fn integer(&mut self) -> Result<i64, String> {
        let token = self.token().trim_matches('"');
        let value = match token.to_ascii_lowercase().split_once("0x") {
            Some((sign, digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16),
            None => token.parse(),
        };
        value.map(|value| value as i64).or_else(|_| unexpected("an integer", token))
    }

    fn skip_past(&mut self, end: &str) -> Result<(), String> {
        while !matches!(self.peek(), next if next == end || next.is_empty()) {
            self.token();
        }
        self.expect(end)
    }

    fn statement(&mut self, declared: &mut Declarations) -> Result<(), String> {
        match self.token() {
            word @ ("table" | "struct" | "enum" | "union") => {
                return self.declaration(word).map(|it| declared.types.push(it));
            }
            "rpc_service" => return self.skip_past("}"),
            "namespace" if self.peek() == ";" => self.namespace.clear(),
            "namespace" => self.namespace = self.name()? + ".",
            "root_type" => {
                let name = self.name()?;
                let near = format!("{}{name}", self.namespace);
                let is_near = declared.types.iter().any(|it| it.name == near);
                declared.root = Some(if is_near { near } else { name });
            }
            "file_identifier" => {
                let identifier = self.token().trim_matches('"').as_bytes().try_into();
                declared.identifier = Some(identifier.or(Err("an identifier has four bytes"))?);
            }
            "include" | "native_include" | "attribute" | "file_extension" => {
                return self.skip_past(";");
            }
            other => return unexpected("a declaration", other),
        }
        self.expect(";")
    }

    /// Reads what is in parentheses into `entry`, and says whether `bit_flags` is among it.
    fn attributes(&mut self, entry: &mut Entry) -> Result<bool, String> {
        let mut has_flags = false;
        if !self.accept("(") {
            return Ok(false);
        }
        while !self.accept(")") {
            match (self.token().trim_matches('"'), self.accept(":")) {
                ("", _) => return unexpected("`)`", ""),
                ("id", true) => entry.number = Some(self.integer()?),
                ("force_align", true) => entry.align = Some(self.integer()?),
                ("required", false) => entry.required = true,
                ("deprecated", false) => entry.deprecated = true,
                ("bit_flags", false) => has_flags = true,
                ("offset64" | "vector64", _) => {
                    return Err("64-bit offsets are not supported".into());
                }
                (_, true) => _ = self.token(),
                _ => {}
            }
            self.accept(",");
        }
        Ok(has_flags)
    }

    fn declaration(&mut self, word: &str) -> Result<Declaration, String> {
        let name = self.name()?;
        let sort = match word {
            "table" => Sort::Table,
            "struct" => Sort::Struct,
            "union" => Sort::Union,
            _ => self.expect(":").and_then(|()| self.name()).map(Sort::Enum)?,
        };
        let (mut own, mut entries) = (Entry::default(), Vec::new());
        let has_flags = self.attributes(&mut own)?;
        self.expect("{")?;
        while !self.accept("}") {
            let has_fields = matches!(sort, Sort::Table | Sort::Struct);
            entries.push(if has_fields { self.field()? } else { self.member()? });
        }
        let mut bit = -1i64;
        for entry in entries.iter_mut().filter(|_| has_flags) {
            bit = entry.number.unwrap_or(bit.wrapping_add(1));
            entry.number = Some(1 << (bit & 63));
        }
        Ok(Declaration {
            name: format!("{}{name}", self.namespace),
            sort,
            entries,
            align: own.align,
        })
    }

    fn field(&mut self) -> Result<Entry, String> {
        let mut entry = Entry { name: self.name()?, ..Entry::default() };
        self.expect(":")?;
        let has_brackets = self.accept("[");
        entry.of = self.name()?;
        if has_brackets {
            entry.count = self.accept(":").then(|| self.integer()).transpose()?;
            entry.is_vector = entry.count.is_none();
            self.expect("]")?;
        }
        // A default is not in the buffer, so it is of no use here.
        if self.accept("=") && self.token() == "[" {
            self.skip_past("]")?;
        }
        self.attributes(&mut entry)?;
        self.expect(";").map(|()| entry)
    }

    fn member(&mut self) -> Result<Entry, String> {
        let name = self.name()?;
        let of = if self.accept(":") { self.name()? } else { name.clone() };
        let number = self.accept("=").then(|| self.integer()).transpose()?;
        self.attributes(&mut Entry::default())?;
        self.accept(",");
        Ok(Entry { name, of, number, ..Entry::default() })
    }
}
