B
zero_pointJ]