BscoresJ UU•>«ªj?«ª*?«ª*=«ª*>«ª
?UUÕ>«ªJ?