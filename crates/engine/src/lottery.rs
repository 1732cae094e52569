//! Drawing an index by weight.

use crucible_formats::Rng;

#[derive(Default)]
pub struct Lottery {
    running_totals: Vec<f64>,
}

impl Lottery {
    pub fn draw(&self, rng: &mut Rng) -> Option<usize> {
        let ticket = rng.f64() * self.running_totals.last()?;
        Some(
            self.running_totals
                .partition_point(|&total| total <= ticket)
                .min(self.running_totals.len() - 1),
        )
    }
}

impl FromIterator<f64> for Lottery {
    fn from_iter<I: IntoIterator<Item = f64>>(weights: I) -> Self {
        let add = |total: &mut f64, weight| {
            *total += weight;
            Some(*total)
        };
        Self { running_totals: weights.into_iter().scan(0.0, add).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_weights() {
        let lottery: Lottery = [1.0, 0.0, 3.0].into_iter().collect();
        let (mut rng, mut drawn) = (Rng::with_seed(1), [0; 3]);
        (0..4000).for_each(|_| drawn[lottery.draw(&mut rng).unwrap()] += 1);
        assert!(drawn[1] == 0 && (900..1100).contains(&drawn[0]), "{drawn:?}");
        assert_eq!(Lottery::default().draw(&mut rng), None);
    }
}
