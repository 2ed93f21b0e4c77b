
BvalueJ€H