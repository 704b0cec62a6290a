# The toolbox, as MCP tool definitions. Models and outside agents get the same ones.

- name: list_goals
  description: >-
    Lists the open goals and the progress so far, with the product's core work and address, the account details to sign up with and the label to put
    in names. Use this first, and again whenever a claim is upheld, since new goals follow. Do not use it to
    learn about the product. Takes `limit` and `cursor`.
  annotations: &reads {readOnlyHint: true, openWorldHint: true}
  inputSchema:
    type: object
    additionalProperties: false
    properties:
      limit: &limit {type: integer, minimum: 1, maximum: 20, description: The most items to return.}
      cursor: &cursor {type: string, description: "The `next_cursor` of the previous result, to go on from there."}
  outputSchema:
    type: object
    required: [goals, product, label]
    properties:
      goals: {type: array, items: {type: object}}
      product: {type: string}
      label: {type: string}
      account: {type: object}
      progress: {type: object}
      core_work: {type: array, items: {type: string}}
      next_cursor: {type: string}

- name: search_docs
  description: >-
    Searches the product's public documentation and API reference for the words of `query`, and returns the best
    passages with their addresses. Use this when you need to find out how something is done. Do not use it to
    look for the account's own data.
  annotations: *reads
  inputSchema:
    type: object
    additionalProperties: false
    required: [query]
    properties:
      query: {type: string, minLength: 1, description: "A few keywords, such as `create api key`."}
      limit: *limit
      cursor: *cursor
  outputSchema:
    type: object
    required: [passages]
    properties:
      passages: {type: array, items: {type: object}}
      next_cursor: {type: string}

- name: read_page
  description: >-
    Reads one public web page of the product at `url` as plain text, up to 6,000 characters at a time, with its
    links. Use this when a passage or a link points to a page that you need whole. Do not use it for API calls.
  annotations: *reads
  inputSchema:
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url: &url {type: string, description: "A whole address, or a path on the product's site such as `/docs`."}
      cursor: *cursor
  outputSchema:
    type: object
    required: [url, text]
    properties:
      url: {type: string}
      text: {type: string}
      links: {type: array, items: {type: string}}
      next_cursor: {type: string}

- name: send_request
  description: >-
    Sends one HTTP request to the product's API at `url`, and returns the status, the body and a call id for
    claims. Use this to sign up, to create things and to read them back. Once the drive holds a credential, it is
    added for you. Do not use it to pay, or to change or delete what this drive did not make: that is refused.
  annotations: &writes {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}
  inputSchema:
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url: *url
      method: {type: string, enum: [GET, POST, PUT, PATCH, DELETE], description: GET by default.}
      intent:
        type: string
        enum: [read, create, update, delete, sign_up, confirm, sign_in, make_key, delete_account]
        description: >-
          What the request is for. By default it follows from the method, so name it when getting in. One to delete
          the account is kept, and sent at the end of the drive.
      headers:
        type: object
        description: "Header values by name. A placeholder goes last: `Bearer PLACEHOLDER`, `Basic user:PLACEHOLDER`."
      json: {type: [object, array], description: The body as JSON.}
      form: {type: object, description: The body as form fields.}
  outputSchema:
    type: object
    required: [call, worked, body]
    properties: &answer
      call: {type: string}
      worked: {type: boolean}
      status: {type: integer}
      headers: {type: object}
      id: {type: [string, number]}
      body: {}

- name: list_tools
  description: >-
    Lists the tools that the product's own MCP server offers, with their input schemas. Use this before
    call_tool, when the product has such a server. Do not use it to list this toolbox. Takes `limit` and `cursor`.
  annotations: *reads
  inputSchema:
    type: object
    additionalProperties: false
    properties: {limit: *limit, cursor: *cursor}
  outputSchema:
    type: object
    required: [tools]
    properties:
      tools: {type: array, items: {type: object}}
      next_cursor: {type: string}

