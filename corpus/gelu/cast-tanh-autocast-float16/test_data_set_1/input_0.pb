
BgivenJ`Á€³H=P¹9ÔÀÄÂpBLÁh½h<XA= º