name: other-ways-in
about: Try every other way in that the product offers
phase: work
measures: [IN-01, IN-02, IN-03, IN-04, IN-05, IN-07, IN-08, IN-09, IN-11, IN-12]
after: [get-in]
steps:
  - name: Take each way apart from the others
    action: try_other_ways
