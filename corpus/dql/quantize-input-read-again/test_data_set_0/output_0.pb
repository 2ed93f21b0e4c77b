ByJxŸ'!CÑGCÃÁ	C>Jñ@ÚCÕEbC¼æ€CižvC
­?CîCqVfC¢L‘B‰@&Cü˜@.¼BM5¦Aå–:Cü˜@`å¿6ÿC$2#C¶Ó¯BsBÞÂ	CoðÍ¿IÊBúâC¤A'CºËèB–#¦A