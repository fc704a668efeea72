"""A campaign as a static site: its pages, and the workbench with this compiler inside."""
