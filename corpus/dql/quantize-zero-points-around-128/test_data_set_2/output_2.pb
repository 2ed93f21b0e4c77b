B
zero_pointJÅ