ByJ	o3Sê
Eé]f