
BbiasJ,=X¿,¿x> ±T¼(>Œ=