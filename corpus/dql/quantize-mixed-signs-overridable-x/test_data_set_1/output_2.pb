B
zero_pointJª