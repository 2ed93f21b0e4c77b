
BvalueJ€Ç