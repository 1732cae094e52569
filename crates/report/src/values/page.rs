//! The page of a comparison, with a histogram and a heat map for each tensor.

use super::{facts, figure, inputs, noteworthy, title, value_headline};
use crate::{ReportError, html, units};
use crucible_evidence::values::{Cell, Diff, Figures, Picture, Verdict};
use minijinja::value::Serde;
use serde::Serialize;
use std::collections::BTreeMap;

const SHOWN_TENSORS: usize = 200;
const MOST_BARS: i32 = 16;
/// The heat map's shades span this many powers of ten below the largest error.
const SHADED_DECADES: f64 = 4.0;

#[derive(Serialize)]
struct Page {
    verdict: Verdict,
    headline: String,
    inputs: Vec<(&'static str, String)>,
    hashes: Vec<(&'static str, String)>,
    tensors: Vec<Section>,
    left_out: usize,
}

#[derive(Serialize)]
struct Section {
    title: String,
    verdict: Verdict,
    facts: Vec<(&'static str, String)>,
    bars: Vec<Bar>,
    map: Option<Map>,
}

#[derive(Serialize)]
struct Bar {
    label: String,
    count: String,
    /// Percentages of the longest bar: for the elements that match, and those that do not.
    widths: [f64; 2],
}

#[derive(Serialize)]
struct Map {
    caption: String,
    columns: usize,
    rows: usize,
    squares: Vec<Square>,
}

#[derive(Serialize)]
struct Square {
    x: usize,
    y: usize,
    has_mismatch: bool,
    shade: f64,
    tip: String,
}

pub fn value_html(diff: &Diff) -> Result<String, ReportError> {
    let tensors = noteworthy(diff);
    let sections = tensors.iter().take(SHOWN_TENSORS).map(|tensor| {
        let drawn = tensor.figures.as_ref().and_then(|it| Some((it, it.picture.as_deref()?)));
        Section {
            title: title(tensor),
            verdict: tensor.verdict,
            facts: facts(tensor),
            bars: drawn.map(|(figures, picture)| bars(figures, picture)).unwrap_or_default(),
            map: drawn.map(|(figures, picture)| map(figures, picture)),
        }
    });
    let hashes = [("reference", &diff.reference), ("candidate", &diff.candidate)].into_iter();
    let page = Page {
        verdict: diff.verdict,
        headline: value_headline(diff),
        inputs: inputs(diff).into(),
        hashes: hashes.filter_map(|(side, it)| Some((side, it.sha256?.to_string()))).collect(),
        tensors: sections.collect(),
        left_out: tensors.len().saturating_sub(SHOWN_TENSORS),
    };
    Ok(html::environment()?.get_template("values.html")?.render(Serde(&page))? + "\n")
}

/// Every element is in exactly one bar.
fn bars(figures: &Figures, picture: &Picture) -> Vec<Bar> {
    let lowest = picture.decades().next().map_or(0, |(decade, _)| decade);
    let span = picture.decades().last().map_or(0, |(decade, _)| decade - lowest);
    let step = span / MOST_BARS + 1;
    let mut groups = BTreeMap::new();
    for (decade, counts) in picture.decades() {
        let group = groups.entry(decade - (decade - lowest) % step).or_insert([0; 2]);
        *group = [group[0] + counts[0], group[1] + counts[1]];
    }
    let [within, beyond] = [0, 1].map(|kind| groups.values().map(|it| it[kind]).sum::<u64>());
    let mut rows = vec![("none".into(), [figures.elements - figures.mismatches - within, 0])];
    rows.extend(groups.iter().map(|(from, it)| (format!("1e{from} to 1e{}", from + step), *it)));
    let special = figures.mismatches - beyond;
    rows.extend((special > 0).then(|| ("NaN, ∞, ±0".into(), [0, special])));
    let longest = rows.iter().map(|(_, it)| it[0] + it[1]).max().unwrap_or(1) as f64;
    // A single element among millions still gets a mark.
    let width = |count: u64| (100.0 * count as f64 / longest).round().max(count.min(1) as f64);
    let bar = |(label, counts): (String, [u64; 2])| Bar {
        label,
        count: units::number(counts[0] + counts[1]),
        widths: counts.map(width),
    };
    rows.into_iter().map(bar).collect()
}

fn map(figures: &Figures, picture: &Picture) -> Map {
    let ([height, width], [tall, wide]) = (picture.size, picture.step);
    let columns = picture.cells_in_a_row();
    let square = |(at, cell): (usize, &Cell)| {
        let (x, y) = (at % columns, at / columns);
        let below = (figures.max_absolute_error / cell.error).log10() / SHADED_DECADES;
        let below = if cell.error == 0.0 { 0.0 } else { below.max(0.0) };
        Square {
            x,
            y,
            has_mismatch: cell.mismatches > 0,
            shade: (100.0 - 80.0 * below.min(1.0)).round(),
            tip: format!(
                "from row {}, column {}: {} differ, largest error {}",
                y as u64 * tall,
                x as u64 * wide,
                units::number(cell.mismatches),
                figure(cell.error)
            ),
        }
    };
    let marked = picture.cells.iter().enumerate().filter(|(_, cell)| **cell != Cell::default());
    Map {
        caption: format!("{height} rows of {width} elements; a square is {tall} by {wide}."),
        columns,
        rows: picture.cells.len() / columns,
        squares: marked.map(square).collect(),
    }
}
