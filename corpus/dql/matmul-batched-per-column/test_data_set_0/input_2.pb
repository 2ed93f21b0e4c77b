Bb_zeroJ
`LlyHaKtlT