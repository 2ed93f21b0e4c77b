B
zero_pointJÈ