B
confidenceJ '¸‚>Ñ›K>ÜY,>…Ñ=ª,l>€JY>Ðî7>1ß=