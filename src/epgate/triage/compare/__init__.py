"""`epgate compare`: what a candidate fixed, broke and left broken."""
