//! An experiment's score as tables and plots.

use crate::{ReportError, chart::Axes, html, units};
use crucible_evidence::experiment::{ArmScore, MannWhitney, Score, Summary, Survival};
use minijinja::value::Serde;
use serde::Serialize;

#[derive(Serialize)]
struct Page<'a> {
    score: &'a Score,
    version: &'static str,
    conditions: String,
    tables: [Table; 3],
    plots: [Plot; 2],
}

#[derive(Serialize)]
struct Table {
    title: &'static str,
    /// The headings come first.
    rows: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct Plot {
    title: &'static str,
    caption: &'static str,
    axes: Axes,
    /// One for each arm, in the score's order.
    curves: Vec<Curve>,
}

#[derive(Serialize)]
struct Curve {
    line: String,
    band: Option<String>,
}

pub fn experiment_html(score: &Score) -> Result<String, ReportError> {
    let page = Page {
        score,
        version: env!("CARGO_PKG_VERSION"),
        conditions: conditions(score),
        tables: tables(score),
        plots: [coverage_plot(score), survival_plot(score)],
    };
    Ok(html::environment()?.get_template("experiment.html")?.render(Serde(&page))? + "\n")
}

/// The same tables for a terminal. The lines are not escaped yet.
pub fn experiment_lines(score: &Score) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", score.design.harness.name, conditions(score))];
    for Table { title, rows } in tables(score) {
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        lines.extend([String::new(), title.into()]);
        lines.extend(rows.iter().map(|row| {
            let cells = row.iter().enumerate().map(|(at, cell)| format!("  {cell:<0$}", width(at)));
            cells.collect::<String>().trim_end().into()
        }));
    }
    lines.extend(score.caveats.iter().map(|caveat| format!("Note: {caveat}")));
    lines
}

fn seconds(score: &Score) -> f64 {
    score.design.time_ms as f64 / 1000.0
}

fn conditions(score: &Score) -> String {
    format!(
        "trials of {} on one core, inputs up to {}. The seeds alone cover {}. The baseline is {}.",
        units::duration(seconds(score)),
        units::bytes(score.design.max_len as u64),
        units::count(score.design.seed_edges, "edge"),
        score.baseline
    )
}

fn tables(score: &Score) -> [Table; 3] {
    let table = |title, headings: &[&str], cells: &dyn Fn(&ArmScore) -> Vec<String>| {
        let headings = ["arm"].iter().chain(headings).map(|&heading| heading.into()).collect();
        let body = score.arms.iter().map(|arm| [vec![arm.arm.clone()], cells(arm)].concat());
        Table { title, rows: [headings].into_iter().chain(body).collect() }
    };
    let or_dash = |cell: Option<String>| cell.unwrap_or("-".into());
    let test = |test: MannWhitney| format!("{}, {}, {:.2}", test.u, p_value(test.p), test.a12);
    let coverage = |arm: &ArmScore| {
        let Summary { interval: [low, high], confidence, .. } = arm.edges;
        let contrast = arm.against_baseline;
        vec![
            arm.trials.to_string(),
            spread(&arm.edges),
            format!("{} to {} ({:.0}%)", figure(low), figure(high), confidence * 100.0),
            or_dash(contrast.and_then(|it| it.edge_ratio).map(|ratio| format!("{ratio:.2}x"))),
            or_dash(contrast.map(|it| test(it.edges))),
        ]
    };
    let faults = |arm: &ArmScore| {
        vec![
            spread(&arm.identities),
            or_dash(arm.against_baseline.map(|it| test(it.identities))),
            wait(&arm.first_fault),
            or_dash(arm.against_baseline.and_then(|it| it.first_fault).map(|it| p_value(it.p))),
        ]
    };
    let field = score.design.count_field.as_ref().map(|field| format!("{field} at each stage"));
    let pace = |arm: &ArmScore| {
        let stages = arm.field_values.iter().map(spread).collect::<Vec<_>>().join("; ");
        let cells = [wait(&arm.reached_baseline), spread(&arm.executions)];
        cells.into_iter().chain(field.is_some().then_some(stages)).collect()
    };
    let pace_headings: Vec<_> = ["to the baseline's final edges", "executions"]
        .into_iter()
        .chain(field.as_deref())
        .collect();
    [
        table("Edges", &["trials", "median (range)", "interval", "ratio", "U, p, A12"], &coverage),
        table("Pace and depth", &pace_headings, &pace),
        table("Faults", &["Stable identities", "U, p, A12", "to the first", "log-rank p"], &faults),
    ]
}

/// A median of counts is whole, or ends in a half.
fn figure(value: f64) -> String {
    units::number(value as u64) + if value.fract() == 0.0 { "" } else { ".5" }
}

fn spread(summary: &Summary) -> String {
    let [least, most] = summary.range.map(figure);
    format!("{} ({least} to {most})", figure(summary.median))
}

fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.0e}") } else { format!("{p:.3}") }
}

fn wait(survival: &Survival) -> String {
    let median = survival.median_seconds.map_or("not reached".into(), units::duration);
    format!("{median} ({} of {} trials)", survival.events, survival.events + survival.censored)
}

fn coverage_plot(score: &Score) -> Plot {
    let most = score.arms.iter().map(|arm| arm.edges.range[1]).fold(1.0, f64::max);
    let axes = Axes::new(seconds(score), most);
    let curve = |arm: &ArmScore| {
        let edge = |side: usize| arm.coverage.iter().map(move |at| (at.seconds, at.interval[side]));
        Curve {
            line: axes.points(arm.coverage.iter().map(|at| (at.seconds, at.median))),
            band: Some(axes.points(edge(1).chain(edge(0).rev()))),
        }
    };
    Plot {
        title: "Coverage over time",
        caption: "Median edges on the judge. Each band is the median's interval at that moment.",
        curves: score.arms.iter().map(curve).collect(),
        axes,
    }
}

fn survival_plot(score: &Score) -> Plot {
    let axes = Axes::new(seconds(score), 100.0);
    let curve = |arm: &ArmScore| {
        let (mut corners, mut level) = (vec![(0.0, 100.0)], 100.0);
        for &(seconds, share) in &arm.first_fault.steps {
            corners.push((seconds, level));
            level = share * 100.0;
            corners.push((seconds, level));
        }
        corners.push((seconds(score), level));
        Curve { line: axes.points(corners.into_iter()), band: None }
    };
    Plot {
        title: "Time to the first fault",
        caption: "The percentage of trials that have found no fault yet (Kaplan-Meier).",
        curves: score.arms.iter().map(curve).collect(),
        axes,
    }
}
