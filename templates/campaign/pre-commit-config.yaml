# After `pre-commit install`, each commit runs these with the vdesign that is on your PATH.
repos:
  - repo: local
    hooks:
      - id: vdesign-fmt
        name: vdesign fmt
        entry: vdesign fmt
        language: system
        files: (?i)\.wpn$
      - id: vdesign-check
        name: vdesign check
        entry: vdesign check . --enforce house/rules.wpn --locked
        language: system
        pass_filenames: false
        always_run: true
