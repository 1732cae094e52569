//! All that is printed. Results go to standard output and progress to standard error, and text
//! that may come from a model or a log is escaped on the way.

use crucible_evidence::{campaign::Progress, store, terminal_line, terminal_text};
use crucible_workflow::Status;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;
use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

/// In a log, a step that goes on gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Console {
    json: bool,
    /// The live status line, on a terminal.
    live: Option<ProgressBar>,
    /// The first word of the last step that was logged, and when that was.
    logged: Mutex<(String, Instant)>,
    last_totals: Mutex<Option<Progress>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}").ok();
        let live = style
            .filter(|_| io::stderr().is_terminal())
            .map(|style| ProgressBar::new_spinner().with_style(style));
        let live = live.filter(|line| !line.is_hidden());
        Self {
            json,
            live,
            logged: Mutex::new((String::new(), Instant::now())),
            last_totals: Mutex::default(),
        }
    }

    pub fn wants_json(&self) -> bool {
        self.json
    }

    /// Prints `record` with `--json`, and the lines for people otherwise.
    pub fn result(
        &self,
        record: &impl Serialize,
        lines: impl FnOnce() -> Vec<String>,
    ) -> anyhow::Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(&store::versioned(record))? + "\n",
            false => lines().iter().map(|line| terminal_line(line) + "\n").collect(),
        };
        self.raw(&text)
    }

    /// Prints text that is escaped already.
    pub fn raw(&self, text: &str) -> anyhow::Result<()> {
        self.clear();
        match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                anyhow::bail!("cannot write to standard output: {error}")
            }
            _ => Ok(()),
        }
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.clear();
        // The libraries' messages hold their causes already.
        let _ = writeln!(io::stderr(), "error: {}", terminal_text(&error.to_string()));
        if self.json {
            let _ = self.result(&serde_json::json!({ "error": error.to_string() }), Vec::new);
        }
    }

    fn clear(&self) {
        self.live.iter().for_each(ProgressBar::finish_and_clear);
    }
}

impl Status for Console {
    fn step(&self, text: &str) {
        if let Some(live) = &self.live {
            live.set_message(terminal_line(text));
            return live.enable_steady_tick(Duration::from_millis(120));
        }
        let (topic, mut logged) = (text.split(' ').next().unwrap_or(text), self.logged.lock());
        if logged.0 != topic || logged.1.elapsed() >= LOG_INTERVAL {
            *logged = (topic.into(), Instant::now());
            self.note(text);
        }
    }

    fn note(&self, text: &str) {
        let print = || _ = writeln!(io::stderr(), "{}", terminal_line(text));
        self.live.as_ref().map_or_else(print, |live| live.suspend(print));
    }

    fn progress(&self, totals: &Progress) {
        let before = self.last_totals.lock().replace(*totals).unwrap_or_default();
        let rate = totals.executions.saturating_sub(before.executions) as f64
            / (totals.seconds - before.seconds).max(1e-3);
        let (reached, unit) = totals.reached();
        self.step(&format!(
            "fuzzing {:.0} s: {} {unit}s, {} inputs, {} crashes, {} executions ({}/s)",
            totals.seconds,
            HumanCount(reached),
            HumanCount(totals.corpus),
            HumanCount(totals.crashes),
            HumanCount(totals.executions),
            HumanCount(rate as u64),
        ));
    }
}
