BscoresJ «ª*?UUÕ>«ª*=«ª*>UU•>«ª
?«ªJ?«ªj?