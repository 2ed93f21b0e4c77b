BaJ
ü`dW