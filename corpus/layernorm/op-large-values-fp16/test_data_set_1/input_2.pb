
BbiasJ?;ˆ<D=