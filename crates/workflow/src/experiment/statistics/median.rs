//! The median, with an interval from order statistics.

use crucible_evidence::experiment::Summary;
use statrs::distribution::{Binomial, DiscreteCDF};

const CONFIDENCE: f64 = 0.95;

pub fn summarize(values: &[f64]) -> Summary {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    // Each value falls below the true median as a coin falls heads.
    let below = Binomial::new(0.5, sorted.len() as u64).expect("one half is a probability");
    let confidence = |trimmed: usize| 1.0 - 2.0 * below.cdf(trimmed as u64);
    let trimmed = (1..=last / 2).take_while(|&trimmed| confidence(trimmed) >= CONFIDENCE).count();
    Summary {
        median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
        range: [sorted[0], sorted[last]],
        interval: [sorted[trimmed], sorted[last - trimmed]],
        confidence: confidence(trimmed).max(0.0),
    }
}
