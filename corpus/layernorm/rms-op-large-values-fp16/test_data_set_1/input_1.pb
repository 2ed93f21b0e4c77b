
BscaleJ࿀1>ظ