name: cancel-plan
about: Cancel the plan that the drive bought
phase: cancel
measures: [LEAVE-01]
consent: [pay]
steps:
  - name: Cancel it
    action: cancel_plan
