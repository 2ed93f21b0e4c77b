
BbiasJ˜=,¿<Ø;d=h¸Ø¾p¹