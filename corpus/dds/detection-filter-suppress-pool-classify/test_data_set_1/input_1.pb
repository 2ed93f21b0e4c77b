BscoresJ UUÕ>UU•>«ªJ?«ª*>«ª
?«ª*?«ªj?«ª*=