B
zero_pointJf