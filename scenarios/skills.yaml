name: skills
about: Fetch the files that the skills index lists
phase: read
measures: [PROTO-04]
needs: [site]
steps:
  - name: Fetch up to 50 of them
    action: fetch_skills
