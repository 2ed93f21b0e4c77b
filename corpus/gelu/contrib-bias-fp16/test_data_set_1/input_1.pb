
BbiasJx=´°¾H¿X½t¾\¿