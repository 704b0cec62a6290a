name: spending
about: Read usage and receipts and, with consent, set a spend cap
phase: pay
measures: [PAY-05]
needs: [spec, credential]
after: [buy-plan]
steps:
  - name: Read usage and receipts
    action: read_spending
  - name: Set a cap and read it back
    action: cap_spending
