Bb_zeroJ
v^IFF_aaK}