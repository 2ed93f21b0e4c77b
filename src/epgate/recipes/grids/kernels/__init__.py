"""Each kernel of the pinned release, in each version and type, from one short table for each kind of op."""
