B
zero_pointJd