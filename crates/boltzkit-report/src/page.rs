//! A report as HTML. Each piece of text goes through `escape`.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::draw::{escape, style::WIDTH};
use crate::report::Topic;
use crate::{Figure, Report};

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// A wide panel shrinks to this share of its size, and then scrolls.
const LEAST_SCALE: f64 = 0.6;

impl Report {
    /// A whole HTML page. It has no script, and loads nothing.
    pub fn html(&self) -> String {
        format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{} · boltzkit</title>
</head>
<body style="margin:0">
{}</body>
</html>
"#,
            escape(&self.title),
            self.html_fragment()
        )
    }

    /// The page's content as one element, for a notebook. Its styles touch nothing outside it.
    pub fn html_fragment(&self) -> String {
        let topics = [(Topic::Problem, "Problem"), (Topic::Answer, "Answer"), (Topic::Settings, "Settings")];
        // The two `ignore` classes keep a notebook's MathJax from reading a name such as `$x$`.
        format!(
            r#"<article class="boltzkit tex2jax_ignore mathjax_ignore">
<style>{STYLE}</style>
<h1>{title}</h1>
<div class="facts">{facts}</div>
{command}{notes}{slacks}<div class="figures">
{figures}</div>
<footer>Made by boltzkit {version}</footer>
</article>
"#,
            title = escape(&self.title),
            facts = topics.map(|(topic, heading)| facts(self, topic, heading)).concat(),
            slacks = crate::slacks::section(&self.slacks),
            notes = notes(&self.notes),
            figures = self.figures().iter().map(figure).collect::<String>(),
            command = self.command.as_ref().map_or(String::new(), |(line, doubts)| command(line, doubts)),
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}

fn facts(report: &Report, topic: Topic, heading: &str) -> String {
    let rows = report.facts.iter().filter(|fact| fact.topic == Some(topic));
    let rows: String =
        rows.map(|fact| format!("<dt>{}</dt><dd>{}</dd>", escape(&fact.label), escape(&fact.text))).collect();
    if rows.is_empty() { rows } else { format!("<section><h2>{heading}</h2><dl>{rows}</dl></section>\n") }
}

fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("<p class=\"note\">{}</p>\n", escape(note))).collect()
}

fn command(line: &str, doubts: &[String]) -> String {
    format!("<section><h2>To repeat this run</h2><pre>{}</pre>\n{}</section>\n", escape(line), notes(doubts))
}

fn figure(figure: &Figure) -> String {
    let panels = figure.panels.iter().map(|panel| {
        let least = if panel.width > WIDTH { panel.width * LEAST_SCALE } else { 0.0 };
        let style = format!("--width:{}px;--least:{least:.0}px", panel.width);
        format!(r#"<div class="panel" style="{style}">{}</div>"#, figure.document(panel))
    });
    let link = |ending: &str, kind: &str, bytes: &[u8]| {
        let (name, data, label) = (figure.name(), BASE64_STANDARD.encode(bytes), ending.to_uppercase());
        format!(r#"<a download="{name}.{ending}" href="data:{kind};base64,{data}">Save {label}</a>"#)
    };
    format!(
        "<figure><h2>{}</h2><div class=\"panels\">{}</div>\
         <figcaption>{} <span class=\"save\">{} {}</span></figcaption></figure>\n",
        escape(figure.title()),
        panels.collect::<String>(),
        escape(figure.caption()),
        link("svg", "image/svg+xml", figure.svg().as_bytes()),
        link("csv", "text/csv", &boltzkit_io::csv_bytes(figure.csv())),
    )
}
