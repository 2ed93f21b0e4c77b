
BbetaJP5 °h<P¸?È<ì¿ì¾