B
zero_pointJ<