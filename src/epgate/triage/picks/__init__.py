"""Cherry-picks: which were asked for, which cases speak of them, and what those cases say."""
