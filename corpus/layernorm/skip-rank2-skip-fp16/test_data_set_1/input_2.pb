
BgammaJp7ø8>ºH» ¿Ð¼=