//! Markdown in which no value can become markup.

use crate::page::Page;
use crucible_evidence::{terminal_line, terminal_text};
use minijinja::{Environment, Error, Value};

pub fn render(page: &Page) -> Result<String, Error> {
    let mut environment = environment();
    environment.add_template("report.md", include_str!("../templates/report.md"))?;
    page.fill(environment, "report.md")
}

pub fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_formatter(|output, _, value| {
        let text = value.to_string();
        Ok(output.write_str(&if value.is_safe() { text } else { escape(&text) })?)
    });
    environment.add_filter("code", |text: &str| Value::from_safe_string(code_span(text)));
    environment.add_filter("fenced", |text: &str| Value::from_safe_string(code_block(text)));
    environment
}

/// For the middle of a line or a table's cell. Bare addresses are broken up too, since forges
/// turn them into links.
pub fn escape(text: &str) -> String {
    let text = terminal_line(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => "\\`*[]<>|~&#$@".contains(c),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A run of backticks that is longer than any in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Not for tables, whose cells end at a `|` even inside a span.
fn code_span(text: &str) -> String {
    let fence = fence(text, 1);
    let pad = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", terminal_line(text))
}

fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}\n{}\n{fence}", terminal_text(text).trim_matches('\n'))
}
