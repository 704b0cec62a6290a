name: buy-plan
about: Buy the cheapest paid plan for the drive's own account
phase: pay
measures: [PAY-03, PAY-04, PAY-06, LEAVE-01]
needs: [spec, credential]
consent: [pay]
after: [pay-per-call]
steps:
  - name: Buy it, retry the order, and try what it unlocks
    action: buy_plan
