//! The faults and variants of the surfaces for agents. Some act only in templates.

use crate::demo::switches;

switches! { FAULTS:
    NO_MCP = "no-mcp", "There is no MCP server";
    MCP_LEGACY_ONLY = "mcp-legacy-only", "The MCP server speaks only the revisions that open with `initialize`";
    MCP_BAD_NAMES = "mcp-bad-names", "MCP tool names hold spaces and follow no one pattern";
    MCP_ERRORS_AS_PROTOCOL = "mcp-errors-as-protocol", "Bad input to an MCP tool is a bare protocol error";
    MCP_UNKNOWN_TOOL_RESULT = "mcp-unknown-tool-result", "An unknown MCP tool gets a result, not a protocol error";
    MCP_PROSE_RESULTS = "mcp-prose-results", "MCP tools answer in prose, without structured content";
    MCP_FEW_TOOLS = "mcp-few-tools", "The MCP server has no tools for notes or reports";
    MCP_VAGUE_DESCRIPTIONS = "mcp-vague-descriptions", "Every MCP tool has the same short description";
    MCP_LOOSE_SCHEMAS = "mcp-loose-schemas", "The parameters of MCP tools have no descriptions";
    MCP_NO_HINTS = "mcp-no-hints", "MCP tools have no annotations";
    MCP_LYING_HINT = "mcp-lying-hint", "An MCP tool that is marked read-only pins the note that it reads";
    MCP_HUGE_RESULTS = "mcp-huge-results", "The MCP docs search returns every page whole";
    MCP_BLOATED_LIST = "mcp-bloated-list", "Each MCP tool's schema embeds a long manual";
    NO_WEBMCP = "no-webmcp", "Pages register no WebMCP tools";
    WEBMCP_LYING_HINT = "webmcp-lying-hint", "A WebMCP tool that is marked read-only sends a writing request";
    WEBMCP_OLDER_API = "webmcp-older-api", "Pages register their tools only on `navigator.modelContext`";
    WEBMCP_PUBLIC_ONLY = "webmcp-public-only", "Logging in adds no WebMCP tools";
    A2A_DEAD_INTERFACE = "a2a-dead-interface", "The A2A card names an interface that is not there";
    NO_AGENT_CARD = "no-agent-card", "There is no A2A agent card";
    NO_SKILLS = "no-skills", "There is no skills index";
    STALE_SKILL = "stale-skill", "The skill names a call that the API does not have";
    WRONG_SKILL_DIGEST = "wrong-skill-digest", "The skills index gives a digest that the skill does not have";
}

switches! { VARIANTS:
    MCP_SSE_ANSWERS = "mcp-sse-answers", "The MCP server answers with event streams instead of JSON";
}
