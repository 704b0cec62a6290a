name: reading-test
about: Let three models work out five first jobs from the docs
phase: read
measures: [reading-test]
needs: [site]
steps:
  - name: Collect the votes
    action: take_reading_test
