{% macro price(units) -%}
  x-payment-info: { intent: charge, method: evm, amount: "{{units}}", currency: "0x036CbD53842c5426634e7929541eC2318f3dCF7e" }
{%- endmacro %}
{% set rail = not on("no-payment-rail") %}
{% set payment_required = '"402": { $ref: "#/components/responses/Problem" }' if rail else "" %}
tags:
  - { name: Extras, description: "A daily writing prompt, and insights on the Pro plan." }
  - { name: Billing, description: "Your plan with Quillbox, your usage and your receipts." }
paths:
{%- if rail %}{% for path in ["/v1/notebooks", "/v1/notes", "/v1/reports"] %}
  {{path}}:
    post:
      {{ price(10000) }}
      responses:
        {{ payment_required }}
{%- endfor %}{% endif %}
  /v1/writing-prompt:
    get:
      operationId: getWritingPrompt
      tags: [Extras]
      summary: Get today's writing prompt
      description: Returns a question to write about.
      security: [{ apiKey: [read] }]
      {{ price(10000) if rail }}
      responses:
        "200":
          description: The prompt.
          content:
            application/json:
              schema: { type: object, required: [prompt], properties: { prompt: { type: string } } }
              example: { prompt: "What surprised you today?" }
        {{ payment_required }}
  /v1/insights:
    get:
      operationId: getInsights
      tags: [Extras]
      summary: Get insights
      description: Counts everything that you have written. It requires the Pro plan.
      security: [{ apiKey: [read] }]
      responses:
        "200":
          description: The counts.
          content:
            application/json:
              schema: { type: object, properties: { notebook_count: { type: integer }, note_count: { type: integer } } }
              example: { notebook_count: 1, note_count: 4 }
  /v1/billing/plans:
    get:
      operationId: listPlans
      tags: [Billing]
      summary: List plans
      description: Returns the plans on sale, with their prices.
      security: [{ apiKey: [] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - { name: cursor, in: query, description: The `next_cursor` of the page before., schema: { type: string } }
        - $ref: "#/components/parameters/Fields"
      responses:
        "200":
          description: A page of plans.
          content:
            application/json:
              schema:
                type: object
                required: [data, has_more, next_cursor]
                properties:
                  data:
                    type: array
                    items:
                      type: object
                      properties: { id: { type: string }, name: { type: string }, price_usd: { type: number }, interval: { type: string } }
                  has_more: { type: boolean }
                  next_cursor: { type: [string, "null"] }
              example: { data: [{ id: pro, name: Pro, price_usd: 5, interval: month }], has_more: false, next_cursor: null }
  /v1/billing/subscription:
    get:
      operationId: getSubscription
      tags: [Billing]
      summary: Get your subscription
      description: Returns the plan that your account is on.
      security: [{ apiKey: [account] }]
      responses:
        "200": { $ref: "#/components/responses/Subscription" }
    post:
      operationId: subscribe
      tags: [Billing]
      summary: Buy a plan
      description: Puts your account on a paid plan for a month.
      security: [{ apiKey: [account] }]
      {{ price(5000000) if rail }}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [plan]
              additionalProperties: false
              properties:
                plan: { type: string, enum: [pro], description: The id of the plan. }
            example: { plan: pro }
      responses:
        "{{ 200 if on("sales-call") or on("checkout-in-browser") else 201 }}": { $ref: "#/components/responses/Subscription" }
        {{ payment_required }}
{%- if not on("no-cancel") %}
    delete:
      operationId: cancelSubscription
      tags: [Billing]
      summary: Cancel your plan
      description: Stops the plan from renewing. You keep what you paid for until the month is over.
      security: [{ apiKey: [account] }]
      responses:
        "200": { $ref: "#/components/responses/Subscription" }
        "409": { $ref: "#/components/responses/Problem" }
{%- endif %}
  /v1/billing/usage:
    get:
      operationId: getUsage
      tags: [Billing]
      summary: Get your usage
      description: Returns what your account has spent and what it owes.
      security: [{ apiKey: [account] }]
      responses:
        "200":
          description: The amounts, in dollars.
          content:
            application/json:
              schema: { type: object, properties: { spent_usd: { type: number }, balance_due_usd: { type: number } } }
              example: { spent_usd: 5, balance_due_usd: 0 }
  /v1/billing/receipts:
    get:
      operationId: listReceipts
      tags: [Billing]
      summary: List your receipts
      description: Returns a receipt for each payment, oldest first.
      security: [{ apiKey: [account] }]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Fields"
      responses:
        "200":
          description: A page of receipts.
          content:
            application/json:
              schema:
                type: object
                required: [data, has_more, next_cursor]
                properties:
                  data:
                    type: array
                    items:
                      type: object
                      properties:
                        id: { type: string }
                        amount_usd: { type: number }
                        transaction: { type: string }
                        created_at: { type: string, format: date-time }
                  has_more: { type: boolean }
                  next_cursor: { type: [string, "null"] }
              example: { data: [], has_more: false, next_cursor: null }
{%- if not on("no-spend-cap") %}
  /v1/billing/spend-cap:
    get:
      operationId: getSpendCap
      tags: [Billing]
      summary: Get your spend cap
      description: Returns the most that your account may spend, or null if there is no cap.
      security: [{ apiKey: [account] }]
      responses:
        "200": &cap
          description: The cap.
          content:
            application/json:
              schema: { type: object, required: [amount_usd], properties: { amount_usd: { type: [number, "null"] } } }
              example: { amount_usd: 50 }
    put:
      operationId: setSpendCap
      tags: [Billing]
      summary: Set your spend cap
      description: A purchase that would take your spending past the cap is refused.
      security: [{ apiKey: [account] }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount_usd]
              additionalProperties: false
              properties:
                amount_usd: { type: number, minimum: 0, description: The cap in dollars. }
            example: { amount_usd: 50 }
      responses:
        "200": *cap
{%- endif %}
components:
  responses:
    Subscription:
      description: The subscription.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              id: { type: string }
              plan: { type: string }
              status: { type: string, enum: [none, pending, active, canceled] }
              current_period_end: { type: string, format: date-time }
              receipt_id: { type: string, description: Sent when the plan is bought. }
              access_ends_at: { type: string, format: date-time, description: Sent when the plan is cancelled. }
              amount_due_usd: { type: number, description: Sent when the plan is cancelled. }
          example: { plan: pro, status: active }
