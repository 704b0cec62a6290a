//! The summary that a command prints.

use std::fmt::Write;
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};

use crate::grade::{MarkState, RULE_SETS, Report, RuleResult, Verdict};

/// Text from a product, made safe for one line of a terminal: no escape codes, no reordering marks.
pub(crate) fn plain(text: &str) -> String {
    text.replace(
        |letter: char| {
            letter.is_control() || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        },
        " ",
    )
}

pub(crate) fn terminal(report: &Report, folder: &Path, colour: bool) -> String {
    let mut page = Page { text: String::new(), colour };
    for set in RULE_SETS.iter().filter_map(|set| report.rule_sets.get(set.id)) {
        page.line(Style::new().bold(), &format!("\n{}", set.title), "");
        set.results.iter().for_each(|result| page.result(result));
        if let Some(score) = &set.score {
            page.line(Style::new().bold(), &format!("  {}%", score.percent), &format!(" ({})", score.note));
        }
    }
    page.journey(report);
    for made in report.left_behind() {
        page.line(
            AnsiColor::Yellow.on_default(),
            "Left behind:",
            &format!(" {} {}", made.label, made.ids.join(" ")),
        );
    }
    page.line(Style::new(), "\nReport:", &format!(" {}", folder.join("report.html").display()));
    page.text
}

struct Page {
    text: String,
    colour: bool,
}

impl Page {
    /// `lead` is ours and gets the style; `rest` may quote the product.
    fn line(&mut self, style: Style, lead: &str, rest: &str) {
        let style = if self.colour { style } else { Style::new() };
        let _ = writeln!(self.text, "{style}{lead}{style:#}{}", plain(rest).trim_end());
    }

    fn result(&mut self, result: &RuleResult) {
        let style = match result.verdict {
            Verdict::Pass => AnsiColor::Green.on_default(),
            Verdict::Partly => AnsiColor::Yellow.on_default(),
            Verdict::Fail => AnsiColor::Red.on_default(),
            Verdict::NotApplicable | Verdict::NotMeasured => Style::new().dimmed(),
        };
        let why = match result.verdict {
            Verdict::Pass => String::new(),
            _ => format!(": {} {}", result.summary, result.remedy.as_deref().unwrap_or_default()),
        };
        let verdict = result.verdict.to_string().replace('_', " ");
        self.line(style, &format!("  {verdict:<14}"), &format!(" {:<8} {}{why}", result.id, result.title));
    }

    fn journey(&mut self, report: &Report) {
        self.line(Style::new().bold(), "\nJourney", "");
        for mark in &report.journey {
            let style = match mark.state {
                MarkState::Yes => AnsiColor::Green.on_default(),
                MarkState::Part => AnsiColor::Yellow.on_default(),
                MarkState::No => AnsiColor::Red.on_default(),
                MarkState::NotApplicable | MarkState::NotReached => Style::new().dimmed(),
            };
            let (state, checkpoint) = (mark.state.to_string().replace('_', " "), mark.checkpoint.to_string());
            let remedy = mark.remedy.as_deref().unwrap_or_default();
            self.line(
                style,
                &format!("  {state:<14}"),
                &format!(" {checkpoint:<12} {} {remedy}", mark.summary),
            );
        }
        let level = &report.level;
        let stop = level.stop.map(|stop| format!(", stopped at {stop}")).unwrap_or_default();
        self.line(
            Style::new().bold(),
            &format!("\n{}", level.headline()),
            &format!(" for {}{stop}", report.product),
        );
    }
}
