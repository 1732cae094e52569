//! One page that needs no network and runs no script.

use crate::page::Page;
use crucible_evidence::terminal_text;
use minijinja::{AutoEscape, Environment, Error, Value, escape_formatter};

pub fn render(page: &Page) -> Result<String, Error> {
    page.fill(environment()?, "report.html")
}

pub fn environment() -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    // Escaping markup is not enough: a browser obeys the characters that reorder text.
    environment.set_formatter(|output, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            // Pages in XML use this too, and it has no way to write these two.
            let text = terminal_text(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            escape_formatter(output, state, &Value::from(text))
        }
        _ => escape_formatter(output, state, value),
    });
    environment.add_template("head.html", include_str!("../templates/head.html"))?;
    environment.add_template("report.html", include_str!("../templates/report.html"))?;
    environment.add_template("finding.html", include_str!("../templates/finding.html"))?;
    environment.add_template("report.css", include_str!("../templates/report.css"))?;
    environment.add_template("axes.html", include_str!("../templates/axes.html"))?;
    environment.add_template("experiment.html", include_str!("../templates/experiment.html"))?;
    environment.add_template("values.html", include_str!("../templates/values.html"))?;
    Ok(environment)
}
