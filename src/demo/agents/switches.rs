//! The faults and variants of the surfaces for agents. Some act only in templates.

use crate::demo::switches;

switches! { FAULTS:
    NO_MCP = "no-mcp", "There is no MCP server";
    MCP_LEGACY_ONLY = "mcp-legacy-only", "The MCP server speaks only the revisions that open with `initialize`";
    MCP_BAD_NAMES = "mcp-bad-names", "MCP tool names hold spaces and follow no one pattern";
    MCP_ERRORS_AS_PROTOCOL = "mcp-errors-as-protocol", "Bad input to an MCP tool is a bare protocol error";
    MCP_UNKNOWN_TOOL_RESULT = "mcp-unknown-tool-result", "An unknown MCP tool gets a result, not a protocol error";
    MCP_PROSE_RESULTS = "mcp-prose-results", "MCP tools answer in prose, without structured content";
    NO_WEBMCP = "no-webmcp", "Pages register no WebMCP tools";
    WEBMCP_LYING_HINT = "webmcp-lying-hint", "A WebMCP tool that is marked read-only sends a writing request";
    NO_AGENT_CARD = "no-agent-card", "There is no A2A agent card";
    NO_SKILLS = "no-skills", "There is no skills index";
    WRONG_SKILL_DIGEST = "wrong-skill-digest", "The skills index gives a digest that the skill does not have";
}

switches! { VARIANTS:
    MCP_SSE_ANSWERS = "mcp-sse-answers", "The MCP server answers with event streams instead of JSON";
}
