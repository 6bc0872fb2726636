"""How well it went: trial records, scoring, statistics and the report."""
