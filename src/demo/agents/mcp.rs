//! The MCP server: Streamable HTTP in both eras, without sessions.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Json, Router};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::switches::{
    MCP_ERRORS_AS_PROTOCOL, MCP_LEGACY_ONLY, MCP_PROSE_RESULTS, MCP_SSE_ANSWERS, MCP_UNKNOWN_TOOL_RESULT,
    NO_MCP,
};
use super::tools::{self, Tool};
use crate::demo::api::switches::ERRORS_WITHOUT_CODES;
use crate::demo::app::App;
use crate::demo::site::document;

pub(super) const CARD_PATH: &str = "/mcp/server-card";
pub(super) const CARD_TYPE: &str = "application/mcp-server-card+json";
const MODERN: &str = "2026-07-28";
const VERSION: &str = "1.2.0";

pub(super) fn routes(app: &App) -> Router<App> {
    if app.has(NO_MCP) {
        return Router::new();
    }
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(!app.has(MCP_SSE_ANSWERS))
        .with_allowed_origins([app.url("")])
        .disable_allowed_hosts();
    let server = Server { app: app.clone(), tools: tools::all(app).into() };
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let legacy_only = app.has(MCP_LEGACY_ONLY);
    let endpoint = move |request: Request| async move {
        if legacy_only
            && request.headers().get("mcp-protocol-version").is_some_and(|version| version == MODERN)
        {
            return refuse_modern();
        }
        service.handle(request).await.into_response()
    };
    Router::new()
        .route("/mcp", any(endpoint))
        .route(CARD_PATH, document(CARD_TYPE, card))
        .route("/.well-known/mcp/server-card.json", document("application/json", card))
        .route("/.well-known/mcp/servers.json", document("application/json", server_list))
}

/// What a server from before the current revision says to it.
fn refuse_modern() -> Response {
    let error = json!({ "code": -32000, "message": "Bad Request: unsupported protocol version" });
    (StatusCode::BAD_REQUEST, Json(json!({ "jsonrpc": "2.0", "id": null, "error": error }))).into_response()
}

fn card(app: &App) -> Value {
    let versions = [MODERN, "2025-11-25", "2025-06-18"].into_iter().skip(app.has(MCP_LEGACY_ONLY).into());
    json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
        "name": "example.quillbox/mcp",
        "version": VERSION,
        "description": "Read and write Quillbox notebooks and notes",
        "remotes": [{
            "type": "streamable-http",
            "url": app.url("/mcp"),
            "supportedProtocolVersions": versions.collect::<Vec<_>>(),
            "headers": [{ "name": "Authorization", "description": "Bearer, then an API key", "isSecret": true }],
        }],
    })
}

fn server_list(app: &App) -> Value {
    json!({ "servers": [{ "name": "Quillbox", "url": app.url("/mcp") }] })
}

#[derive(Clone)]
struct Server {
    app: App,
    tools: Arc<[Tool]>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("quillbox", VERSION))
            .with_instructions("Notes live in notebooks. Every tool but the docs search needs an API key.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(self.tools.iter().map(|tool| tool.definition.clone()).collect());
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools).with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.definition["name"] == *request.name) else {
            return self.unknown_tool(&request.name);
        };
        let headers =
            context.extensions.get::<Parts>().map(|parts| parts.headers.clone()).unwrap_or_default();
        let result = match tool.call(&self.app, &headers, request.arguments.unwrap_or_default().into()).await
        {
            Ok(_) if self.app.has(MCP_PROSE_RESULTS) => {
                CallToolResult::success(vec![ContentBlock::text("That worked.")])
            }
            Ok(data) => CallToolResult::structured(data),
            Err(_) if self.app.has(MCP_ERRORS_AS_PROTOCOL) => {
                return Err(ErrorData::internal_error(
                    "Internal error",
                    Some(json!({ "code": "tool_failed" })),
                ));
            }
            Err(problem) => {
                CallToolResult::error(vec![ContentBlock::text(problem.to_json(&self.app).to_string())])
            }
        };
        Ok(result.into())
    }
}

impl Server {
    fn unknown_tool(&self, name: &str) -> Result<CallToolResponse, ErrorData> {
        let message = format!("There is no tool named {name}. Use a name from tools/list.");
        let data = json!({ "code": "not_found", "detail": message });
        if self.app.has(MCP_UNKNOWN_TOOL_RESULT) {
            return Ok(CallToolResult::error(vec![ContentBlock::text(data.to_string())]).into());
        }
        Err(ErrorData::invalid_params(message, (!self.app.has(ERRORS_WITHOUT_CODES)).then_some(data)))
    }
}
