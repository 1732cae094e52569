//! Choosing strategies by what each has lately found in its time.

use super::gain::Gain;
use crate::{
    lottery::Lottery,
    telemetry::{StrategyCounts, Telemetry},
};
use crucible_formats::{Format, Rng, Stack};
use std::time::{Duration, Instant};

const REWEIGH_INTERVAL: Duration = Duration::from_millis(250);
/// What is left of a strategy's record after each interval: half after about 20 seconds.
const MEMORY: f64 = 0.99;
/// How far a strategy's share of the time may move from its default, down and up.
const SWING: (f64, f64) = (0.15, 10.0);
/// Short stacks come up more often: each further edit is another chance of being rejected.
const DEPTHS: [usize; 8] = [1, 1, 1, 1, 2, 2, 3, 4];
/// Byte mutation's default share of the time, where a format's strategies have the rest.
const BYTE_SHARE: f64 = 0.06;

/// The strategies that the engine adds after a format's own.
#[derive(Clone, Copy)]
pub enum Builtin {
    Bytes,
    FieldComparison,
    ByteComparison,
    Repair,
}

const BUILTIN_NAMES: [&str; 4] = ["bytes.havoc", "comparison.field", "comparison.bytes", "repair"];

#[derive(Default)]
struct Arm {
    name: &'static str,
    prior: f64,
    reward: f64,
    seconds: f64,
    runs: f64,
    unpublished: StrategyCounts,
}

pub struct Yields {
    arms: Vec<Arm>,
    first_builtin: usize,
    lottery: Lottery,
    weighed: Instant,
}

impl Yields {
    pub fn new(format: Option<&dyn Format>) -> Self {
        let strategies = format.map_or(&[][..], |format| format.strategies());
        let own = strategies.iter().map(|strategy| (strategy.name, f64::from(strategy.weight)));
        let mut arms: Vec<Arm> = own
            .chain(BUILTIN_NAMES.map(|name| (name, 0.0)))
            .map(|(name, prior)| Arm { name, prior, ..Arm::default() })
            .collect();
        arms[strategies.len()].prior =
            BYTE_SHARE * arms.iter().map(|arm| arm.prior).sum::<f64>().max(1.0);
        let lottery = arms.iter().map(|arm| arm.prior).collect();
        Self { arms, first_builtin: strategies.len(), lottery, weighed: Instant::now() }
    }

    pub fn index(&self, builtin: Builtin) -> usize {
        self.first_builtin + builtin as usize
    }

    /// A stack of the format's strategies; an empty one stands for byte mutation.
    pub fn choose(&self, rng: &mut Rng) -> Stack {
        let depth = DEPTHS[rng.usize(..DEPTHS.len())];
        (0..depth)
            .map_while(|_| self.lottery.draw(rng).filter(|&arm| arm < self.first_builtin))
            .collect()
    }

    pub fn declined(&mut self, strategy: usize) {
        self.arms[strategy].unpublished.declines += 1;
    }

    pub fn credit(&mut self, strategies: &[usize], cost: Duration, gain: &Gain) {
        let part = 1.0 / strategies.len() as f64;
        for &strategy in strategies {
            let arm = &mut self.arms[strategy];
            let counts = &mut arm.unpublished;
            counts.applications += 1;
            counts.solo_applications += u64::from(strategies.len() == 1);
            counts.seconds += part * cost.as_secs_f64();
            arm.seconds += part * cost.as_secs_f64();
            arm.runs += part;
            arm.reward += part * gain.reward();
            counts.new_structures += u64::from(gain.new_structure);
            counts.new_coverage += u64::from(gain.inputs > 0);
            counts.new_edges += u64::from(gain.edges);
            counts.crashes.extend(&gain.crashes);
        }
    }

    pub fn reweigh_if_due(&mut self) -> bool {
        let due = self.weighed.elapsed() >= REWEIGH_INTERVAL;
        if due {
            self.reweigh();
        }
        due
    }

    fn reweigh(&mut self) {
        self.weighed = Instant::now();
        let total = |part: fn(&Arm) -> f64| {
            self.arms.iter().filter(|arm| arm.prior > 0.0).map(part).sum::<f64>() + 1e-9
        };
        let (rate, cost) = (
            total(|arm| arm.reward) / total(|arm| arm.seconds),
            total(|arm| arm.seconds) / total(|arm| arm.runs),
        );
        let weight = |arm: &Arm| {
            // An arm with little history is taken to be average.
            let advantage = (arm.reward + 2.0) / (arm.seconds * rate + 2.0);
            let own_cost = (arm.seconds + 10.0 * cost) / (arm.runs + 10.0);
            arm.prior * advantage.clamp(SWING.0, SWING.1) / own_cost
        };
        self.lottery = self.arms.iter().map(weight).collect();
        for arm in &mut self.arms {
            (arm.reward, arm.seconds, arm.runs) =
                (arm.reward * MEMORY, arm.seconds * MEMORY, arm.runs * MEMORY);
        }
    }

    pub fn publish(&mut self, telemetry: &mut Telemetry) {
        for arm in &mut self.arms {
            telemetry.add(arm.name, std::mem::take(&mut arm.unpublished));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strategy_that_yields_is_chosen_more_and_a_slow_one_less() {
        let picks = |teach: &dyn Fn(&mut Yields)| {
            let mut yields = Yields::new(crucible_formats::by_name("gguf"));
            for arm in (0..yields.first_builtin).cycle().take(20_000) {
                yields.credit(
                    &[arm],
                    Duration::from_millis(1),
                    &Gain { edges: 1, ..Gain::default() },
                );
            }
            teach(&mut yields);
            yields.reweigh();
            let mut rng = Rng::with_seed(1);
            (0..100_000).filter(|_| yields.choose(&mut rng).first() == Some(&0)).count()
        };
        let plain = picks(&|_| {});
        let fruitful = picks(&|yields| {
            yields.credit(&[0], Duration::ZERO, &Gain { edges: 10_000_000, ..Gain::default() })
        });
        let slow = picks(&|yields| yields.credit(&[0], Duration::from_secs(5), &Gain::default()));
        assert!(fruitful > 2 * plain && 2 * slow < plain, "{fruitful} {plain} {slow}");
    }
}
