Bb_zeroJ
m[WPkmjLtX