
BgammaJP5h¼0:À¼H¹ »t<è¾