name: find-browser
about: Look for Chromium
phase: read
gives: [browser]
steps:
  - name: Look in ROADTEST_CHROMIUM, then on PATH
    action: find_browser
