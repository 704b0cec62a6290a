//! The subjects whose pages the panel reads, and what it is asked about each.

use crate::lexicon::topic::Topic;
use crate::trace::Question;

pub(super) struct Subject {
    pub name: &'static str,
    /// What a model looks for in the outline of the docs, and what a page must be for any answer to be yes.
    pub wanted: &'static str,
    /// The pages that are named after these are read in any case.
    pub topics: &'static [Topic],
    /// With none, its pages are read beside the passages for the claims.
    pub questions: &'static [(Question, &'static str)],
}

pub(super) const TERMS: Subject = Subject {
    name: "terms",
    wanted: "The product's terms of service, or a policy on its use.",
    topics: &[],
    questions: &[
        (
            Question::BansAgentAccounts,
            "Do the terms forbid accounts that are registered by software, bots or automated means?",
        ),
        (
            Question::BansAutomatedUse,
            "Do the terms forbid all automated use of the service? A ban on scraping or abuse alone is a no.",
        ),
    ],
};

pub(super) const SUBJECTS: [Subject; 8] = [
    Subject {
        name: "quickstart",
        wanted: "A page or section that is called a quickstart or getting started, above all one for the API, \
            or else an introduction that shows a request. The set-up of an MCP client is none.",
        topics: &[Topic::Quickstart],
        questions: &[
            (
                Question::GivesCredentialStep,
                "Does it say where or how the reader gets a credential from this vendor, or that none is needed?",
            ),
            (
                Question::GivesWholeRequest,
                "Does it give one complete request to the product, by curl, as HTTP or with its SDK?",
            ),
            (
                Question::GivesExpectedAnswer,
                "Does it show or describe the answer to expect to that request? Code that reads the answer is a no.",
            ),
        ],
    },
    Subject {
        name: "errors",
        wanted: "A page or section that lists the error codes or statuses of the product's API.",
        topics: &[Topic::Errors],
        questions: &[
            (
                Question::ListsErrorCodes,
                "Does it list two or more of the error codes or statuses that the product's API answers with?",
            ),
            (
                Question::GivesErrorMeanings,
                "Do most entries of that list give a meaning? Copy one that does.",
            ),
            (
                Question::GivesErrorFixes,
                "Do most entries of that list say what the caller should do? Copy one that does.",
            ),
        ],
    },
    Subject {
        name: "changelog",
        wanted: "The list of the product's changes.",
        topics: &[Topic::Changelog],
        questions: &[(Question::DatesItsChanges, "Does it list the product's changes with their dates?")],
    },
    Subject {
        name: "reference",
        wanted: "A page of the reference of the product's API.",
        topics: &[Topic::Reference],
        questions: &[
            (Question::ShowsApiVersion, "Does it show which version of the product's API it describes?"),
            (
                Question::DatesItsDeprecations,
                "Does it call something deprecated, and give a date for each such thing?",
            ),
        ],
    },
    Subject {
        name: "agent_guide",
        wanted: "A page or section for AI agents that use the product, or on its own MCP server. Agents and \
            servers that the product builds, hosts or connects to are another subject.",
        topics: &[Topic::Agents, Topic::Mcp],
        questions: &[
            (
                Question::TellsAgentsWayIn,
                "Does its title or a heading name how agents sign in or get a credential? Copy that heading.",
            ),
            (
                Question::TellsAgentsSurface,
                "Does its title or a heading name the product's API, MCP server, CLI, SDK or skill for them to use?",
            ),
            (Question::TellsAgentsLimits, "Does its title or a heading name the limits that they must keep?"),
        ],
    },
    Subject {
        name: "mcp",
        wanted: "The page on how to connect to the product's own MCP server.",
        topics: &[Topic::Mcp],
        questions: &[(
            Question::DescribesMcpServer,
            "Does it give all of the address, the transport and the sign-in of the product's own MCP server?",
        )],
    },
    Subject {
        name: "credentials",
        wanted: "How the reader makes, limits and revokes their own API credential.",
        topics: &[],
        questions: &[],
    },
    Subject {
        name: "billing",
        wanted: "What the vendor charges the reader, and how they see or end that.",
        topics: &[],
        questions: &[],
    },
];
