name: delete-account
about: Delete the accounts that the drive made
phase: delete
measures: [LEAVE-02]
after: [get-in]
consent: [delete]
steps:
  - name: Delete each, and try its login and keys again
    action: delete_accounts
