- id: symverify
  name: symverify
  description: Check the steps of lecture notes and derivations.
  # A commit holds only some of the notes, so the count of verified steps says nothing.
  entry: symverify check --force-exclude --min-verified 0
  language: python
  files: (?i)\.(tex|md|markdown|qmd|rmd|rnw|ipynb)$|^derivations/(?!_|conftest\.py)[^/]+\.py$
  require_serial: true
