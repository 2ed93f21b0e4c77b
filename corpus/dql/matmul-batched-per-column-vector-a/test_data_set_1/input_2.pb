Bb_zeroJ
boaYsxflyh