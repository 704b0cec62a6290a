site_name: Shelfmark
site_description: Bookmarks for you and your programs.
site_url: https://shelfmark.example/
docs_dir: markdown
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.tabs, navigation.footer]
markdown_extensions:
  - toc: { permalink: true }
  - pymdownx.highlight: { linenums: true }
  - pymdownx.superfences
plugins:
  - search
  - llmstxt:
      full_output: llms-full.txt
      sections:
        Docs: ["*.md"]
