name: pay-per-call
about: Ask what priced calls cost and, with consent, pay for them by x402 and MPP
phase: pay
measures: [PAY-02, PAY-04, IN-01]
needs: [site]
after: [api-work]
steps:
  - name: Ask each price, pay on each rail, and retry the payment
    action: pay_per_call
