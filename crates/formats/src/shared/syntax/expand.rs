//! Generating text from a grammar.

use super::grammar::Piece;
use super::operands::integer;
use super::{Edit, Kind, Syntax};
use crate::shared::{integers, pick, pick_index};
use crate::{Dictionary, Rng};

pub(super) struct Expansion<'e> {
    rng: &'e mut Rng,
    dictionary: &'e Dictionary,
    tree: &'e Syntax<'e>,
    /// Parsed only if a piece asks for it.
    donor: Option<Syntax<'e>>,
    /// The node that is being replaced.
    target: usize,
    max_len: usize,
    out: Vec<u8>,
}

/// One expansion of a production, if the language has it.
pub fn generate(edit: &mut Edit<'_>, production: &'static str) -> Option<Vec<u8>> {
    Expansion::of(edit, 0, &[Piece::Production(production)])
}

impl Expansion<'_> {
    pub fn of(edit: &mut Edit<'_>, target: usize, pieces: &[Piece]) -> Option<Vec<u8>> {
        let levels = edit.rng.u32(2..=6);
        let mut expansion = Expansion {
            rng: edit.rng,
            dictionary: edit.dictionary,
            tree: &edit.tree,
            donor: edit.donor.map(|bytes| Syntax::new(edit.tree.language, bytes.into())),
            target,
            max_len: edit.max_len,
            out: Vec::new(),
        };
        pieces.iter().try_for_each(|piece| expansion.put(piece, levels))?;
        Some(expansion.out)
    }

    fn kind_or_own(&self, kind: Kind) -> Kind {
        if kind.is_empty() { self.tree.outline().nodes[self.target].kind } else { kind }
    }

    fn put_number(&mut self, number: impl ToString) {
        self.out.extend(number.to_string().bytes());
    }

    /// With no `levels` left, only choices that do not recurse are taken.
    fn put(&mut self, piece: &Piece, levels: u32) -> Option<()> {
        let tree = self.tree;
        match *piece {
            Piece::Text(text) => self.out.extend(text.bytes()),
            Piece::Production(name) => {
                let production = tree.language.grammar.productions.get(name)?;
                let open = if levels == 0 { production.simple } else { production.choices.len() };
                for piece in &production.choices[self.rng.usize(..open)].pieces {
                    self.put(piece, levels.saturating_sub(1))?;
                }
            }
            Piece::Several(ref piece) => {
                (0..self.rng.u8(..=3)).try_for_each(|_| self.put(piece, levels))?;
            }
            Piece::Run(ref piece) => {
                let start = self.out.len();
                self.put(piece, levels)?;
                let once = start..self.out.len();
                let copies = pick(self.rng, &[1, 1, 2, 2, 3, 4, 7, 16, 32, 64]);
                (once.len() * copies <= self.max_len).then_some(())?;
                (0..copies).for_each(|_| self.out.extend_from_within(once.clone()));
            }
            Piece::Replaced => self.out.extend(tree.text_of(self.target)),
            Piece::Elsewhere(kind) => {
                let kind = self.kind_or_own(kind);
                match tree.pick(self.rng, &[kind]) {
                    Some(node) => self.out.extend(tree.text_of(node)),
                    None => self.put(&Piece::Production(kind), levels)?,
                }
            }
            Piece::Inside(kind) => {
                let (kind, nodes) = (self.kind_or_own(kind), &tree.outline().nodes);
                let (first, after) = (self.target + 1, nodes[self.target].after);
                let found = pick_index(self.rng, &nodes[first..after], |node| node.kind == kind)?;
                self.out.extend(tree.text_of(first + found));
            }
            Piece::Donated(kind) => {
                let (kind, donor) = (self.kind_or_own(kind), self.donor.as_ref()?);
                self.out.extend(donor.text_of(donor.pick(self.rng, &[kind])?));
            }
            Piece::Number(low, high) => {
                let number = self.rng.u32(low..=high);
                self.put_number(number);
            }
            Piece::Character(low, high) => {
                let character = char::from_u32(self.rng.u32(low..=high))?;
                self.out.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            Piece::Byte(byte) => self.out.push(byte),
            Piece::Near => {
                let number = integers::near(self.rng, integer(tree.text_of(self.target))?);
                self.put_number(number as i64);
            }
            Piece::Boundary => {
                let width = pick(self.rng, &[2, 4, 8]);
                let number = integers::boundary(self.rng, width);
                self.put_number(number);
            }
            Piece::Learnt => self.out.extend(self.dictionary.plain_word(self.rng)?),
        }
        (self.out.len() <= self.max_len).then_some(())
    }
}
