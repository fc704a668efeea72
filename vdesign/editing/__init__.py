"""What editors share: open files, help at the cursor, forms, edits, merging and formatting."""
