//! The reading test: 15 votes, of which contradicting pages cap a job's at PARTIAL.

use super::Panel;
use crate::formats::text::prose::shorten;
use crate::grade::{Clause, Finding, Verdict, Views, listed};
use crate::trace::{READERS, READING_JOBS, ReadingVote, Seq, Stop, Vote, events_of};

pub(in crate::grade) const READING_POINTS: usize = 30;

pub(in crate::grade) fn reading_test(views: &Views<'_>) -> Finding {
    let site = views.site();
    let is_founded = |vote: &ReadingVote| {
        vote.quote.as_ref().map_or(vote.vote == Vote::Fail, |quote| site.bears_out(quote))
    };
    let votes: Vec<_> = events_of!(views.trace, ReadingVote)
        .map(|(seq, vote)| (seq, &**vote))
        .filter(|(_, vote)| is_founded(vote))
        .collect();
    let contradiction = |job: &str| {
        let on_job = votes.iter().map(|(_, vote)| vote).filter(|vote| vote.job == job);
        let mut pairs = on_job.filter_map(|vote| vote.quote.as_ref().zip(vote.contradiction.as_ref()));
        pairs.find(|(one, other)| one.page != other.page && site.bears_out(other))
    };
    let counted = |vote: &ReadingVote| {
        vote.vote.min(if contradiction(&vote.job).is_some() { Vote::Partial } else { Vote::Pass })
    };
    let panel = Panel::of(votes.iter().map(|(_, vote)| {
        (vote.model.as_str(), vote.job.clone(), format!("{}: {}", counted(vote), shorten(&vote.reason)))
    }));
    if panel.models.len() != READERS || panel.rows.len() != READING_JOBS || !panel.is_whole() {
        let no_panel = || Stop::no_panel("The reading test takes a panel of three models.");
        return Finding::not_measured(views.skipped("reading-test").unwrap_or_else(no_panel));
    }

    let clauses = panel.rows.iter().map(|row| {
        let on_job: Vec<&(Seq, &ReadingVote)> =
            votes.iter().filter(|(_, vote)| vote.job == row.question).collect();
        let clause = Clause::new(
            shorten(&row.question),
            on_job.iter().all(|(_, vote)| counted(vote) == Vote::Pass),
            on_job.iter().map(|(seq, _)| *seq),
        );
        match contradiction(&row.question) {
            Some((one, other)) => clause.detail(format!(
                "Two pages disagree: \"{}\" and \"{}\"",
                shorten(&one.text),
                shorten(&other.text)
            )),
            None => clause,
        }
    });
    let points: usize = votes.iter().map(|(_, vote)| points_of(counted(vote))).sum();
    let summary = format!("{points} of {READING_POINTS} points from {}.", listed(&panel.models));
    let finding = Finding::new(Verdict::of_share(points, READING_POINTS), summary, [])
        .with(clauses.collect::<Vec<_>>());
    finding.worth(points).heard(panel, true)
}

fn points_of(vote: Vote) -> usize {
    match vote {
        Vote::Pass => 2,
        Vote::Partial => 1,
        Vote::Fail => 0,
    }
}
