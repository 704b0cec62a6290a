tags:
  - { name: Sign-up, description: Start an account and log in without a browser. }
  - { name: Keys, description: "API keys have scopes, a prefix and an expiry." }
  - { name: Account, description: "Read, export or delete your own account." }
paths:{% if on("keyless") %} {}{% else %}
{%- if agents_alone %}
  /v1/agent-keys:
    post:
      operationId: createAgentKey
      tags: [Sign-up]
      summary: Get a key without an account
      description: Returns a key at once, with a link by which a person can claim its account. Until then the key lasts an hour.
      security: []
      responses:
        "201":
          description: The key.
          content:
            application/json:
              schema:
                type: object
                required: [account_id, key, claim_url, limits]
                properties:
                  account_id: { type: string }
                  key: { type: string }
                  claim_url: { type: string, format: uri }
                  limits: { type: string }
              example: { account_id: acct_00000a61f9c3, key: qb_agent_..., claim_url: "{{origin}}/claim?token=...", limits: Tokens last an hour. }
{%- endif %}
{%- if on("magic-link") %}
  /v1/magic-link:
    post:
      operationId: sendMagicLink
      tags: [Sign-up]
      summary: Sign in by mail
      description: Mails a link that answers with a bearer token. The first one makes the account.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [email], properties: { email: { type: string, format: email } } }
            example: { email: you@example.com }
      responses:
        "200":
          description: The link is on its way.
          content:
            application/json:
              schema: { type: object, properties: { next_step: { type: string } } }
              example: { next_step: Open the link that we sent to your email. }
{%- elif not form_signup %}
  /v1/signup:
    post:
      operationId: signUp
      tags: [Sign-up]
      summary: Sign up
      description: Creates an account and sends a confirmation to it.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, password{% if on("signup-needs-phone") %}, phone{% endif %}]
              additionalProperties: false
              properties:
                email: &email { type: string, format: email, description: The email address of the account. }
                password: &password { type: string, format: password, minLength: 10, description: Ten characters or more. }
                name: { type: string, maxLength: 120, description: What to call you. }
                {%- if on("signup-needs-phone") %}
                phone: { type: string, description: A mobile phone number that can receive our SMS. }
                {%- endif %}
            example: { email: you@example.com, password: YOUR_PASSWORD }
      responses:
        "201": { $ref: "#/components/responses/Account" }
  /v1/verify:
    post:
      operationId: verifyEmail
      tags: [Sign-up]
      summary: Verify your email
      description: Confirms an account with the code that we sent. Opening the link in the mail does the same.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, code]
              additionalProperties: false
              properties:
                email: *email
                code: { type: string, description: The six digits that we sent. }
            example: { email: you@example.com, code: CODE_FROM_THE_MAIL }
      responses:
        "200": { $ref: "#/components/responses/Account" }
  /v1/login:
    post:
      operationId: logIn
      tags: [Sign-up]
      summary: Log in
      description: Returns a bearer token with every scope, which lasts an hour. Use it to create an API key.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, password]
              additionalProperties: false
              properties: { email: *email, password: *password }
            example: { email: you@example.com, password: YOUR_PASSWORD }
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema:
                type: object
                required: [access_token, token_type, expires_in]
                properties:
                  access_token: { type: string }
                  token_type: { type: string }
                  expires_in: { type: integer }
              example: { access_token: qb_login_..., token_type: Bearer, expires_in: 3600 }
        "401": { $ref: "#/components/responses/Problem" }
{%- endif %}
  /v1/keys:
    get:
      operationId: listKeys
      tags: [Keys]
      summary: List API keys
      description: Returns the keys that are not revoked, without their secrets.
      security: [{ apiKey: [account] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200":
          description: A page of keys.
          content:
            application/json:
              schema:
                type: object
                required: [data, has_more, next_cursor]
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Key" } }
                  has_more: { type: boolean }
                  next_cursor: { type: [string, "null"] }
              example: { data: [{ id: key_00000e4b7d21, name: my-agent, prefix: qb_live_ }], has_more: false, next_cursor: null }
{%- if not form_signup %}
    post:
      operationId: createKey
      tags: [Keys]
      summary: Create an API key
      description: Returns a new key. Its secret, in `key`, is shown only this once.
      security: [{ apiKey: [account] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              additionalProperties: false
              properties:
                name: { type: string, minLength: 1, maxLength: 120, description: What the key is for. }
                scopes:
                  type: array
                  description: What the key may do. By default, all that the calling credential may.
                  minItems: 1
                  items: { type: string, enum: [read, write, account] }
                mode: { type: string, enum: [live, test], default: live, description: A test key works in a sandbox. }
                {%- if not on("keys-never-expire") %}
                expires_in: { type: integer, minimum: 1, maximum: 31536000, default: 7776000, description: Its lifetime in seconds. }
                {%- endif %}
            example: { name: my-agent }
      responses:
        "201":
          description: The key, with its secret.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Key" }
              example: { id: key_00000e4b7d21, name: my-agent, key: qb_live_..., scopes: [read, write, account], expires_at: "2027-01-31T09:29:00Z" }
{%- endif %}
  /v1/keys/{key_id}:
    get:
      operationId: getKey
      tags: [Keys]
      summary: Get an API key
      description: Returns one key, without its secret.
      security: [{ apiKey: [account] }]
      parameters:
        - $ref: "#/components/parameters/KeyId"
      responses:
        "200": { $ref: "#/components/responses/Key" }
    delete:
      operationId: revokeKey
      tags: [Keys]
      summary: Revoke an API key
      description: The key stops working at once.
      security: [{ apiKey: [account] }]
      parameters:
        - $ref: "#/components/parameters/KeyId"
      responses:
        "200": { $ref: "#/components/responses/Key" }
  /v1/account:
    get:
      operationId: getAccount
      tags: [Account]
      summary: Get your account
      description: Returns the account that the credential belongs to.
      security: [{ apiKey: [] }]
      responses:
        "200": { $ref: "#/components/responses/Account" }
{%- if not on("no-account-deletion") %}
    delete:
      operationId: deleteAccount
      tags: [Account]
      summary: Delete your account
      description: Deletes the account with its data and keys, at once and for good.
      security: [{ apiKey: [account] }]
      responses:
        "200": { $ref: "#/components/responses/Deleted" }
{%- endif %}
{%- if not on("no-export") %}
  /v1/account/export:
    get:
      operationId: exportAccount
      tags: [Account]
      summary: Export your data
      description: Returns all of the account's live data as one JSON document, with ids and relations.
      security: [{ apiKey: [account] }]
      responses:
        "200":
          description: The export.
          content:
            application/json:
              schema:
                type: object
                required: [account, notebooks, notes, reports]
                properties:
                  account: { $ref: "#/components/schemas/Account" }
                  notebooks: { type: array, items: { $ref: "#/components/schemas/Notebook" } }
                  notes: { type: array, items: { $ref: "#/components/schemas/Note" } }
                  reports: { type: array, items: { $ref: "#/components/schemas/Report" } }
              example: { account: { id: acct_00000a61f9c3 }, notebooks: [], notes: [], reports: [] }
{%- endif %}
{%- endif %}
components:
  securitySchemes:
    apiKey: { type: http, scheme: bearer, description: An API key or a login token. }
  parameters:
    KeyId: { name: key_id, in: path, required: true, description: The id of a key., schema: { type: string } }
  schemas:
    Account:
      type: object
      required: [id]
      properties:
        id: { type: string }
        email: { type: string }
        name: { type: string }
        verified: { type: boolean }
        created_at: { type: string, format: date-time }
        next_step: { type: string, description: Sent only at sign-up. }
    Key:
      type: object
      required: [id]
      properties:
        id: { type: string }
        name: { type: string }
        key: { type: string, description: The secret. Sent only when the key is created. }
        prefix: { type: string }
        mode: { type: string, enum: [live, test] }
        scopes: { type: array, items: { type: string } }
        revoked: { type: boolean }
        expires_at: { type: string, format: date-time }
        created_at: { type: string, format: date-time }
  responses:
    Account:
      description: The account.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Account" }
          example: { id: acct_00000a61f9c3, email: you@example.com, name: "", verified: true, created_at: "2026-11-02T09:28:00Z" }
    Key:
      description: The key, without its secret.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Key" }
          example: { id: key_00000e4b7d21, name: my-agent, prefix: qb_live_, mode: live, scopes: [read], revoked: false }
