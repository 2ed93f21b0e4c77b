
BbiasJ ¿ µH=à²d¿ ;¨9=