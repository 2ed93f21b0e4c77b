
ByJ BM√Îºf∂‡√-DCÚæ∞¿dA;B@¡p©^ºùº2A