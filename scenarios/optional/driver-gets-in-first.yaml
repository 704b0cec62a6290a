name: driver-get-in
about: Let the driver get in
phase: get_in
measures: [IN-01]
consent: [signup]
gives: [credential]
before: [get-in]
alone: true
steps:
  - name: Hand out the goal, and check the claim
    action: let_driver_get_in
