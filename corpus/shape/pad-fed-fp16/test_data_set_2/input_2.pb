
BvalueJ€B