openapi: 3.1.0
info:
  title: Quillbox API
  version: 1.2.0
  description: >-
    Notebooks and notes for people and their agents. The path pins the version.
    {%- if not on("unannounced-changes") %} Changes are announced in the
    changelog at {{origin}}/docs/changelog, and a deprecated operation sends Deprecation and Sunset headers.
    {%- endif %}
  termsOfService: "{{origin}}/terms"
externalDocs: { description: Quillbox docs, url: "{{origin}}/docs" }
servers:
  - url: "{{origin}}"
tags: []
paths: {}
components:
  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a retry safe. The same key and body replay the first answer; a changed body is refused.
      schema: { type: string, maxLength: 255 }
    Limit:
      name: limit
      in: query
      description: How many items a page holds, 100 at most.
      schema: { type: integer, minimum: 1{% if not on("unbounded-limit") %}, maximum: 100, default: 20{% endif %} }
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: { type: string, pattern: "^[a-z]+_[0-9a-f]{12}$" }
    Fields:
      name: fields
      in: query
      description: The fields to return, separated by commas. The `id` is always returned.
      schema: { type: string, pattern: "^[a-z_]+(,[a-z_]+)*$" }
      example: id,created_at
  responses:
    Deleted:
      description: It is gone.
      content:
        application/json:
          schema:
            type: object
            required: [id, deleted]
            properties:
              id: { type: string }
              deleted: { type: boolean }
          example: { id: note_00002b91c4de, deleted: true }
    Problem:
      description: The call was refused. The error reference lists every code.
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail]
            properties:
              type: { type: string, description: The entry for this error in the error reference. }
              title: { type: string }
              status: { type: integer }
              code: { type: string, description: A stable code to branch on. }
              detail: { type: string, description: What was wrong with this call. }
              fix: { type: string, description: What to do next. }
              request_id: { type: string }
              errors:
                type: array
                description: Every invalid field.
                items:
                  type: object
                  properties:
                    field: { type: string }
                    pointer: { type: string }
                    detail: { type: string }
