name: manage-keys
about: Make keys with a scope and an expiry, and list them
phase: errors
measures: [IN-06]
needs: [credential]
consent: [signup]
steps:
  - name: Make and list keys
    action: manage_keys
