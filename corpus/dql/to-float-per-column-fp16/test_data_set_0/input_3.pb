
Bb_scaleJ
\Rh º'