
BgammaJx½˜»À6¼>x¾X»€¬Ð¹