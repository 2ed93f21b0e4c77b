
BgammaJx9p硅紁;�9�8$絗: