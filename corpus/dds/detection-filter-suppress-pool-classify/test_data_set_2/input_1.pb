BscoresJ UUÕ>«ª*?«ª*>«ª
?«ªj?«ª*=UU•>«ªJ?