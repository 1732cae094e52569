//! The Mann-Whitney U test and Vargha and Delaney's A12.

use crucible_evidence::experiment::MannWhitney;
use statrs::distribution::{ContinuousCDF, Normal};

/// Up to this many values in both samples together, p is exact, with ties too.
const EXACT_LIMIT: usize = 60;

pub fn mann_whitney(sample: &[f64], other: &[f64]) -> MannWhitney {
    let pooled = [sample, other].concat();
    // Tied values share their mean rank, which is whole once it is doubled.
    let doubled_rank = |value: &f64| {
        let count =
            |holds: fn(&f64, &f64) -> bool| pooled.iter().filter(|it| holds(it, value)).count();
        count(f64::lt) + count(f64::le) + 1
    };
    let ranks: Vec<usize> = pooled.iter().map(doubled_rank).collect();
    let (size, exact) = (sample.len(), pooled.len() <= EXACT_LIMIT);
    let sum: usize = ranks[..size].iter().sum();
    let u = (sum - size * (size + 1)) as f64 / 2.0;
    let tail = if exact { exact_tail(&ranks, size, sum) } else { normal_tail(&ranks, size, sum) };
    MannWhitney { u, p: (2.0 * tail).min(1.0), exact, a12: u / (size * other.len()) as f64 }
}

/// Of all ways to draw `size` of the ranks, the share whose sum lies at or beyond `sum`, on the
/// side where that share is smaller.
fn exact_tail(ranks: &[usize], size: usize, sum: usize) -> f64 {
    let total: usize = ranks.iter().sum();
    // ways[n][s] counts the draws of n ranks that add up to s.
    let mut ways = vec![vec![0.0; total + 1]; size + 1];
    ways[0][0] = 1.0;
    for &rank in ranks {
        for drawn in (1..=size).rev() {
            let (fewer, these) = ways.split_at_mut(drawn);
            let pairs = these[0][rank..].iter_mut().zip(&fewer[drawn - 1]);
            pairs.for_each(|(with, without)| *with += without);
        }
    }
    let count = |sums: &[f64]| sums.iter().sum::<f64>();
    count(&ways[size][..=sum]).min(count(&ways[size][sum..])) / count(&ways[size])
}

/// The same by the normal approximation. The ranks' own variance allows for ties.
fn normal_tail(ranks: &[usize], size: usize, sum: usize) -> f64 {
    let (all, size) = (ranks.len() as f64, size as f64);
    let mean = all + 1.0;
    let squares: f64 = ranks.iter().map(|&rank| (rank as f64 - mean).powi(2)).sum();
    let deviation = (size * (all - size) * squares / (all * (all - 1.0))).sqrt();
    // The correction for continuity is half a rank, which is one doubled rank.
    let distance = (sum as f64 - size * mean).abs() - 1.0;
    if distance <= 0.0 { 0.5 } else { Normal::standard().sf(distance / deviation) }
}
