//! The fields, buttons and links of the open page.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton,
};
use serde::Deserialize;
use serde_json::json;

use super::Browser;
use crate::trace::Stop;

/// Something on the page that a person could see and use. It is good until the next [`Browser::controls`].
#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Control {
    pub index: usize,
    /// An input's `type`, or `select`, `combobox`, `textarea`, `submit`, `button` or `link`.
    pub kind: String,
    /// Its `name`, or else its `id`.
    pub name: String,
    /// The words on it or beside it.
    pub label: String,
    pub placeholder: String,
    pub autocomplete: String,
    pub value: String,
    pub required: bool,
    pub checked: bool,
    pub disabled: bool,
    /// The values of a `select`.
    pub options: Vec<String>,
    pub href: Option<String>,
    /// Controls of one form have the same number.
    pub form: Option<usize>,
    /// Where its form says that it is sent.
    pub action: String,
    /// It is in a dialog or a banner.
    pub in_overlay: bool,
    /// It opens a menu or a folded part of the page.
    pub unfolds: bool,
    /// The text of the row or the card that a button is in.
    pub row: String,
}

impl Control {
    /// What a person would call it.
    pub fn words(&self) -> &str {
        [&self.label, &self.placeholder, &self.name]
            .into_iter()
            .find(|words| !words.is_empty())
            .map_or("", |words| words)
    }
}

impl Browser {
    /// The visible controls in document order. Fields hidden as traps for bots are left out.
    pub async fn controls(&self) -> Result<Vec<Control>, Stop> {
        serde_json::from_value(self.ask("controls()").await?).map_err(Stop::internal)
    }

    /// Types `value` over what a field holds, or picks it in a `select`.
    pub async fn fill(&self, control: &Control, value: &str) -> Result<(), Stop> {
        if value.contains('@') {
            self.relay.traffic().typed_address = Some(value.to_owned());
        }
        if control.kind == "combobox" {
            return self.pick(control, value).await;
        }
        if self.ask(&format!("prepare({}, {})", control.index, json!(value))).await? == true {
            self.tab()?.cdp.call(InsertTextParams::new(value)).await?;
        }
        Ok(())
    }

    /// Why the scope kept back a request that may have been a form's, since this was last asked.
    pub fn take_refused_form(&self) -> Option<Stop> {
        self.relay.traffic().page.refused_form.take()
    }

    /// Opens a combobox, and clicks the option with these words or else the first.
    async fn pick(&self, combobox: &Control, words: &str) -> Result<(), Stop> {
        self.click(combobox).await?;
        let index: Option<usize> =
            serde_json::from_value(self.ask(&format!("option({})", json!(words))).await?)
                .map_err(Stop::internal)?;
        match index {
            Some(index) => self.click(&Control { index, ..Control::default() }).await,
            None => Ok(()),
        }
    }

    /// Clicks, and waits for what that sets off.
    pub async fn click(&self, control: &Control) -> Result<(), Stop> {
        self.tick(control).await?;
        self.settle().await
    }

    /// Clicks a box, from which nothing is expected.
    pub async fn tick(&self, control: &Control) -> Result<(), Stop> {
        let point = self.ask(&format!("aim({})", control.index)).await?;
        if let Some((x, y)) = point["x"].as_f64().zip(point["y"].as_f64()) {
            for stage in [DispatchMouseEventType::MousePressed, DispatchMouseEventType::MouseReleased] {
                let (button, click_count) = (Some(MouseButton::Left), Some(1));
                let mouse = DispatchMouseEventParams {
                    button,
                    click_count,
                    ..DispatchMouseEventParams::new(stage, x, y)
                };
                self.tab()?.cdp.call(mouse).await?;
            }
        }
        Ok(())
    }
}
