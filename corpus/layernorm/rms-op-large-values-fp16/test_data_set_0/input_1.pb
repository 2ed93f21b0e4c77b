
BscaleJ`ºD<04ˆ=