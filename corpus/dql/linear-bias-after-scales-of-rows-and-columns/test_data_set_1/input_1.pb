Btoken_scaleJ…}<
×	<)\‘<