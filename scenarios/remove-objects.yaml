name: remove-objects
about: Delete the objects that the drive made
phase: remove
consent: [write]
steps:
  - name: Delete them, newest first
    action: remove_objects
