
BbetaJL¿`> =@¿X»h¾h¿ô=