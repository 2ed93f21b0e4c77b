"""`epgate reduce`: shrinks a failing case."""
