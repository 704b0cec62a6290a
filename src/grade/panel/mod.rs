//! What the models of a panel said, as far as the recorded pages bear it out.

mod best_page;
mod hearing;
mod reading;
mod second_opinion;
mod tool_choice;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use self::best_page::best_page;
pub(super) use self::reading::{READING_POINTS, reading_test};
pub(super) use self::second_opinion::{Ruling, ruling_on, second_opinion};
pub(super) use self::tool_choice::with_tool_choice;

/// Each model's answer to each question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Panel {
    /// As `provider:name`.
    pub models: Vec<String>,
    pub rows: Vec<PanelRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct PanelRow {
    pub question: String,
    /// In the order of `models`. Null where a model gave none.
    pub answers: Vec<Option<String>>,
}

impl Panel {
    /// From each answer with its model and its question.
    fn of<'a>(answers: impl IntoIterator<Item = (&'a str, String, String)>) -> Self {
        let answers: Vec<_> = answers.into_iter().collect();
        let models: std::collections::BTreeSet<_> = answers.iter().map(|(model, ..)| *model).collect();
        let mut rows: Vec<PanelRow> = Vec::new();
        for (_, question, _) in &answers {
            let answer_of = |model: &&str| answers.iter().find(|(by, to, _)| by == model && to == question);
            if rows.iter().all(|row| row.question != *question) {
                let answers =
                    models.iter().map(|model| answer_of(model).map(|(.., answer)| answer.clone())).collect();
                rows.push(PanelRow { question: question.clone(), answers });
            }
        }
        Self { models: models.into_iter().map(String::from).collect(), rows }
    }

    fn is_whole(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.answers).all(Option::is_some)
    }
}
