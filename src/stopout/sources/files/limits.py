"""How far input may go. Each limit is well above real logs, and stops a damaged file from filling memory or disk."""

LINE_BYTES = 2_000_000
ID_BYTES = 1000
"""No id or name is longer, though some are web addresses."""
CELL_LETTERS = 10_000
"""Of a cell in a roster or another small table."""
FEW_DAMAGED_ROWS = 5
"""So many bad rows decide nothing about a file, since a title, a total or a slip can cause them."""
JSON_DOCUMENT_BYTES = 256_000_000
JSON_DEPTH = 100
SHEET_CELLS = 50_000_000
EMPTY_SHEET_CELLS = 15_000_000
"""Of a sheet that has more cells than bytes. Formatting a dozen whole columns stays below it."""
ARCHIVE_DEPTH = 3
ARCHIVE_MEMBERS = 100_000
EXPANSION = 500
SMALL_EXPANSION_BYTES = 100_000_000
"""An archive may grow to this size however small it is."""
