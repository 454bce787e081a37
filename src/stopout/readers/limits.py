"""How far input may go. Each limit is well above real logs, and stops a damaged file from filling memory or disk."""

LINE_BYTES = 2_000_000
JSON_DOCUMENT_BYTES = 256_000_000
JSON_DEPTH = 100
SHEET_CELLS = 50_000_000
ARCHIVE_DEPTH = 3
ARCHIVE_MEMBERS = 100_000
EXPANSION = 500
SMALL_EXPANSION_BYTES = 100_000_000
"""An archive may grow to this size however small it is."""
