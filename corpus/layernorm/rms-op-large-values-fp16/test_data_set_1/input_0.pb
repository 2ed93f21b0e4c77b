
BxJז\d„dXf״גט`hfרג