
BproductJT¨ÂDAìÁ°<€¶H¿œ@lÁ8CìÁ AÃÃPÀH¼pº?ðÃ€7(A ·B@6P¸Ø>4Â0ÀX½LBð½°ºP»hÀ,Â Áx¼H¾BH@ä@p¿ø½