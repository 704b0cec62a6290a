name: revoke
about: Revoke the keys and grants that the drive made
phase: revoke
measures: [LEAVE-04, IN-06]
after: [other-ways-in]
consent: [delete]
steps:
  - name: Revoke each, and try it again
    action: revoke_keys
