BscoresJ «ª
?UU•>«ª*>«ª*?«ª*=«ªj?UUÕ>«ªJ?