# A tool with an `operation` takes its schemas and hints from that operation of the REST API.
- name: search_docs
  description: >-
    Searches the Quillbox documentation for `query` and returns matching pages, 20 at most. Use it when you need to
    learn how something works; it needs no key. Do not use it to find a customer's own writing.
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false }
  inputSchema:
    type: object
    required: [query]
    additionalProperties: false
    properties:
      query: { type: string, minLength: 1, description: The words to look for., examples: [rate limits] }
      limit: { type: integer, minimum: 1, maximum: 20, default: 5, description: How many pages to return. }
      cursor: { type: string, description: The `next_cursor` of the page before. }
  outputSchema:
    type: object
    required: [data, has_more]
    properties:
      data: { type: array, items: { type: object } }
      has_more: { type: boolean }
      next_cursor: { type: [string, "null"] }
- name: list_notebooks
  operation: listNotebooks
  description: >-
    Lists the account's notebooks, oldest first, up to `limit` (100 at most) a page. Use it when you need to find out
    which notebooks exist. Do not use it if you already hold an id.
- name: get_notebook
  operation: getNotebook
  description: >-
    Returns the name and color of the one notebook with this `notebook_id`. Use it when you want to check a cover
    that you know by id. Do not use it to see what is written inside.
- name: create_notebook
  operation: createNotebook
  description: >-
    Creates an empty notebook called `name`, of 120 characters at most. Use it when a new subject needs a place of
    its own. Do not use it to write anything down.
- name: update_notebook
  operation: updateNotebook
  description: >-
    Updates the `name` or `color` of a notebook and leaves the rest alone. Use it when asked to rename or recolor
    one. Do not use it to edit its contents.
- name: delete_notebook
  operation: deleteNotebook
  description: >-
    Deletes the notebook `notebook_id` for good, along with everything in it. Use it when a whole subject is no
    longer wanted. Do not use it to remove a single entry.
- name: list_notes
  operation: listNotes
  description: >-
    Lists notes a page at a time, filtered by `notebook_id` or `pinned`. Use it when you want to browse what has been
    written down. Do not use it for help with Quillbox itself.
- name: get_note
  operation: getNote
  description: >-
    Returns the title and full text of the note `note_id`. Use it when you need to read one particular entry. Do not
    use it to browse, since it takes an exact id.
- name: create_note
  operation: createNote
  description: >-
    Creates a note with a `title` and up to 2,000 characters of `text` in an existing notebook. Use it when asked to
    save or remember something. Do not use it to correct an earlier entry.
- name: update_note
  operation: updateNote
  description: >-
    Updates a note by replacing its `title` or `text`, or by setting `pinned`. Use it when something already saved
    needs correcting or pinning. Do not use it to add a fresh entry.
- name: delete_note
  operation: deleteNote
  description: >-
    Deletes the single note `note_id`, which cannot be undone. Use it when one entry is obsolete or was saved by
    mistake. Do not use it merely to unpin.
- name: create_report
  operation: createReport
  description: >-
    Starts a background job that counts the notes and words in `notebook_id`. Use it when asked how much has been
    written. Do not use it to fetch the totals of a job that has begun.
- name: get_report
  operation: getReport
  description: >-
    Returns the status of the job `report_id`, and its totals once completed. Use it when polling for the outcome.
    Do not use it to begin counting.
- name: delete_report
  operation: deleteReport
  description: >-
    Deletes the report `report_id` and stops it if it still runs. Use it when its figures are stale or unwanted. Do
    not use it to discard the writing that was counted.
