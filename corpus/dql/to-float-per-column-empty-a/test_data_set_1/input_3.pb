Bb_scaleJ…«;q=
;V<ÇK—;/Ý¤;