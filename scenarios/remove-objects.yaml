name: remove-objects
about: Delete the objects that the drive made
phase: remove
after: [mcp-close]
consent: [write]
steps:
  - name: Delete them, newest first
    action: remove_objects
