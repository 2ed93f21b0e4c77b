Ba_scaleJ=
;