
BgammaJh¹`¹€<Ô¿x:`²”½: