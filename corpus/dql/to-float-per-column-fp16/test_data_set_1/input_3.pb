
Bb_scaleJ
H þ ¹ Ñ