"""The terms that every layer shares: events, days, schedules, tables, options and errors."""
