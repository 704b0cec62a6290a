{% macro updated(name) -%}
  {% if on("update-returns-nothing") %}"204": { description: The change is stored. }
  {%- else %}"200": { $ref: "#/components/responses/{{name}}" }{% endif %}
{%- endmacro %}
{% macro page_of(name) -%}
  { type: object, required: [data, has_more, next_cursor], properties: {
              data: { type: array, items: { $ref: "#/components/schemas/{{name}}" } },
              has_more: { type: boolean }, next_cursor: { type: [string, "null"] } } }
{%- endmacro %}
{% set created_at = "{ type: integer }" if on("spec-drift") else "{ type: string, format: date-time }" %}
tags:
  - { name: Notebooks, description: A notebook holds notes. }
  - { name: Notes, description: A note is a title and a text in one notebook. }
  - { name: Reports, description: A report is a long job that counts the notes and words of a notebook. }
  - { name: Events, description: Events tell you when a report has ended. }
paths:
  /v1/notebooks:
    get:
      operationId: listNotebooks
      tags: [Notebooks]
      summary: List notebooks
      description: Returns your notebooks, oldest first, a page at a time.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Notebooks" }
    post:
      operationId: createNotebook
      tags: [Notebooks]
      summary: Create a notebook
      description: Makes an empty notebook and returns it.
      security: [{ apiKey: [write] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              additionalProperties: false
              properties: &notebook_fields
                name: { type: string, minLength: 1, maxLength: 120, description: What the notebook is called. }
                color: { type: string, enum: [gray, red, green, blue], description: The color of its cover. }
            example: { name: Field trips, color: green }
      responses:
        "201": { $ref: "#/components/responses/Notebook" }
  /v1/notebooks/{notebook_id}:
    get:
      operationId: getNotebook
      tags: [Notebooks]
      summary: Get a notebook
      description: Returns one notebook by its id.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/NotebookId"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Notebook" }
    patch:
      operationId: updateNotebook
      tags: [Notebooks]
      summary: Update a notebook
      description: Changes the fields that you send and keeps the others.
      security: [{ apiKey: [write] }]
      parameters:
        - $ref: "#/components/parameters/NotebookId"
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, additionalProperties: false, properties: *notebook_fields }
            example: { name: Field trips 2027 }
      responses:
        {{ updated("Notebook") }}
    delete:
      operationId: deleteNotebook
      tags: [Notebooks]
      summary: Delete a notebook
      description: Deletes one notebook and the notes in it.
      security: [{ apiKey: [write] }]
      parameters:
        - $ref: "#/components/parameters/NotebookId"
      responses:
        "200": { $ref: "#/components/responses/Deleted" }
  /v1/notes:
    get:
      operationId: listNotes
      tags: [Notes]
      summary: List notes
      description: Returns your notes, oldest first, a page at a time.
      security: [{ apiKey: [read] }]
      parameters:
        - { name: notebook_id, in: query, description: Only the notes in this notebook., schema: { type: string } }
        - { name: pinned, in: query, description: Only pinned or only unpinned notes., schema: { type: boolean } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Notes" }
    post:
      operationId: createNote
      tags: [Notes]
      summary: Create a note
      description: Adds a note to a notebook and returns it.
      security: [{ apiKey: [write] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [notebook_id, title]
              additionalProperties: false
              properties:
                notebook_id: { type: string, description: The id of the notebook that gets the note. }
                title: &title { type: string, minLength: 1, maxLength: 200, description: The heading of the note. }
                text: &text { type: string, maxLength: 2000, description: The note itself. }
                pinned: &pinned { type: boolean, description: Whether the note is pinned. }
            example: { notebook_id: nb_00001a7c03f2, title: Tide pools, text: Low tide is at noon. }
      responses:
        "201": { $ref: "#/components/responses/Note" }
  /v1/notes/{note_id}:
    get:
      operationId: getNote
      tags: [Notes]
      summary: Get a note
      description: Returns one note by its id.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/NoteId"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Note" }
    patch:
      operationId: updateNote
      tags: [Notes]
      summary: Update a note
      description: Changes the fields that you send and keeps the others.
      security: [{ apiKey: [write] }]
      parameters:
        - $ref: "#/components/parameters/NoteId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: { title: *title, text: *text, pinned: *pinned }
            example: { title: Tide pools at the point, pinned: true }
      responses:
        {{ updated("Note") }}
    delete:
      operationId: deleteNote
      tags: [Notes]
      summary: Delete a note
      description: Deletes one note.
      security: [{ apiKey: [write] }]
      parameters:
        - $ref: "#/components/parameters/NoteId"
      responses:
        "200": { $ref: "#/components/responses/Deleted" }
  /v1/pinned-notes:
    get:
      operationId: listPinnedNotes
      tags: [Notes]
      summary: List pinned notes
      description: Deprecated on 2026-09-01, with its sunset on 2035-09-01. Use the `pinned` filter of the notes list.
      deprecated: {{ "false" if on("unannounced-changes") else "true" }}
      security: [{ apiKey: [read] }]
      parameters:
        {% if not on("unpaged-list") %}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        {% endif %}
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Notes" }
  /v1/reports:
    get:
      operationId: listReports
      tags: [Reports]
      summary: List reports
      description: Returns your reports, oldest first, a page at a time.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200":
          description: A page of reports.
          content:
            application/json:
              schema: {{ page_of("Report") | indent(4) }}
              example: { data: [], has_more: false, next_cursor: null }
    post:
      operationId: createReport
      tags: [Reports]
      summary: Start a report
      description: Starts a long job. Poll its `status_url` until `status` is `completed`, or wait for the event.
      security: [{ apiKey: [write] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [notebook_id]
              additionalProperties: false
              properties:
                notebook_id: { type: string, description: The id of the notebook to report on. }
                webhook_url: { type: string, format: uri, description: A loopback URL that is sent the `report.completed` event. }
            example: { notebook_id: nb_00001a7c03f2 }
      responses:
        "202": { $ref: "#/components/responses/Report" }
  /v1/reports/{report_id}:
    get:
      operationId: getReport
      tags: [Reports]
      summary: Get a report
      description: Returns the status of a report, and its result once it is completed.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/ReportId"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200": { $ref: "#/components/responses/Report" }
    delete:
      operationId: deleteReport
      tags: [Reports]
      summary: Delete a report
      description: Deletes one report, and stops it if it is still running.
      security: [{ apiKey: [write] }]
      parameters:
        - $ref: "#/components/parameters/ReportId"
      responses:
        "200": { $ref: "#/components/responses/Deleted" }
  /v1/events:
    get:
      operationId: streamEvents
      tags: [Events]
      summary: Stream events
      description: Sends your past events and then new ones, as server-sent events.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: A stream of events.
          content:
            text/event-stream:
              schema: { type: string }
              example: "event: report.completed\ndata: {\"id\":\"evt_00004d20aa17\",\"type\":\"report.completed\"}\n\n"
  /v1/events/socket:
    get:
      operationId: {{ "streamEvents" if on("shared-operation-id") else "openEventSocket" }}
      tags: [Events]
      summary: Open an event WebSocket
      description: Upgrades to a WebSocket that sends your past events and then new ones, one per text message.
      security: [{ apiKey: [read] }]
      parameters:
        - $ref: "#/components/parameters/Wait"
      responses:
        "101": { description: The connection is now a WebSocket. }
webhooks:
  report.completed:
    post:
      operationId: reportCompleted
      summary: A report has ended
      description: Sent to the `webhook_url` of a report when the report is completed.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [id, type, data]
              properties:
                id: { type: string }
                type: { const: report.completed }
                data: { $ref: "#/components/schemas/Report" }
            example: { id: evt_00004d20aa17, type: report.completed, data: { id: rep_00003c55e0b9, status: completed } }
      responses:
        "200": { description: The event was taken. }
        default: { description: The event is not sent again. }
components:
  parameters:
    NotebookId: { name: notebook_id, in: path, required: true, description: The id of a notebook., schema: { type: string } }
    NoteId: { name: note_id, in: path, required: true, description: The id of a note., schema: { type: string } }
    ReportId: { name: report_id, in: path, required: true, description: The id of a report., schema: { type: string } }
    Wait:
      name: wait
      in: query
      description: For how many seconds to wait for new events before closing.
      schema: { type: integer, minimum: 0, maximum: 60, default: 2 }
      example: 2
  schemas:
    Notebook:
      type: object
      required: [id]
      properties:
        id: { type: string }
        name: { type: string }
        color: { type: string, enum: [gray, red, green, blue] }
        livemode: { type: boolean, description: False for what a test key made. }
        created_at: {{ created_at }}
    Note:
      type: object
      required: [id]
      properties:
        id: { type: string }
        notebook_id: { type: string }
        title: { type: string }
        text: { type: string }
        pinned: { type: boolean }
        livemode: { type: boolean, description: False for what a test key made. }
        created_at: {{ created_at }}
    Report:
      type: object
      required: [id]
      properties:
        id: { type: string }
        notebook_id: { type: string }
        status: { type: string, enum: [running, completed] }
        status_url: { type: string }
        result:
          type: [object, "null"]
          properties: { notes: { type: integer }, words: { type: integer } }
        created_at: { type: string, format: date-time }
  responses:
    Notebook:
      description: The notebook.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Notebook" }
          example: &notebook { id: nb_00001a7c03f2, name: Field trips, color: green, livemode: true, created_at: "2026-11-02T09:30:00Z" }
    Notebooks:
      description: A page of notebooks.
      content:
        application/json:
          schema: {{ page_of("Notebook") }}
          example: { data: [*notebook], has_more: false, next_cursor: null }
    Note:
      description: The note.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Note" }
          example: &note
            id: note_00002b91c4de
            notebook_id: nb_00001a7c03f2
            title: Tide pools
            text: Low tide is at noon.
            pinned: false
            livemode: true
            created_at: "2026-11-02T09:31:00Z"
    Notes:
      description: A page of notes.
      content:
        application/json:
          schema: {{ page_of("Note") }}
          example: { data: [*note], has_more: false, next_cursor: null }
    Report:
      description: The report.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Report" }
          example:
            id: rep_00003c55e0b9
            notebook_id: nb_00001a7c03f2
            status: running
            status_url: "{{origin}}/v1/reports/rep_00003c55e0b9"
            result: null
            created_at: "2026-11-02T09:32:00Z"
