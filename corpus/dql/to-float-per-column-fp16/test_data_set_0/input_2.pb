
Ba_scaleJ-