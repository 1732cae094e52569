//! Drawing one call of an operation from `operations.txt`.

use super::shape::{BLOCKS, FLOATS, Shape, block};
use crucible_formats::Rng;
use std::sync::LazyLock;

/// With both sides of each vector width.
const SMALL: [u64; 16] = [1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 16, 17];

/// The words of each of a line's four parts.
type Recipe = [Vec<&'static str>; 4];

static RECIPES: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    let lines = include_str!("operations.txt").lines().filter(|line| !line.starts_with('#'));
    let recipe = |line: &'static str| {
        let mut parts = line.split('|').map(|part| part.split_whitespace().collect());
        std::array::from_fn(|_| parts.next().unwrap_or_default())
    };
    lines.map(recipe).collect()
});

pub struct Call {
    pub operation: &'static str,
    pub result: Shape<'static>,
    pub sources: Vec<Option<Shape<'static>>>,
    pub parameters: Vec<u64>,
}

struct Draw<'r> {
    rng: &'r mut Rng,
    letters: [u64; 26],
    /// F, G and Q.
    kinds: [&'static str; 3],
}

impl Call {
    pub fn random(rng: &mut Rng) -> Option<Self> {
        // A line for any type, or with a wide choice, stands for many kernels.
        let is_wide = |recipe: &&Recipe| {
            recipe[0][0] == "mul_mat"
                || recipe.iter().flatten().any(|it| it.starts_with(['Q', '~']))
        };
        let tries = [rng.choice(&*RECIPES)?, rng.choice(&*RECIPES)?];
        Self::draw(tries.into_iter().find(is_wide).unwrap_or(tries[0]), rng)
    }

    fn draw([operations, result, sources, parameters]: &Recipe, rng: &mut Rng) -> Option<Self> {
        let kinds = [rng.choice(FLOATS)?, rng.choice(FLOATS)?, rng.choice(&*BLOCKS)?.0.as_str()];
        let elements = block(kinds[2])?.0;
        let letters = std::array::from_fn(|index| match b'a' + index as u8 {
            b'k' if elements > 1 => elements * rng.u64(1..4),
            b'k' | b'm' | b'n' => 1 + (rng.u64(..72) >> rng.u32(..3)),
            b'p' | b'q' => rng.u64(..2),
            b'r'..=b'u' => rng.u64(1..4),
            _ => SMALL[rng.usize(..SMALL.len())],
        });
        let mut draw = Draw { rng, letters, kinds };
        Some(Self {
            operation: draw.rng.choice(operations)?,
            result: draw.shape(result.first()?)??,
            sources: sources.iter().map(|word| draw.shape(word)).collect::<Option<_>>()?,
            parameters: parameters.iter().map(|word| draw.value(word)).collect::<Option<_>>()?,
        })
    }
}

impl Draw<'_> {
    fn choose(&mut self, word: &'static str) -> Option<&'static str> {
        word.split('/').nth(self.rng.usize(..word.split('/').count()))
    }

    /// The inner `None` is a source that is left out.
    fn shape(&mut self, word: &'static str) -> Option<Option<Shape<'static>>> {
        let (kinds, sizes) = word.split_once(':')?;
        let kind = match self.choose(kinds)? {
            "_" => return Some(None),
            letter => "FGQ".find(letter).map_or(letter, |index| self.kinds[index]),
        };
        let mut dimensions = [1; 4];
        for (dimension, size) in dimensions.iter_mut().zip(sizes.split(',')) {
            *dimension = self.value(size)?.max(1);
        }
        Some(Some(Shape { kind, dimensions }))
    }

    fn value(&mut self, word: &'static str) -> Option<u64> {
        let word = self.choose(word)?;
        if let Some(bound) = word.strip_prefix('~') {
            return Some(self.rng.u64(..bound.parse::<u64>().ok()?));
        }
        if word.contains('.') {
            return Some(word.parse::<f32>().ok()?.to_bits().into());
        }
        let factor = |factor: &str| match factor.as_bytes() {
            &[letter @ b'a'..=b'z'] => Some(self.letters[usize::from(letter - b'a')] as i64),
            [] => Some(0),
            _ => factor.parse().ok(),
        };
        let product = |term: &str| term.split('*').map(factor).product::<Option<i64>>();
        let difference = |part: &str| {
            let mut terms = part.split('-').map(product);
            Some(terms.next()?? - terms.sum::<Option<i64>>()?)
        };
        word.split('+').map(difference).sum::<Option<i64>>().map(|sum| sum as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_can_be_drawn_and_names_what_the_pinned_build_has() {
        let (profile, mut rng) = (crate::profile::tests::pinned(), Rng::with_seed(1));
        for recipe in RECIPES.iter().flat_map(|recipe| [recipe; 20]) {
            let call = Call::draw(recipe, &mut rng).unwrap_or_else(|| panic!("{recipe:?}"));
            assert!(profile.operations.contains_key(call.operation), "{recipe:?}");
            for shape in call.sources.iter().flatten().chain([&call.result]) {
                assert!(
                    profile.types.contains_key(shape.kind) && shape.size() > Some(0),
                    "{recipe:?}"
                );
            }
        }
    }
}
