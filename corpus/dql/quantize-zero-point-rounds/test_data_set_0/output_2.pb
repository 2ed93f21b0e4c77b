B
zero_pointJe