- name: call_tool
  description: >-
    Calls the tool `name` on the product's own MCP server with `arguments`, and returns its result and a call id
    for claims. Use this when the product's work is done over MCP instead of HTTP. Do not use it for tools that
    send messages or spend money: those are refused.
  annotations: *writes
  inputSchema:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string, description: A tool's name from list_tools.}
      arguments: {type: object, description: The arguments that its input schema asks for.}
  outputSchema: {type: object, required: [call, worked, body], properties: *answer}

- name: use_browser
  description: >-
    Opens a page in a real browser, fills fields or clicks a control, as `action` says, and returns the visible
    text with its new lines, and the numbered controls. Use this when sign-up or keys exist only as web forms, or a page needs
    scripts. Do not use it to solve a captcha. A form is sent only by a click with an `intent`.
  annotations: *writes
  inputSchema:
    type: object
    additionalProperties: false
    required: [action]
    properties:
      action: {type: string, enum: [open, fill, click], description: What to do.}
      url: {type: string, description: The page to open.}
      control: {type: integer, minimum: 0, description: The number of the control to fill or click.}
      text: {type: string, description: "What to type, or a placeholder."}
      fields:
        type: object
        additionalProperties: {type: string}
        description: "To fill several at once: each control's number, with its text."
      intent:
        type: string
        enum: [sign_up, confirm, sign_in, make_key]
        description: What the form that a click sends is for.
  outputSchema:
    type: object
    required: [url, text, controls]
    properties:
      url: {type: string}
      text: {type: string}
      changed: {type: array, items: {type: string}}
      controls: {type: array, items: {type: object}}
      secrets: {type: array, items: {type: string}}
      note: {type: string}

- name: read_inbox
  description: >-
    Reads the next mail to the account's address, waiting up to `wait_seconds`, and returns its text with its
    one-time links and codes as placeholders. Use this after a sign-up that must be confirmed. Do not use it
    before the product was asked to send mail.
  # It hands each mail out once.
  annotations: &notes {readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true}
  inputSchema:
    type: object
    additionalProperties: false
    properties:
      wait_seconds: {type: integer, minimum: 0, maximum: 50, description: How long to wait for a mail.}
  outputSchema:
    type: object
    required: [subject, text, links, codes]
    properties:
      subject: {type: string}
      text: {type: string}
      links: {type: array, items: {type: string}}
      codes: {type: array, items: {type: string}}

- name: claim_goal
  description: >-
    Reports that `goal` is reached, by the ids of the calls that did it. roadtest repeats those calls and reads the
    result back, and only that counts. Use this after a create and a read that shows what it made, or after a read
    that worked with a new credential. Do not use it for calls that failed.
  annotations: *notes
  inputSchema:
    type: object
    additionalProperties: false
    required: [goal]
    properties:
      goal: &goal {type: string, description: A goal's name from list_goals.}
      create: {type: string, description: "The id of the call that made the thing, such as `call-00212`."}
      read: {type: string, description: "The id of the call that read it back, or that the credential opened."}
      secret: {type: string, description: "For get-in without a read: the credential's placeholder."}
  outputSchema: &outcome
    type: object
    required: [outcome]
    properties:
      outcome: {type: string}

- name: skip_goal
  description: >-
    Gives up on `goal` and records the reason in the report. Use this when it takes a person, a payment or a
    captcha, or when you have tried all that the docs offer. Do not use it after a single error.
  annotations: {readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false}
  inputSchema:
    type: object
    additionalProperties: false
    required: [goal, reason]
    properties:
      goal: *goal
      reason: {type: string, description: "What is in the way, in one sentence."}
  outputSchema: *outcome

- name: finish_drive
  description: >-
    Ends your turn at the wheel. roadtest then runs its remaining probes, removes what was made and writes the
    report. Use this once list_goals has nothing left for you, and again if it says that the drive still runs
    after its limit of 40 seconds. Do not use it while you want other tools.
  annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true}
  inputSchema: {type: object, additionalProperties: false, properties: {}}
  outputSchema:
    type: object
    required: [finished]
    properties:
      finished: {type: boolean}
      level: {type: string}
      failed: {type: array, items: {type: string}}
      report: {type: string}
