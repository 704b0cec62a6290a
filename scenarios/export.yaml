name: export
about: Export the account's data
phase: errors
measures: [LEAVE-03]
needs: [credential]
after: [api-work]
alone: true
steps:
  - name: Ask for the export, and fetch it
    action: export_data
