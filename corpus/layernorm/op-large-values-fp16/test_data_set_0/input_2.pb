
BbiasJ ´`»°7ˆ¼