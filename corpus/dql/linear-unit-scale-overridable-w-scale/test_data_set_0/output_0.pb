ByJxKY¸A·¾AÞ4yCÇš<C›ÇBjABè
›CCí5B ÜBU¡%C‹ÃTôðA5@C;ÝB&5­ÂWl›Âb24C/^C ZC3UÜA‹Âù`KÃí/§@´œB,ÃŠ°ÕBí½Á#ì‹Â~LRÂ…tÂ