//! Where frameworks serve an API's description unless they are told otherwise.

/// The addresses that people choose.
pub(super) const CHOSEN_FILES: &[&str] = &[
    "/openapi.json",
    "/openapi.yaml",
    "/swagger.json",
    "/.well-known/openapi.json",
    "/api/openapi.json",
    "/v1/openapi.json",
    "/api/v1/openapi.json",
    "/api/v2/openapi.json",
    "/api/swagger.json",
    "/api/spec.yaml",
];

pub(super) const STOCK_FILES: &[&str] = &[
    "/api/schema/",              // drf-spectacular
    "/v3/api-docs",              // springdoc
    "/v2/api-docs",              // Springfox
    "/q/openapi",                // Quarkus
    "/swagger/v1/swagger.json",  // Swashbuckle, NSwag
    "/openapi/v1.json",          // ASP.NET Core
    "/api-json",                 // NestJS
    "/documentation/json",       // Fastify
    "/docs/api.json",            // Laravel Scramble
    "/api-docs/v1/swagger.yaml", // rswag
    "/swagger/doc.json",         // swaggo
    "/schema/openapi.json",      // Litestar
    "/api/v1/_openapi",          // Flask-AppBuilder
];

/// Addresses at which any page is the API's reference.
pub(super) const REFERENCES: &[&str] = &["/api-docs/", "/api/docs", "/swagger/", "/redoc", "/reference"];

/// Addresses that often hold a viewer, and as often something else.
pub(super) const VIEWERS: &[&str] =
    &["/api/", "/docs", "/documentation", "/api/documentation", "/swagger-ui/index.html"];

/// Where an API may list its routes.
pub(super) const ROOTS: &[&str] = &["/api/", "/api/v1/", "/api/v2/", "/v1/"];

/// Where the document may be that a viewer's own script loads.
pub(super) const BESIDE_VIEWER: &[&str] = &["openapi.json", "swagger.json"];
