# A change to one rule file can move any design's figures, so the whole catalog is checked. It
# always runs, since pre-commit passes over a commit that only deletes files.
- id: vdesign-check
  name: vdesign check
  description: Check that every weapon is legal, and agrees with vdesign.lock.
  entry: vdesign check
  args: ["."]
  language: python
  always_run: true
  pass_filenames: false

- id: vdesign-fmt
  name: vdesign fmt
  description: Lay out .wpn files in the standard way.
  entry: vdesign fmt
  language: python
  files: (?i)\.wpn$
  require_serial: true
