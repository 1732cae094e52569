use crate::fixtures;
use anyhow::Result;
use crucible_evidence::store;
use crucible_harness::{Purpose, Replayer, build::Driver};
use crucible_triage::minimize::minimize;
use std::{collections::BTreeMap, path::Path, time::Duration};

const TIME: Duration = Duration::from_secs(10);

pub fn run(folder: &Path) -> Result<()> {
    let [ours, plain] = [Driver::Crucible, Driver::PlainLibFuzzer]
        .map(|driver| fixtures::control("large/large.cpp", true, driver, folder));
    let (ours, plain) = (ours?, plain?);
    let crashes = fixtures::planted_crashes(&ours, 100, &folder.join("crashes"))?;
    let one_for_each_fault: BTreeMap<_, _> =
        crashes.into_iter().map(|(path, exact)| (exact, path)).collect();
    for path in one_for_each_fault.values() {
        let input = store::read(path)?;
        let launch = plain
            .launch(&plain.binary)?
            .envs(plain.environment(Purpose::Campaign, ""))
            .readable([path]);
        let scratch = launch.scratch();
        // It leaves each smaller input that it finds in its folder, and has no limit on its total time.
        let finished = launch
            .args(["-minimize_crash=1", "-max_total_time=10"])
            .args([path])
            .run(TIME, 4096)?;
        let sizes = store::files_below(&scratch)?
            .into_iter()
            .filter(|file| file.to_string_lossy().contains("minimized-from"));
        let peer = sizes
            .filter_map(|file| Some(file.metadata().ok()?.len() as usize))
            .min()
            .unwrap_or(input.len());
        drop(finished);
        let minimized = minimize(&mut Replayer::new(&ours), None, &input, TIME)?;
        let (size, class) = (minimized.bytes.len(), minimized.fault.class);
        println!(
            "{class:<24} {} bytes: libFuzzer {peer}, Crucible {size} ({:.2})",
            input.len(),
            size as f64 / peer as f64
        );
    }
    Ok(())
}
