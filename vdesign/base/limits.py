"""The sizes past which input is refused. docs/language.md states them for users."""

FILE_BYTES = 64 * 2**20
NESTING = 100
SYNTAX_ERRORS = 100
MAGNITUDE = 1e12
VALUE_LENGTH = 10_000
TEXT_LENGTH = 10_000
RULE_STEPS = 100_000
FAMILY_ROWS = 10_000
SEARCH_CANDIDATES = 1_000_000_000
