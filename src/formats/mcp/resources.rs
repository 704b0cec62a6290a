//! A server's tools, grouped by the kind of thing that they work on.

use super::naming::Action;
use super::tool::Tool;

/// What bare verbs such as `create` and `list` are taken to work on.
const UNNAMED: &str = "item";

#[derive(Debug, Clone)]
pub(crate) struct Resource<'t> {
    /// A singular noun, such as `note`.
    pub subject: String,
    pub tools: Vec<&'t Tool>,
}

/// In the order in which the tools are listed.
pub(crate) fn resources(tools: &[Tool]) -> Vec<Resource<'_>> {
    let mut resources: Vec<Resource> = Vec::new();
    for tool in tools {
        let subject = subject_of(tool);
        match resources.iter_mut().find(|resource| resource.subject == subject) {
            Some(resource) => resource.tools.push(tool),
            None => resources.push(Resource { subject, tools: vec![tool] }),
        }
    }
    resources
}

pub(crate) fn subject_of(tool: &Tool) -> String {
    Some(tool.naming().subject).filter(|subject| !subject.is_empty()).unwrap_or_else(|| UNNAMED.to_owned())
}

/// Whether `subject` is `noun`, or ends in it as `acme note` does.
pub(crate) fn is_about(subject: &str, noun: &str) -> bool {
    !noun.is_empty() && format!(" {subject}").ends_with(&format!(" {noun}"))
}

impl<'t> Resource<'t> {
    pub fn tool(&self, action: Action) -> Option<&'t Tool> {
        self.tools.iter().copied().find(|tool| tool.naming().is(&[action]))
    }

    /// The tool that makes one. A bare `add` with nothing to read it back by is more likely a sum.
    pub fn maker(&self) -> Option<&'t Tool> {
        let is_stored = self.subject != UNNAMED
            || [Action::Get, Action::List, Action::Search].iter().any(|it| self.tool(*it).is_some());
        self.tool(Action::Create).filter(|tool| is_stored && !tool.claims_read_only())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tools_are_grouped_by_their_noun() {
        let tools = ["addTask", "add", "list_tasks", "task.delete"].map(|name| Tool(json!({"name": name})));
        let groups: Vec<_> =
            resources(&tools).iter().map(|it| (it.tools.len(), it.maker().is_some())).collect();
        assert_eq!(groups, [(3, true), (1, false)]);
    }
}
