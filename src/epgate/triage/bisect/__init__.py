"""Since when, and until when, a case fails: over builds that exist, or one commit at a time for git."""
